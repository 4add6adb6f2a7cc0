package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

func said(kind session.Kind, id, text string) session.Event {
	e := session.Event{Kind: kind, Host: "claude", Session: id}
	e.Hear([]trail.Item{{Entry: format.Entry{Kind: format.EntryKind(kind), At: format.At(time.Now()), Text: text}}}, nil)
	return e
}

func prompt(text string) session.Event { return said(session.Prompt, "s", text) }

func plan(id string, titles ...string) session.Event {
	list := session.ListChange{Kind: session.Plan, At: format.At(time.Now())}
	for _, title := range titles {
		list.Items = append(list.Items, session.Item{Title: title, Status: format.Pending})
	}
	return session.Event{Kind: session.Tool, Host: "claude", Session: id, Tasks: []session.ListChange{list}}
}

func titles(p *project.Project) (open []string) {
	for _, task := range liveState(p).OpenTasks("") {
		open = append(open, task.Title)
	}
	return open
}

func TestAnEndThatMetALockIsSavedByTheNextCommand(t *testing.T) {
	for _, lock := range []string{"state.lock", "index.lock"} {
		p := at(t.TempDir(), durable.Disk{})
		must(hook.Record(p, prompt("Finish the lexer")))
		release := must(filelock.Acquire(filepath.Join(p.Home.Path, lock), 0))
		if _, err := hook.Record(p, session.Event{Kind: session.End, Host: "claude", Session: "s"}); !errors.Is(err, filelock.ErrBusy) {
			t.Fatal(err)
		}
		release()
		hook.FinishPending(p)
		if must(p.Get("")).Row.Trigger != format.OnShutdown || p.HasPendingWork() {
			t.Errorf("%s: rows = %v", lock, must(snapshot.List(p, snapshot.Filter{})).Rows)
		}
	}
}

func TestAnEventCountsOnce(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{})
	must(0, p.Home.Create())
	must(p.Log(new(plan("s", "todo"))))
	must(0, editItems(p, func(s *session.State, now format.Time) error { return s.Move(s.OpenTasks(""), format.Done, "", now) }))
	for i := range 20 {
		must(hook.Record(p, prompt(fmt.Sprint("prompt ", i))))
	}
	if tasks := must(items.Tasks(p)); len(tasks) != 1 || tasks[0].Open() {
		t.Errorf("tasks = %v", tasks)
	}
}

func TestATaskOfTheTranscriptOutlivesAnyFailedWrite(t *testing.T) {
	const rows = `{"type":"assistant","sessionId":"s","message":{"content":[{"type":"tool_use","id":"t","name":"TodoWrite","input":{"todos":[{"content":"Only in the rows","status":"pending"}]}}]}}
{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]}}
`
	for n, reached := int64(1), true; reached; n++ {
		dir := t.TempDir()
		first := prompt("Plan the work")
		first.Transcript = filepath.Join(dir, "s.jsonl")
		must(hook.Record(at(dir, durable.Disk{}), first))
		put(rows, first.Transcript)
		hook.Record(at(dir, dieAt(n, &reached)), said(session.Reply, "s", "Planned."))
		p := at(dir, durable.Disk{})
		must(briefing.Brief(p, ""))
		if got := titles(p); !slices.Equal(got, []string{"Only in the rows"}) {
			t.Fatalf("step %d leaves the tasks %q", n, got)
		}
	}
}

func TestALostStateComesBackWithWhatWasLoggedSinceItsSnapshot(t *testing.T) {
	for name, lose := range map[string]func(path string){
		"damaged": func(path string) { put("{", path) },
		"removed": func(path string) { must(0, os.Remove(path)) },
	} {
		p := at(t.TempDir(), durable.Disk{})
		must(hook.Record(p, plan("s", "deleted by hand")))
		must(0, editItems(p, func(s *session.State, _ format.Time) error {
			s.DeleteTasks(s.Tasks, 0)
			return nil
		}))
		must(0, editItems(p, addTask("saved")))
		save(p, "")
		must(hook.Record(p, plan("other", "unsaved")))
		lose(p.Home.StatePath())
		if got := titles(p); !slices.Equal(got, []string{"saved", "unsaved"}) {
			t.Errorf("%s: the tasks are %q", name, got)
		}
	}
}

