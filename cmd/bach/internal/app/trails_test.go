package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
	"bach/format/durable"
)

func TestALongTranscriptIsToldFromItsEndAndFinishedLater(t *testing.T) {
	dir := t.TempDir()
	row := func(kind, text string) string {
		return fmt.Sprintf(`{"type":%q,"sessionId":"s","message":{"content":%q}}`+"\n", kind, text)
	}
	filler := strings.Repeat(`{"type":"progress","data":"`+strings.Repeat("x", 10_000)+`"}`+"\n", 700)
	path := filepath.Join(dir, "s.jsonl")
	must(0, os.WriteFile(path, []byte(row("user", "first")+filler+row("user", "middle")+row("assistant", strings.Repeat("y", 3<<20))+filler+row("user", "last")), 0o600))
	prompts := func(p *Project) (all []string) {
		for _, e := range trail.Tell(p.Home.Trail("s")) {
			if e.Kind == format.PromptEntry {
				all = append(all, e.Text)
			}
		}
		return all
	}
	hurried := at(dir, durable.Disk{})
	hurried.opts.ReadUntil = time.Unix(1, 0)
	halt := session.Event{Kind: session.Halt, Host: "claude", Session: "s", Transcript: path}
	must(hurried.Record(halt))
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "last"}) {
		t.Errorf("at first: %q", got)
	}
	for range 40 {
		must(hurried.Record(halt))
	}
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "middle", "last"}) {
		t.Errorf("in the end: %q", got)
	}
}

func TestAbandonedTodosLeaveWithTheirSessions(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{})
	must(0, p.Edit(false, addTask("by command")))
	for i := range 60 {
		id := fmt.Sprint("session", i)
		for _, e := range []session.Event{
			{Kind: session.Start}, {Kind: session.Prompt, Text: "Work on the part that is called " + id},
			{Kind: session.Plan, Items: []session.Item{{Title: id + " todo"}}},
		} {
			e.Host, e.Session = "claude", id
			must(p.Record(e))
		}
	}
	tasks := must(p.State()).Tasks
	if len(tasks) > 22 || tasks[0].Title != "by command" || len(must(p.List(Filter{Grep: "session0 todo"})).Rows) == 0 {
		t.Errorf("%d tasks, of which the first is %q", len(tasks), tasks[0].Title)
	}
}
