package trail

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bach/format"
)

func TestThin(t *testing.T) {
	for prompt, want := range map[string]bool{
		"b": true, "yes, go ahead with that please": true, "mach weiter": true, "продолжай": true, "请继续": true, "続けてください": true,
		"Fix the login bug": false, "请把登录页面的按钮改成蓝色": false, "why this way?": false, "/review": false,
		"Bitte mach da weiter, wo du aufgehört hast": true, "Please continue with the remaining items": true, "Make the continue button blue": false,
	} {
		if IsThin(prompt) != want {
			t.Errorf("Thin(%q) = %v", prompt, !want)
		}
	}
}

func TestAbridgingKeepsTheUsersWordsAndCanBeDoneInSteps(t *testing.T) {
	var entries []format.Entry
	for i := range 400 {
		entries = append(entries, format.Entry{Kind: format.PromptEntry, Text: fmt.Sprint("a request with the number ", i)},
			format.Entry{Kind: format.CommandEntry, Text: []string{"ls", "go test ./...", "make lint"}[i%3], Exit: i},
			format.Entry{Kind: format.ReplyEntry, Text: fmt.Sprint(i)})
	}
	kept := Abridge(entries)
	const older, recent = 392 + 2 + 1, 8 * 3 // the prompts, two checks and a reply; eight turns
	if len(kept) != older+recent || !slices.Equal(kept[older:], entries[len(entries)-recent:]) {
		t.Errorf("%d entries are kept", len(kept))
	}
	if !slices.Equal(Abridge(slices.Concat(outline(entries[:300]), entries[300:])), kept) {
		t.Error("an outline changes the result")
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("cd x && git commit <<EOF | tail\nEOF\n", "[main 1234567] x\n\x1b[ 3 failed")
	f.Add("cd . &&\npython3 -c \"print(1 << 4)\nprint(2)\"", "16")
	f.Fuzz(func(t *testing.T, line, output string) {
		e := Clip(format.Entry{Kind: format.CommandEntry, Text: line})
		if len(e.Text) > 1<<10 || Worked([]format.Entry{e}) != Command(e).Writes() || (len(Checks(e)) == 0) != (Check(e) == "") {
			t.Errorf("clipped to %+v", e)
		}
		for _, c := range Commits(Command(e), output) {
			if len(c.Commit) < 7 || !strings.Contains(output, c.Commit) {
				t.Errorf("the commit %q is not in the output", c.Commit)
			}
		}
	})
}
