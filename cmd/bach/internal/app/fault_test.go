package app

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// fixture has the snapshots one and two, another in the trash, an unsaved task,
// and a stick that holds a snapshot from elsewhere.
func fixture(t *testing.T) string {
	dir := t.TempDir()
	p := at(dir, durable.Disk{}.Unflushed())
	for _, name := range []string{"one", "two", "trashed"} {
		must(hook.Record(p, prompt(long(name))))
		save(p, name)
	}
	must(snapshot.Delete(p, []string{"trashed"}))
	save(p, "three")
	must(hook.Record(p, prompt("one more")))
	must(0, editItems(p, addTask("unsaved")))
	other := at(t.TempDir(), durable.Disk{}.Unflushed())
	must(hook.Record(other, prompt(long("far"))))
	must(hook.Record(other, prompt("and away")))
	save(other, "foreign")
	_, err := travel.Sync(other, travel.SyncRequest{Path: dir + "/stick"})
	return must(dir, err)
}

// long returns a text that fills a part of a trail.
func long(text string) string { return text + strings.Repeat(" and so on", 400) }

func addTask(title string) func(*session.State, format.Time) error {
	return func(s *session.State, now format.Time) error {
		_, err := s.AddTask(format.Task{Title: title}, now)
		return err
	}
}

// outcome sums up the snapshots, but for safety snapshots, and the live tasks.
func outcome(t *testing.T, dir string) string {
	p := at(dir, durable.Disk{}.Unflushed())
	if report := must(snapshot.Check(p, false)); !report.OK {
		t.Fatalf("check: %+v", report.Findings)
	}
	var names, titles []string
	kept := false
	for _, row := range must(snapshot.List(p, snapshot.Filter{})).Rows {
		if row.Trigger == format.OnLoad {
			kept = len(must(p.Get(fmt.Sprint(row.ID))).Snapshot.OpenTasks) > 0
		} else {
			names = append(names, row.Name)
		}
	}
	for _, task := range liveState(p).Tasks {
		titles = append(titles, task.Title)
	}
	if !kept && !slices.Contains(titles, "unsaved") {
		t.Fatal("the unsaved task is nowhere")
	}
	slices.Sort(names)
	return fmt.Sprint(names, titles)
}

func second[T any](_ T, err error) error { return err }

func third[T, U any](_ T, _ U, err error) error { return err }

// Each write step of each operation fails in turn: once, as on a full disk, and
// from there on, as in a crash.
func TestFaultAtEveryStepLeavesOldOrNew(t *testing.T) {
	const imported = `{"snapshot_type":"manual","name":"imported","created_at":"2026-01-01","open_tasks":[]}`
	for name, operate := range map[string]func(*project.Project) error{
		"edit":     func(p *project.Project) error { return editItems(p, addTask("new")) },
		"save":     func(p *project.Project) error { return third(snapshot.Save(p, snapshot.SaveRequest{Name: "new"})) },
		"load":     func(p *project.Project) error { return second(snapshot.Load(p, snapshot.LoadRequest{Ref: "one"})) },
		"delete":   func(p *project.Project) error { return second(snapshot.Delete(p, []string{"one"})) },
		"undelete": func(p *project.Project) error { return second(snapshot.Undelete(p, "trashed")) },
		"purge":    func(p *project.Project) error { return second(snapshot.EmptyTrash(p)) },
		"import":   func(p *project.Project) error { return second(snapshot.Import(p, "-", strings.NewReader(imported))) },
		"sync":     func(p *project.Project) error { return second(travel.Sync(p, travel.SyncRequest{Path: "stick"})) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := fixture(t)
			fresh := func() string {
				dir := t.TempDir()
				must(0, os.CopyFS(dir, os.DirFS(original)))
				must(snapshot.List(at(dir, durable.Disk{}.Unflushed()), snapshot.Filter{})) // which notices the copy
				return dir
			}
			dir := fresh()
			before := outcome(t, dir)
			must(0, operate(at(dir, durable.Disk{})))
			after := outcome(t, dir)
			for _, crash := range []bool{false, true} {
				for n, reached := int64(1), true; reached; n++ {
					var steps atomic.Int64
					dir := fresh()
					err := operate(at(dir, durable.Disk{Fault: func(_ durable.Step, path string) error {
						if filepath.Base(path) == "stamp" { // a save needs no cache
							return nil
						}
						if step := steps.Add(1); step == n || crash && step > n {
							return syscall.ENOSPC
						}
						return nil
					}}))
					reached = steps.Load() >= n
					got := outcome(t, dir)
					if got != after && (err == nil || got != before) {
						t.Fatalf("step %d: error %v and %s; before %s, after %s", n, err, got, before, after)
					}
					if reached && err == nil && name == "save" {
						t.Fatalf("step %d failed and the save reported success", n)
					}
					if got == before && (operate(at(dir, durable.Disk{}.Unflushed())) != nil || outcome(t, dir) != after) {
						t.Fatalf("step %d: a second try did not finish the job", n)
					}
				}
			}
		})
	}
}