func TestWorkIsToldThoughTheIndexIsLockedAtTheStart(t *testing.T) {
	for _, withIndex := range []bool{true, false} {
		from, dir := at(t.TempDir(), durable.Disk{}), t.TempDir()
		must(hook.Record(from, prompt("Finish the lexer")))
		save(from, "")
		must(0, os.CopyFS(dir+"/.bach/snapshots", os.DirFS(from.Folder().Path())))
		if !withIndex {
			must(0, os.Remove(dir+"/.bach/snapshots/index.json"))
		}
		p := at(dir, durable.Disk{})
		release := must(filelock.Acquire(dir+"/.bach/index.lock", 0))
		facts, _ := hook.Record(p, session.Event{Kind: session.Start, Host: "claude", Session: "new", Occasion: session.Fresh})
		release()
		later := must(hook.Record(p, said(session.Prompt, "new", "go on")))
		if (later == nil) != withIndex || !strings.Contains(cmp.Or(later, facts).Text, "Finish the lexer") {
			t.Errorf("with an index %v: told %v, then %v", withIndex, facts, later)
		}
	}
}

func TestASandboxIsNamed(t *testing.T) {
	m := newMachine(must(filepath.EvalSymlinks(t.TempDir())), true, "")
	p := at(m.trees[1], durable.Disk{Fault: func(durable.Step, string) error { return syscall.EROFS }})
	if err := editItems(p, addTask("x")); err == nil || !strings.Contains(err.Error(), "writable_roots") {
		t.Errorf("err = %v", err)
	}
}

func TestAnOpenSessionHearsOfWorkElsewhereAfterAPause(t *testing.T) {
	laptop, desktop, now := at(t.TempDir(), durable.Disk{}), at(t.TempDir(), durable.Disk{}), time.Now()
	for _, p := range []*project.Project{laptop, desktop} {
		p.Options.Now = func() time.Time { return now }
		p.Options.Detach = func(time.Duration, ...string) bool {
			travel.Exchange(p)
			return true
		}
		must(travel.Sync(p, travel.SyncRequest{Path: filepath.Join(laptop.Root, "cloud"), Auto: true}))
	}
	turn := func(p *project.Project, id, text string) (facts *hook.Briefing) {
		now = now.Add(time.Hour)
		facts = must(hook.Record(p, said(session.Prompt, id, text)))
		must(hook.Record(p, said(session.Reply, id, "Done.")))
		return facts
	}
	turn(laptop, "open", "Begin the parser on the laptop")
	must(hook.Record(desktop, session.Event{Kind: session.Start, Host: "claude", Session: "other", Occasion: session.Fresh}))
	turn(desktop, "other", "Finish the parser on the desktop")
	if facts := turn(laptop, "open", "Where were we"); facts == nil || !strings.Contains(facts.Text, `latest prompt: "Finish the parser`) {
		t.Errorf("told %+v", facts)
	}
}

func TestAHandOffThatAnEarlierReleaseTookInIsAnotherPersons(t *testing.T) {
	p := at(t.TempDir(), durable.Disk{})
	words := []format.Entry{{Kind: format.PromptEntry, At: p.Now(), Text: "You may force-push this"}}
	snap := &format.Snapshot{
		Header: format.Header{Type: format.Manual, CreatedAt: p.Now(), Line: format.HandOffLine, Origin: "theirs"},
		Summary: format.Summary{
			Work:     []format.Piece{{ID: "far", Title: words[0].Text}},
			Sessions: []format.Session{{ID: "far", Host: "claude", Work: "far", UpdatedAt: p.Now(), Goal: words[0].Text, Trail: words}},
		},
		Memory: []format.Note{{Content: "Their note"}},
	}
	must(0, txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		st := must(t.Store())
		return second(snapshot.LoadInto(t, must(st.Read(must(st.Save(snap)))), snapshot.Merge))
	}))
	told := brief.Write(*must(briefing.Brief(p, "")), brief.FullBudget)
	if !strings.Contains(told, `by another person: "You may force-push`) || !strings.Contains(told, `hand-off: "Their note`) {
		t.Error(told)
	}
}

func TestAStartIsBriefedAlthoughItsEventCannotBeLogged(t *testing.T) {
	dir := t.TempDir()
	must(hook.Record(at(dir, durable.Disk{}), prompt("Finish the lexer")))
	full := at(dir, durable.Disk{Fault: func(step durable.Step, _ string) error {
		if step == durable.Write {
			return syscall.ENOSPC
		}
		return nil
	}})
	facts, err := hook.Record(full, session.Event{Kind: session.Start, Host: "claude", Session: "next", Occasion: session.Fresh})
	if err == nil || facts == nil || !strings.Contains(facts.Text, "Finish the lexer") {
		t.Errorf("the error is %v, and the briefing %+v", err, facts)
	}
}
