package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

func prompt(text string) session.Event {
	return session.Event{Kind: session.Prompt, Host: "claude", Session: "s", Text: text}
}

func TestAnEndThatMetALockIsSavedByTheNextCommand(t *testing.T) {
	for _, lock := range []string{"state.lock", "index.lock"} {
		p := at(t.TempDir(), durable.Disk{})
		must(p.Record(prompt("Finish the lexer")))
		release := must(filelock.Acquire(filepath.Join(p.Home.Path, lock), 0))
		if _, err := p.Record(session.Event{Kind: session.End, Host: "claude", Session: "s"}); !errors.Is(err, filelock.ErrBusy) {
			t.Fatal(err)
		}
		release()
		if p.Drain(); must(p.Get("")).Row.Trigger != format.OnShutdown || len(p.Home.Spooled()) > 0 {
			t.Errorf("%s: rows = %v", lock, must(p.List(Filter{})).Rows)
		}
	}
}

func TestAnEventThatStaysInTheSpoolCountsOnce(t *testing.T) {
	dir := t.TempDir()
	p := at(dir, durable.Disk{Fault: func(step durable.Step, _ string) error {
		if step == durable.Remove {
			return syscall.EIO
		}
		return nil
	}})
	must(0, p.Home.Create())
	e := session.Event{Kind: session.Plan, Host: "claude", Session: "s", Items: []session.Item{{Title: "todo", Status: format.Pending}}}
	p.Stamp(&e)
	must(0, p.Home.Spool(e, true))
	must(0, p.Edit(false, func(s *session.State, now format.Time) error { return s.Move(s.OpenTasks(""), format.Done, "", now) }))
	for i := range 20 {
		must(p.Record(prompt(fmt.Sprint("prompt ", i))))
	}
	if tasks := must(p.Tasks()); len(tasks) != 1 || tasks[0].Open() {
		t.Errorf("tasks = %v", tasks)
	}
}

func TestWorkIsToldThoughTheIndexIsLockedAtTheStart(t *testing.T) {
	for _, withIndex := range []bool{true, false} {
		from, dir := at(t.TempDir(), durable.Disk{}), t.TempDir()
		must(from.Record(prompt("Finish the lexer")))
		save(from, "")
		must(0, os.CopyFS(dir+"/.bach/snapshots", os.DirFS(from.Folder().Path())))
		if !withIndex {
			must(0, os.Remove(dir+"/.bach/snapshots/index.json"))
		}
		p := at(dir, durable.Disk{})
		release := must(filelock.Acquire(dir+"/.bach/index.lock", 0))
		facts, _ := p.Record(session.Event{Kind: session.Start, Host: "claude", Session: "new", Occasion: session.Fresh})
		release()
		later := must(p.Record(session.Event{Kind: session.Prompt, Host: "claude", Session: "new", Text: "go on"}))
		if (later == nil) != withIndex || !strings.Contains(brief.Write(*cmp.Or(later, facts), brief.FullBudget), "Finish the lexer") {
			t.Errorf("with an index %v: told %v, then %v", withIndex, facts, later)
		}
	}
}

func TestASandboxIsNamed(t *testing.T) {
	m := newMachine(must(filepath.EvalSymlinks(t.TempDir())), true, "")
	p := must(Find(m.trees[1], Options{Now: time.Now, Options: store.Options{Disk: durable.Disk{Fault: func(durable.Step, string) error { return syscall.EROFS }}}}))
	if err := p.Edit(false, addTask("x")); err == nil || !strings.Contains(err.Error(), "writable_roots") {
		t.Errorf("err = %v", err)
	}
}

func TestAnOpenSessionHearsOfWorkElsewhereAfterAPause(t *testing.T) {
	laptop, desktop, now := at(t.TempDir(), durable.Disk{}), at(t.TempDir(), durable.Disk{}), time.Now()
	for _, p := range []*Project{laptop, desktop} {
		p.opts.Now = func() time.Time { return now }
		p.opts.Detach = func(time.Duration, ...string) bool {
			p.Exchange()
			return true
		}
		must(p.Sync(SyncRequest{Path: filepath.Join(laptop.Root, "cloud"), Auto: true}))
	}
	turn := func(p *Project, id, text string) (facts *brief.Facts) {
		now = now.Add(time.Hour)
		facts = must(p.Record(session.Event{Kind: session.Prompt, Host: "claude", Session: id, Text: text}))
		must(p.Record(session.Event{Kind: session.Reply, Host: "claude", Session: id, Text: "Done."}))
		return facts
	}
	turn(laptop, "open", "Begin the parser on the laptop")
	must(desktop.Record(session.Event{Kind: session.Start, Host: "claude", Session: "other", Occasion: session.Fresh}))
	turn(desktop, "other", "Finish the parser on the desktop")
	if facts := turn(laptop, "open", "Where were we"); facts == nil || !strings.Contains(brief.Write(*facts, brief.FullBudget), `latest prompt: "Finish the parser`) {
		t.Errorf("told %+v", facts)
	}
}
