package journal

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
	"bach/format/durable"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A bench is a journal of an empty repository, with a clock that the test sets.
type bench struct {
	*Journal
	now format.Time
}

func newBench(t *testing.T, room int64) *bench {
	t.Setenv("HOME", t.TempDir())
	dir, d := t.TempDir(), disk.New(disk.Options{})
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Skip(err)
	}
	b := &bench{now: format.At(time.Now())}
	key := &Key{File: disk.New(disk.Options{}).Dir(disk.User, t.TempDir()).File(disk.JournalKey)}
	store := &Store{Clone: d.Dir(disk.Clone, filepath.Join(dir, ".git")), Name: NameOf(""), Key: key}
	b.Journal = must(Open(store, must(edits.Open(worktree.Tree{Root: dir, GitRoot: dir}, time.Minute)), Options{
		Now: func() format.Time { return b.now }, Room: room,
		Snapshots: func() (map[int64]bool, error) { return map[int64]bool{7: true}, nil },
	}))
	t.Cleanup(b.Close)
	return b
}

func (b *bench) put(name, text string) {
	must(0, os.WriteFile(b.Workspace.Path(name), []byte(text), 0o600))
}

func (b *bench) text(name string) string {
	data, _ := os.ReadFile(b.Workspace.Path(name))
	return string(data)
}

func (b *bench) at(e Event) Point {
	e.At = b.now
	must(0, b.Note(e, b.status))
	return b.latest.Point
}

// write gives the file a this text, and ends a turn.
func (b *bench) write(text string) Point {
	b.put("a", text)
	return b.at(Event{Moment: AtTurnEnd})
}

func (b *bench) rewind(to Point) (plan *Plan, wayBack Point, err error) {
	if err = b.Look(); err == nil {
		plan, _, err = b.PlanRewind(to, Request{})
	}
	if err == nil {
		wayBack, err = plan.Carry("bach rewind", false)
	}
	return plan, wayBack, err
}

func (b *bench) mustRewind(to Point) (*Plan, Point) {
	plan, wayBack, err := b.rewind(to)
	return must(plan, err), wayBack
}

func TestOldCheckpointsGoUnlessASnapshotKeepsThem(t *testing.T) {
	b := newBench(t, 0)
	for n := range 30 {
		if b.put("a", fmt.Sprint("day ", n)); n == 2 || n == 3 {
			b.at(Event{Moment: AtSnapshot, Snapshot: int64(5 + n)})
		}
		b.at(Event{Moment: AtTurnEnd})
		b.now += day + day/24
	}
	var kept []Point
	for r := range b.records(0) {
		kept = append(kept, r.Point)
	}
	if contents := must(b.Shelf().List()); len(kept) != 16 || kept[0] != 3 || kept[1] != 16 || len(contents) != len(kept) {
		t.Errorf("kept %v, with %d contents", kept, len(contents))
	}
	if b.mustRewind(b.Of(7)); b.text("a") != "day 2" {
		t.Errorf("the snapshot's checkpoint has %q", b.text("a"))
	}
}

// A kill at a step leaves what a full disk from that step on does.
func TestAFullDiskLosesNothing(t *testing.T) {
	for n, reached := int64(1), true; reached; n++ {
		b := newBench(t, 0)
		first := b.write("first")
		b.put("a", "second")
		b.put("new", "later")
		var steps atomic.Int64
		b.Clone.Disk.Fault = func(step durable.Step, _ string) error {
			if !step.Looks() && steps.Add(1) >= n {
				return syscall.ENOSPC
			}
			return nil
		}
		_, wayBack, err := b.rewind(first)
		reached, b.Clone.Disk.Fault = steps.Load() >= n, nil
		if b.readLatest(); b.text("a") == "first" {
			if err != nil && b.latest.Point == wayBack && b.Interrupted("") != wayBack {
				t.Errorf("step %d: the way back is not told", n)
			}
			b.mustRewind(wayBack)
		}
		if b.text("a") != "second" || b.text("new") != "later" {
			t.Fatalf("step %d: %v, and the files are %q and %q", n, err, b.text("a"), b.text("new"))
		}
	}
}

// Where git is slow, the checkpoint of an edit looks at no other file.
func TestARewindToAnEditLeavesWhatACommandMayHaveDone(t *testing.T) {
	b := newBench(t, 0)
	edit := func(name, text string) Point {
		b.latest.Slow = true
		b.at(Event{Moment: BeforeEdit, Files: []string{name}})
		b.put(name, text)
		return b.at(Event{Moment: AfterEdit, Files: []string{name}})
	}
	start := b.at(Event{Moment: BeforeCommand, Effect: Writes})
	b.put("made", "by the command")
	b.put("later", "by the command")
	point := edit("a", "first")
	edit("a", "second")
	edit("later", "edited")
	if p, _ := b.mustRewind(point); !slices.Equal(p.Files(), []string{"a"}) || len(p.Left) != 2 {
		t.Errorf("to the edit: %v, left %v", p.Files(), p.Left)
	}
	if p, _ := b.mustRewind(start); !slices.Equal(p.Files(), []string{"a", "later", "made"}) {
		t.Errorf("to the command: %v, left %v", p.Files(), p.Left)
	}
}
