package checkpoint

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

func newStore(t *testing.T, now *format.Time) *Store {
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Skip(err)
	}
	s := must(Open(must(edits.Open(worktree.Tree{Root: dir, GitRoot: dir}, time.Minute)), Options{
		Disk: disk.New(disk.Options{}),
		Now:  func() format.Time { return *now }, Snapshots: func() (map[int64]bool, error) { return map[int64]bool{7: true}, nil },
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *Store) write(text string) (Point, error) {
	must(0, os.WriteFile(filepath.Join(s.Workspace.Root, "a"), []byte(text), 0o600))
	return s.Take(s.Workspace.Status(time.Minute)(), Occasion{})
}

func TestOldCheckpointsGoUnlessASnapshotKeepsThem(t *testing.T) {
	now := format.At(time.Now())
	s := newStore(t, &now)
	for day := range 30 {
		must(s.write(fmt.Sprint("day ", day)))
		if day == 2 || day == 3 {
			must(0, s.Tie(int64(5+day)))
		}
		now += format.Time(25 * time.Hour / time.Millisecond)
	}
	var kept []Point
	for c := range s.All() {
		if c.Point != 0 {
			kept = append(kept, c.Point)
		}
	}
	if contents := must(s.contents().List()); len(kept) != 16 || kept[0] != 3 || kept[1] != 16 || len(contents) != len(kept) {
		t.Errorf("kept %v, with %d contents", kept, len(contents))
	}
	must(s.Rewind(s.Of(7), nil))
	if got := must(os.ReadFile(filepath.Join(s.Workspace.Root, "a"))); string(got) != "day 2" {
		t.Errorf("the snapshot's checkpoint has %q", got)
	}
}

func TestAFullDiskChangesNoFile(t *testing.T) {
	for n, reached := int64(1), true; reached; n++ {
		s := newStore(t, new(format.At(time.Now())))
		first := must(s.write("first"))
		must(0, os.WriteFile(filepath.Join(s.Workspace.Root, "a"), []byte("second"), 0o600))
		var steps atomic.Int64
		s.Disk.Fault = func(step durable.Step, _ string) error {
			if step.Looks() {
				return nil
			}
			if steps.Add(1) >= n {
				return syscall.ENOSPC
			}
			return nil
		}
		r, err := s.Rewind(first, nil)
		reached, s.Disk.Fault = steps.Load() >= n, nil
		if got := must(os.ReadFile(filepath.Join(s.Workspace.Root, "a"))); string(got) == "first" {
			must(s.Rewind(r.Before, nil))
		}
		if got := must(os.ReadFile(filepath.Join(s.Workspace.Root, "a"))); string(got) != "second" {
			t.Fatalf("step %d: %v, and the file is %q", n, err, got)
		}
	}
}

// Where git is slow, the checkpoint of an edit looks at no other file.
func TestARewindToAnEditLeavesWhatACommandMayHaveDone(t *testing.T) {
	s := newStore(t, new(format.At(time.Now().Add(-time.Hour))))
	put := func(name, text string) { must(0, os.WriteFile(s.path(name), []byte(text), 0o600)) }
	edit := func(name, text string) Point {
		put(name, text)
		if s.last.Slow = true; !must(s.takeOnly([]string{name}, Occasion{})) {
			t.Fatal("the edit wants all files looked at")
		}
		return s.last.Point
	}
	start := must(s.Take(s.status(), Occasion{Kind: Command}))
	put("made", "by the command")
	put("later", "by the command")
	point := edit("a", "first")
	edit("a", "second")
	edit("later", "edited")
	if r := must(s.Rewind(point, nil)); !slices.Equal(r.Files, []string{"a"}) || len(r.Left) != 2 {
		t.Errorf("to the edit: %+v", r)
	}
	if r := must(s.Rewind(start, nil)); !slices.Equal(r.Files, []string{"a", "later", "made"}) {
		t.Errorf("to the command: %+v", r)
	}
}
