package app

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
)

// TestMain keeps the tests from any repository or .bach above the temporary
// directory, and from the user's own settings.
func TestMain(m *testing.M) {
	path, temp := os.Getenv("PATH"), os.TempDir()
	os.Clearenv()
	for name, value := range map[string]string{"PATH": path, "TMPDIR": temp, "TMP": temp, "HOME": filepath.Join(temp, "no-home"), "USERPROFILE": filepath.Join(temp, "no-home")} {
		os.Setenv(name, value)
	}
	os.Setenv("GIT_CEILING_DIRECTORIES", must(filepath.EvalSymlinks(os.TempDir())))
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// at returns the project of dir, on a disk whose faults are those of writes.
func at(dir string, disk durable.Disk) *project.Project {
	if fault := disk.Fault; fault != nil {
		disk.Fault = func(step durable.Step, path string) error {
			if step.Looks() {
				return nil
			}
			return fault(step, path)
		}
	}
	return must(project.Find(dir, project.Options{Now: time.Now, Base: disk}))
}

func save(p *project.Project, name string) *format.Row {
	row, _, err := snapshot.Save(p, snapshot.SaveRequest{Name: name})
	return must(row, err)
}

// scramble makes random changes to the live state.
func scramble(t *rapid.T, p *project.Project) {
	text := rapid.String().Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	status := rapid.SampledFrom([]format.Status{format.Pending, format.InProgress, format.Blocked, format.Done})
	must(0, editItems(p, func(s *session.State, now format.Time) error {
		for range rapid.IntRange(0, 60).Draw(t, "changes") {
			switch kind := rapid.IntRange(0, 6).Draw(t, "kind"); {
			case kind == 0 && len(s.Tasks) > 0:
				s.DeleteTasks([]format.Task{rapid.SampledFrom(s.Tasks).Draw(t, "task")}, 0)
			case kind == 1 && len(s.Tasks) > 0:
				must(0, s.Move([]format.Task{rapid.SampledFrom(s.Tasks).Draw(t, "task")}, status.Draw(t, "status"), text.Draw(t, "reason"), now))
			case kind == 2 && len(s.Memory) > 0:
				gone := rapid.SampledFrom(s.Memory).Draw(t, "note")
				s.DeleteNotes(func(n format.Note) bool { return n == gone })
			case kind == 3:
				must(s.AddNote(text.Draw(t, "note"), "", now))
			case kind == 4:
				s.AddFile(format.File{Path: rapid.StringMatching(`[a-cü ]{1,2}\.go`).Draw(t, "path"), Source: format.Given, Missing: true})
			default:
				priority := format.Priority(fmt.Sprint("P", rapid.IntRange(1, 4).Draw(t, "priority")))
				must(s.AddTask(format.Task{Title: text.Draw(t, "title"), Description: rapid.String().Draw(t, "description"), Priority: priority}, now))
			}
		}
		return nil
	}))
}

// A view is what a load promises to bring back.
type view struct {
	Open   []format.Task
	Memory []format.Note
	Files  []format.File
}

func viewOf(p *project.Project) view {
	s := liveState(p)
	return view{s.OpenTasks(""), slices.Concat(s.Memory), slices.Concat(s.Files)}
}

func TestLoadGivesBackAnyStateAndCanBeUndone(t *testing.T) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "60")
	flag.Set("rapid.nofailfile", "true")
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		p := at(newDir(), durable.Disk{})
		must(0, p.Home.Create())
		scramble(t, p)
		save(p, "")
		saved := viewOf(p)
		scramble(t, p)
		later := viewOf(p)

		first := must(snapshot.Load(p, snapshot.LoadRequest{Ref: "1"}))
		if got := viewOf(p); !reflect.DeepEqual(got, saved) {
			t.Fatalf("loaded %+v\nwant %+v", got, saved)
		}
		if again := must(snapshot.Load(p, snapshot.LoadRequest{Ref: "1"})); again.Undo != nil || !again.Changes.Empty() {
			t.Fatalf("a second load did %+v", again)
		}
		if first.Undo == nil && !first.Changes.Empty() {
			t.Fatal("the load changed something and cannot be undone")
		}
		if first.Undo != nil {
			must(snapshot.Load(p, snapshot.LoadRequest{Ref: fmt.Sprint(first.Undo.ID)}))
			if got := viewOf(p); !reflect.DeepEqual(got, later) {
				t.Fatalf("undone to %+v\nwant %+v", got, later)
			}
		}
	})
}

// editItems changes tasks or notes as a command does.
func editItems(p *project.Project, change func(*session.State, format.Time) error) error {
	return txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		t.Act()
		return change(t.State, p.Now())
	})
}

func liveState(p *project.Project) (s *session.State) {
	must(0, txn.View(p, txn.Options{}, func(t *txn.Tx) error {
		s = t.State
		return nil
	}))
	return s
}
