package testscript

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"bach/format"
	"bach/format/filelock"
)

func (d dir) hook(event, fields string) string { return d.hookOf("s", event, fields) }

func (d dir) hookOf(session, event, fields string) string {
	d.Helper()
	cmd := d.command("hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,%s}`, session, event, fields))
	return string(d.output(cmd))
}

func TestHookKeepsItsEventWhenALockIsHeld(t *testing.T) {
	for _, lock := range []string{"state.lock", "index.lock"} {
		t.Run(lock, func(t *testing.T) {
			t.Parallel()
			d := newDir(t)
			d.bach("task", "add", "earlier")
			release, err := filelock.Acquire(filepath.Join(d.path, ".bach", lock), 0)
			if err != nil {
				t.Fatal(err)
			}
			if got := d.hook("UserPromptSubmit", `"prompt":"said meanwhile"`); got != "{}\n" {
				t.Errorf("answer = %q", got)
			}
			if got := d.hook("SessionStart", `"source":"resume"`); !strings.Contains(got, "earlier") || !strings.Contains(got, "said meanwhile") {
				t.Errorf("briefing = %s", got)
			}
			release()
			d.bach("snapshot", "create")
			if out := string(d.bach("snapshot", "show")) + string(d.bach("status")); !strings.Contains(out, "said meanwhile") || !strings.Contains(out, lock) {
				t.Errorf("want the prompt saved and the lock reported:\n%s", out)
			}
		})
	}
}

func TestHookAnswersWhenItsInputIsNeverClosed(t *testing.T) {
	for input, want := range map[string]string{
		`{"session_id":"s","hook_event_name":"SessionStart"}`: `{"hookSpecificOutput"`,
		`{"session_id":`: "{}\n",
	} {
		d := newDir(t)
		d.bach("init")
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		defer w.Close()
		w.WriteString(input)
		cmd := d.command("hook", "claude")
		cmd.Stdin = r
		if got := string(d.output(cmd)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: answer = %q", input, got)
		}
	}
}

func TestHookRefusesAHugePayload(t *testing.T) {
	d := newDir(t)
	d.bach("init")
	if got := d.hook("UserPromptSubmit", `"prompt":"`+strings.Repeat("x", 64<<20)+`"`); got != "{}\n" {
		t.Errorf("answer = %q", got)
	}
	if sessions := ask[[]format.Session](d, "sessions"); len(sessions) > 0 {
		t.Errorf("it was recorded")
	}
}

func TestOverlappingHooksAreAllRecorded(t *testing.T) {
	d := newDir(t)
	d.bach("init")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			d.hook("PostToolUse", fmt.Sprintf(`"tool_name":"TaskUpdate","tool_input":{"taskId":"%d","status":"in_progress"}`, i))
		})
		group.Go(func() {
			d.hook("PostToolUse", fmt.Sprintf(`"tool_name":"TaskCreate","tool_input":{"subject":"t%d"},"tool_response":{"task":{"id":"%[1]d"}}`, i))
		})
	}
	group.Wait()
	if tasks := ask[[]format.Task](d, "task", "list", "in_progress"); len(tasks) != 8 {
		t.Errorf("%d tasks are in progress, want 8", len(tasks))
	}
}

func TestEightWorkTreesAtOnce(t *testing.T) {
	const trees, turns = 8, 5
	main := newDir(t)
	main.shell("git init -q && git commit -q --allow-empty -m start && bach init")
	var group sync.WaitGroup
	for i := range trees {
		d := dir{t, filepath.Join(t.TempDir(), fmt.Sprint("tree", i)), main.home}
		main.output(main.program("git", "worktree", "add", "-q", d.path))
		send := func(session, event, fields string) string { return d.hookOf(fmt.Sprint(session, i), event, fields) }
		group.Go(func() {
			send("first", "SessionStart", `"source":"startup"`)
			for turn := range turns {
				send("first", "UserPromptSubmit", fmt.Sprintf(`"prompt":"Request %d in work tree %d"`, turn, i))
				send("first", "PostToolUse", fmt.Sprintf(`"tool_name":"TaskCreate","tool_input":{"subject":"t%d"},"tool_response":{"task":{"id":"%[1]d"}}`, turn))
				send("first", "Stop", `"last_assistant_message":"Done."`)
			}
			send("first", "SessionEnd", `"reason":"other"`)
			told := gjson.Get(send("second", "SessionStart", `"source":"startup"`), "hookSpecificOutput.additionalContext").Str
			own := regexp.MustCompile(`- Another work tree.*`).ReplaceAllString(told, "")
			if strings.Count(own, "in work tree") != turns || strings.Count(own, fmt.Sprint("in work tree ", i)) != turns || strings.Count(own, "- Task") != turns {
				t.Errorf("work tree %d is told:\n%s", i, told)
			}
		})
	}
	group.Wait()
	numbers := map[int]bool{}
	for _, task := range ask[[]format.Task](main, "task", "list") {
		numbers[task.ID] = true
	}
	if rows := ask[[]format.Row](main, "snapshot", "list"); len(numbers) != trees*turns || len(rows) != trees {
		t.Errorf("%d task numbers and %d snapshots", len(numbers), len(rows))
	}
}

func TestAStalledDiskCostsNoEvent(t *testing.T) {
	d := newDir(t)
	d.bach("init")
	stalled := d.program("strace", "-f", "-o", os.DevNull, "-e", "trace=fsync", "-e", "inject=fsync:delay_enter=2000000:when=1", filepath.Join(bin, "bach"), "hook", "claude")
	stalled.Stdin = strings.NewReader(`{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"said during the stall"}`)
	if err := stalled.Run(); err != nil {
		t.Skip("strace cannot run here: ", err)
	}
	if out := string(d.bach("trail")); strings.Count(out, "said during the stall") != 1 {
		t.Errorf("the trail is\n%s", out)
	}
}
