package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/items"
	"bach/cmd/bach/internal/project"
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
	prompts := func(p *project.Project) (all []string) {
		records, _ := p.Begin().Records("s")
		for _, e := range trail.Tell(records) {
			if e.Kind == format.PromptEntry {
				all = append(all, e.Text)
			}
		}
		return all
	}
	hurried := at(dir, durable.Disk{})
	hurried.Options.ReadUntil = time.Unix(1, 0)
	halt := session.Event{Kind: session.Halt, Host: "claude", Session: "s", Transcript: path}
	must(Record(hurried, halt))
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "last"}) {
		t.Errorf("at first: %q", got)
	}
	for range 40 {
		must(Record(hurried, halt))
	}
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "middle", "last"}) {
		t.Errorf("in the end: %q", got)
	}
}

func TestAbandonedTodosLeaveWithTheirSessions(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{})
	must(0, items.Edit(p, false, addTask("by command")))
	for i := range 60 {
		id := fmt.Sprint("session", i)
		for _, e := range []session.Event{
			{Kind: session.Start}, said(session.Prompt, id, "Work on the part that is called "+id), plan(id, id+" todo"),
		} {
			e.Host, e.Session = "claude", id
			must(Record(p, e))
		}
	}
	tasks := must(p.LiveState()).Tasks
	if len(tasks) > 22 || tasks[0].Title != "by command" || len(must(history.List(p, history.Filter{Grep: "session0 todo"})).Rows) == 0 {
		t.Errorf("%d tasks, of which the first is %q", len(tasks), tasks[0].Title)
	}
}

func TestASessionThatLeftTheStateCanBeFoundOpenedAndResumed(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{}.Unflushed())
	must(Record(p, said(session.Prompt, "first", "The words about the walrus")))
	for i := range 22 {
		must(Record(p, said(session.Prompt, fmt.Sprint("later", i), fmt.Sprint("Another request with the number ", i))))
	}
	if found := must(history.Search(p, "walrus", false)); len(found) != 1 || found[0].Session != "first" || len(p.Logs().Names()) != 20 {
		t.Errorf("found %v, with %d logs in use", found, len(p.Logs().Names()))
	}
	must(Record(p, said(session.Reply, "first", "And the carpenter")))
	if x := must(Trail(p, "first")); len(x.Trail) != 2 || x.Goal != "The words about the walrus" {
		t.Errorf("the session is %+v", x)
	}
}
