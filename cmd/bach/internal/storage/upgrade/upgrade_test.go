package upgrade_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format/durable"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func thaw(t *testing.T, fixture string) string {
	dir := t.TempDir()
	bach := filepath.Join(dir, ".bach")
	must(0, os.CopyFS(bach, os.DirFS(filepath.Join("../../../../../testscript/testdata", fixture, "bach"))))
	os.Rename(filepath.Join(bach, "gitignore"), filepath.Join(bach, ".gitignore")) // if it has one
	return dir
}

func open(dir string, base durable.Disk) *project.Project {
	now := func() time.Time { return time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC) }
	return must(project.Find(dir, project.Options{Now: now, Base: base}))
}

// contents returns the tasks, latelyFiles and trails of all lines, and those of past sessions.
func contents(dir string) (all []string) {
	must(0, txn.View(open(dir, durable.Disk{}), txn.Options{}, func(t *txn.Tx) error {
		for _, line := range t.Lines() {
			for _, task := range line.State.Tasks {
				all = append(all, fmt.Sprint(task.ID, task.Title, task.Status))
			}
			all = append(all, fmt.Sprint(line.State.Memory, line.State.Files))
			for _, x := range line.State.Sessions {
				all = append(all, fmt.Sprint(x.ID, line.Trails.Whole(x)))
			}
		}
		for _, x := range t.PastSessions() {
			all = append(all, fmt.Sprint(x.ID, t.Trails.Whole(x)))
		}
		return nil
	}))
	slices.Sort(all)
	return all
}

func TestAnUpgradeKilledAtAnyStepLosesNothing(t *testing.T) {
	write := func(*txn.Tx) error { return nil }
	for _, fixture := range []string{"format1", "format1-trees"} {
		want := contents(thaw(t, fixture))
		for n, reached := int64(1), true; reached; n++ {
			var steps atomic.Int64
			dir := thaw(t, fixture)
			txn.Update(open(dir, durable.Disk{Fault: func(step durable.Step, _ string) error {
				if step.Looks() {
					return nil
				}
				if steps.Add(1) >= n {
					return syscall.EIO
				}
				return nil
			}}), txn.Options{}, write)
			reached = steps.Load() >= n
			halfway := contents(dir)
			must(0, txn.Update(open(dir, durable.Disk{}), txn.Options{}, write))
			for _, got := range [][]string{halfway, contents(dir)} {
				if !slices.Equal(got, want) {
					t.Fatalf("%s, step %d:\n%s\nwant\n%s", fixture, n, strings.Join(got, "\n"), strings.Join(want, "\n"))
				}
			}
			home := open(dir, durable.Disk{}).Home.Dir()
			state := home.File(disk.State).Content()
			if gjson.GetBytes(state, "format").Int() != 2 || upgrade.HasWaiting(home) || slices.ContainsFunc(home.Former(disk.Format1), disk.File.Exists) {
				t.Fatalf("%s, step %d: the upgrade is not finished", fixture, n)
			}
		}
	}
}
