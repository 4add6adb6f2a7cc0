package app

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/txn/project"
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
		records, _ := p.Logs().Trail(logs.NameOf("s"))
		for _, e := range trail.Flatten(records) {
			if e.Kind == format.PromptEntry {
				all = append(all, e.Text)
			}
		}
		return all
	}
	hurried := at(dir, durable.Disk{})
	hurried.Options.ReadUntil = time.Unix(1, 0)
	halt := session.Event{Kind: session.Halt, Host: "claude", Session: "s", Transcript: path}
	must(hook.Record(hurried, halt))
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "last"}) {
		t.Errorf("at first: %q", got)
	}
	for range 40 {
		must(hook.Record(hurried, halt))
	}
	if got := prompts(hurried); !slices.Equal(got, []string{"first", "middle", "last"}) {
		t.Errorf("in the end: %q", got)
	}
}

func TestAbandonedTodosLeaveWithTheirSessions(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{})
	must(0, editItems(p, addTask("by command")))
	for i := range 60 {
		id := fmt.Sprint("session", i)
		for _, e := range []session.Event{
			{Kind: session.Start}, said(session.Prompt, id, "Work on the part that is called "+id), plan(id, id+" todo"),
		} {
			e.Host, e.Session = "claude", id
			must(hook.Record(p, e))
		}
	}
	tasks := liveState(p).Tasks
	if len(tasks) > 22 || tasks[0].Title != "by command" || len(must(snapshot.List(p, snapshot.Filter{Grep: "session0 todo"})).Rows) == 0 {
		t.Errorf("%d tasks, of which the first is %q", len(tasks), tasks[0].Title)
	}
}

func TestASessionThatLeftTheStateCanBeFoundOpenedAndResumed(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{}.Unflushed())
	must(hook.Record(p, said(session.Prompt, "first", "The words about the walrus?")))
	answered := func(id string) {
		e := session.Event{Kind: session.Reply, Host: "claude", Session: id}
		e.Hear([]trail.Item{{Entry: format.Entry{Kind: format.StopEntry, At: p.Now(), Outcome: format.Finished}}}, nil)
		must(hook.Record(p, e))
	}
	answered("first")
	for i := range 22 {
		must(hook.Record(p, said(session.Prompt, fmt.Sprint("later", i), fmt.Sprint("What comes after the number ", i, "?"))))
		answered(fmt.Sprint("later", i))
	}
	if found := must(snapshot.Search(p, snapshot.SearchQuery{Text: "walrus"})); len(found) != 1 || found[0].Session != "first" || len(p.Logs().Names()) != 20 {
		t.Errorf("found %v, with %d logs in use", found, len(p.Logs().Names()))
	}
	must(hook.Record(p, said(session.Reply, "first", "And the carpenter")))
	if x := must(status.Trail(p, status.TrailQuery{Session: "first"})); len(x.Trail) != 3 || x.Goal != "The words about the walrus?" {
		t.Errorf("the session is %+v", x)
	}
}

// Saves take shortcuts through a long log, and must still store just what it says.
func TestEverySnapshotHasTheWholeTrail(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	p, transcript := at(dir, durable.Disk{}.Unflushed()), filepath.Join(t.TempDir(), "s.jsonl")
	rows := ""
	for turn := range 120 {
		asked, answered := fmt.Sprint("Now do step ", turn, " of the plan"), strings.Repeat(fmt.Sprint(turn, " "), 1+random.IntN(500))
		for _, row := range [][2]string{{"user", asked}, {"assistant", answered}} {
			rows += fmt.Sprintf(`{"type":%q,"sessionId":"s","timestamp":%q,"message":{"content":%q}}`+"\n", row[0], time.Now().Format(time.RFC3339Nano), row[1])
		}
		if turn == 80 { // another file, which is read from its start
			rows = "{}\n" + rows
		}
		put(rows, transcript)
		e := prompt(asked)
		e.Session, e.Host, e.Transcript = "s", "claude", transcript
		must(hook.Record(p, e))
		row := save(p, "")
		stored := p.Folder().Inline(must(p.Get(fmt.Sprint(row.ID)))).Snapshot.Summary.Sessions[0]
		if live := must(status.Trail(p, status.TrailQuery{Session: "s"})); !reflect.DeepEqual(trail.Numbered(stored.Trail, 0), live.Trail) || stored.Goal != live.Goal || !slices.Equal(stored.Prompts, live.Prompts) {
			t.Fatalf("turn %d: stored %d entries of %d, with the goal %q", turn, len(stored.Trail), len(live.Trail), stored.Goal)
		}
	}
	records, _ := p.Logs().End(logs.NameOf("s"), func(trail.Shortcut) bool { return true })
	blobs := must(filepath.Glob(filepath.Join(p.Folder().Path(), "blobs", "*", "*")))
	if records[0].Shortcut == nil || len(blobs) > 60 {
		t.Errorf("%d records are read, and %d blobs stored", len(records), len(blobs))
	}
}

func TestATaskOnlyInTheTranscriptOutlivesAFailedWrite(t *testing.T) {
	for n, reached := int64(1), true; reached; n++ {
		dir, transcript := t.TempDir(), filepath.Join(t.TempDir(), "s.jsonl")
		e := prompt("Plan the work")
		e.Session, e.Host, e.Transcript = "s", "claude", transcript
		must(hook.Record(at(dir, durable.Disk{}), e))
		put(`{"type":"assistant","sessionId":"s","message":{"content":[{"type":"tool_use","id":"1","name":"TodoWrite","input":{"todos":[{"content":"hidden","status":"pending"}]}}]}}
{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"ok"}]}}
`, transcript)
		snapshot.Save(at(dir, dieAt(n, &reached)), snapshot.SaveRequest{})
		save(at(dir, durable.Disk{}), "")
		if tasks := must(items.Tasks(at(dir, durable.Disk{}))); len(tasks) != 1 || tasks[0].Title != "hidden" {
			t.Fatalf("step %d leaves %v", n, tasks)
		}
	}
}
