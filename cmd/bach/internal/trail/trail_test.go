package trail

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bach/format"
)

func TestAHiddenExitCodeIsNoPass(t *testing.T) {
	for _, c := range []struct {
		command, output string
		want            format.Outcome
		kept            string
	}{
		{"go test ./...", "ok  a", format.Succeeded, ""},
		{"go test ./... | tail", "noise\n\x1b[31m--- FAIL: TestAdd\x1b[0m\n    a_test.go:7: want 5\nFAIL", format.Failed, "--- FAIL: TestAdd\na_test.go:7: want 5\nFAIL"},
		{"bun test 2>&1 | tail", "(pass) reports an error: FAIL\n12 pass\n0 fail", format.Unknown, "12 pass\n0 fail"},
		{"pytest || true", "== 2 failed, 3 passed ==", format.Failed, "== 2 failed, 3 passed =="},
		{"make test; echo done", "done", format.Unknown, ""},
		{"pytest >log 2>&1 &", "", format.Unknown, ""},
		{"npm test", "Tests: 2 failed, 3 passed", format.Failed, "Tests: 2 failed, 3 passed"},
		{"go build ./... 2>&1 | head", "./main.go:12:2: undefined: foo", format.Failed, "./main.go:12:2: undefined: foo"},
		{"mvn test | tail -1", "Tests run: 12, Failures: 2, Errors: 0", format.Failed, "Tests run: 12, Failures: 2, Errors: 0"},
		{"mvn test | tail -1", "Tests run: 12, Failures: 0, Errors: 0", format.Unknown, "Tests run: 12, Failures: 0, Errors: 0"},
		{"node --test | tail", "# fail 2", format.Failed, "# fail 2"},
		{"pytest -v | tail", "test_x XFAIL\nreturns 500 error when down\n4 passed, 1 xfailed", format.Unknown, "4 passed, 1 xfailed"},
		{"set -o pipefail; make test | tee log", "", format.Succeeded, ""},
	} {
		got := Judge(format.Entry{Text: c.command, Outcome: format.Succeeded}, c.output, strings.TrimSpace)
		if got.Outcome != c.want || got.Output != c.kept {
			t.Errorf("%s: %s with %q", c.command, got.Outcome, got.Output)
		}
	}
}

func TestThin(t *testing.T) {
	for prompt, want := range map[string]bool{
		"b": true, "yes, go ahead with that please": true, "mach weiter": true, "продолжай": true, "请继续": true, "続けてください": true,
		"Fix the login bug": false, "请把登录页面的按钮改成蓝色": false, "why this way?": false, "/review": false,
		"Bitte mach da weiter, wo du aufgehört hast": true, "Please continue with the remaining items": true, "Make the continue button blue": false,
	} {
		if Thin(prompt) != want {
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
	f.Add("cd x && go test <<EOF | tail\nEOF\n", "[main 1234567] x\n\x1b[ 3 failed")
	f.Add("cd . &&\npython3 -c \"print(1 << 4)\nprint(2)\"", "16")
	f.Fuzz(func(t *testing.T, line, output string) {
		e := Judge(format.Entry{Kind: format.CommandEntry, Text: line, Outcome: format.Succeeded}, output, strings.TrimSpace)
		if len(e.Output) > 2000 || Check(e) == "" && e.Outcome != format.Succeeded {
			t.Errorf("%+v", e)
		}
		if e = Clip(e); len(e.Text) > 1<<10 || Worked([]format.Entry{e}) != Command(e).Writes() {
			t.Errorf("clipped to %+v", e)
		}
		for _, c := range Commits(line, output) {
			if len(c.Commit) < 7 || !strings.Contains(output, c.Commit) {
				t.Errorf("the commit %q is not in the output", c.Commit)
			}
		}
	})
}
