//go:build unix

package laws

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
)

var operations = map[string]func(*project.Project) error{
	"prune checkpoints": func(p *project.Project) error {
		p.Options.Now = func() time.Time { return time.Now().Add(48 * time.Hour) }
		must(0, os.WriteFile(filepath.Join(p.Root, "new.txt"), nil, 0o600))
		return second(hook.Record(p, session.Event{Kind: session.Reply, Host: "claude", Session: "first"}))
	},
	"start": func(p *project.Project) error {
		return second(hook.Record(p, session.Event{Kind: session.Start, Host: "claude", Session: "third"}))
	},
	"save": func(p *project.Project) error {
		_, _, err := snapshot.Save(p, snapshot.SaveRequest{Name: "new", WithChanges: true})
		return err
	},
	"merge": func(p *project.Project) error {
		return second(snapshot.Load(p, snapshot.LoadRequest{Ref: "from b", Merge: true}))
	},
	"sync":   func(p *project.Project) error { return second(travel.Sync(p, travel.SyncRequest{Path: "../cloud"})) },
	"redact": func(p *project.Project) error { return second(snapshot.Redact(p, "some-text", "")) },
	"repair": func(p *project.Project) error { return second(snapshot.Check(p, true)) },
	"purge":  func(p *project.Project) error { return second(snapshot.EmptyTrash(p)) },
}

func second[T any](_ T, err error) error { return err }

// holdings lists what a user has, and fails if any of it is damaged.
func (w world) holdings() (all []string) {
	p := must(w.project(durable.Disk{}))
	hook.FinishPending(p) // as every command does
	if report := must(snapshot.Check(p, false)); !report.OK {
		all = append(all, fmt.Sprintf("damage %+v", report.Findings))
	}
	first := func(text string) string { return strings.Join(strings.Fields(text)[:1], "") }
	for _, row := range must(snapshot.List(p, snapshot.Filter{})).Rows {
		if row.Type == format.Manual {
			all = append(all, "snapshot "+first(row.Name))
		}
	}
	for _, row := range must(project.Query(p, (*store.Store).Trash)) {
		all = append(all, "trash "+row.Name)
	}
	for _, q := range append(p.OtherProjects(), p) {
		state := liveState(q)
		for _, task := range state.Tasks {
			all = append(all, fmt.Sprint("task ", task.UID, task.Open()))
		}
		for _, note := range state.Memory {
			all = append(all, "note "+first(note.Content))
		}
	}
	for _, point := range must(undo.List(p, nil, 1)) {
		all = append(all, "checkpoint "+point.Point)
	}
	for _, sum := range must(must(p.JournalStore(project.ToRead)).Shelf().List()) {
		all = append(all, "content "+sum.Short())
	}
	for name := range must(p.Held(project.ToRead)).Files {
		all = append(all, "held "+name)
	}
	return all
}

// like makes one name of all the files of a shelf.
var like = regexp.MustCompile(`/[0-9a-f]{2}(/|$)|[0-9a-f]{64}`)

// One read fails. What is there both before the operation and after a sound run of it is
// still there, and nothing is there that neither has.
func TestAFailedReadLosesNothingAndBringsNothingBack(t *testing.T) {
	for name, operate := range operations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "some-text")
			restore, before := w.frozen(), w.holdings()
			// run fails the read that has this name, and returns the names of all.
			run := func(failing string) (reads []string) {
				restore()
				must(0, must(w.project(durable.Disk{})).WithStore(func(*store.Store) error { return nil })) // as a copy, it is not in step
				var mu sync.Mutex
				counts := map[string]int{}
				base := durable.Disk{Fault: func(step durable.Step, path string) error {
					_, absent := os.Lstat(path)
					if !step.Looks() || absent != nil && like.MatchString(path) {
						return nil
					}
					mu.Lock()
					defer mu.Unlock()
					read := fmt.Sprint(step, " ", like.ReplaceAllString(strings.TrimPrefix(path, w.root), "*"))
					counts[read]++
					if counts[read] <= 2 || *exhaustive {
						read = fmt.Sprint(read, " ", counts[read])
						reads = append(reads, read)
					}
					if read == failing {
						return &fs.PathError{Op: "read", Path: path, Err: syscall.EIO}
					}
					return nil
				}}
				p, err := w.project(base.Unflushed())
				if err == nil {
					err = operate(p)
				}
				if failing == "" {
					must(0, err)
				}
				return reads
			}
			reads := run("")
			after := w.holdings()
			for _, read := range sample(slices.Sorted(slices.Values(reads)), 8, len(name)) {
				run(read)
				now := w.holdings()
				for _, item := range before {
					if slices.Contains(after, item) && !slices.Contains(now, item) {
						t.Errorf("%s: %s is lost", read, item)
					}
				}
				for _, item := range now {
					if !slices.Contains(before, item) && !slices.Contains(after, item) {
						t.Errorf("%s: %s has come", read, item)
					}
				}
			}
			t.Logf("%d reads", len(reads))
		})
	}
}

func TestAProjectIsNotUsedWhileARuleIsUnread(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	w.bach("redact", "some-text")
	_, err := w.project(durable.Disk{Fault: func(step durable.Step, path string) error {
		if step == durable.Read && strings.Contains(path, "redact") {
			return syscall.EIO
		}
		return nil
	}})
	if !errors.Is(err, syscall.EIO) {
		t.Errorf("the project is found, with the error %v", err)
	}
}