func TestDeleteOfSeveralIsAllOrNone(t *testing.T) {
	dir := fixture(t)
	before := outcome(t, dir)
	var renames atomic.Int64
	_, err := snapshot.Delete(at(dir, durable.Disk{Fault: func(step durable.Step, _ string) error {
		if step == durable.Rename && renames.Add(1) == 2 {
			return syscall.EIO
		}
		return nil
	}}), []string{"one", "two"})
	if got := outcome(t, dir); err == nil || got != before {
		t.Errorf("error %v and %s", err, got)
	}
}

func TestAKilledDeleteOfSeveralIsAllOrNone(t *testing.T) {
	dir := fixture(t)
	before := outcome(t, dir)
	must(snapshot.Delete(at(dir, durable.Disk{}), []string{"one", "two"}))
	after := outcome(t, dir)
	for n, reached := int64(1), true; reached; n++ {
		dir, disk := fixture(t), dieAt(n, &reached)
		snapshot.Delete(at(dir, disk), []string{"one", "two"})
		if got := outcome(t, dir); got != before && got != after {
			t.Fatalf("step %d leaves %s", n, got)
		}
	}
}

// dieAt returns a disk on which nothing works from the nth step on.
func dieAt(n int64, reached *bool) durable.Disk {
	var mu sync.Mutex
	*reached = false
	return durable.Disk{Fault: func(durable.Step, string) error {
		mu.Lock()
		defer mu.Unlock()
		if n--; n <= 0 {
			*reached = true
			return syscall.EIO
		}
		return nil
	}}
}

func TestARedactionKilledAtAnyStepIsFinishedByTheNext(t *testing.T) {
	const text = "heron-marmalade"
	for n, reached := int64(1), true; reached; n++ {
		dir := t.TempDir()
		p := at(dir, durable.Disk{}.Unflushed())
		for _, said := range []string{long("It is " + text), long("Later"), "Last"} {
			must(hook.Record(p, prompt(said)))
		}
		for _, name := range []string{text, "trashed", "last"} {
			save(p, name)
		}
		must(snapshot.Delete(p, []string{"trashed"}))
		snapshot.Redact(at(dir, dieAt(n, &reached)), text, "")
		p = at(dir, durable.Disk{}.Unflushed())
		must(snapshot.Redact(p, text, ""))
		filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			if unpacked, _ := objects.Salvage(data); bytes.Contains(append(data, unpacked...), []byte(text)) {
				t.Fatalf("step %d: %s holds it", n, path)
			}
			return nil
		})
		rows, trash, status := must(snapshot.List(p, snapshot.Filter{})).Rows, must(project.Query(p, (*store.Store).Trash)), must(status.Of(p))
		if len(rows) != 2 || rows[0].ID != 3 || rows[1].ID != 1 || len(trash) != 1 || trash[0].ID != 2 || status.Unsaved || len(status.Arrivals) > 0 || !must(snapshot.Check(p, false)).OK {
			t.Fatalf("step %d leaves %v, the trash %v and %+v", n, rows, trash, status)
		}
	}
}

func TestSavingWorksWhereNothingCanBeFlushed(t *testing.T) {
	for refusal, works := range map[error]bool{syscall.EINVAL: true, errors.ErrUnsupported: true, syscall.EIO: false} {
		err := third(snapshot.Save(at(t.TempDir(), durable.Disk{Fault: func(step durable.Step, _ string) error {
			if step == durable.Sync {
				return refusal
			}
			return nil
		}}), snapshot.SaveRequest{}))
		if (err == nil) != works {
			t.Errorf("%v: %v", refusal, err)
		}
	}
}
