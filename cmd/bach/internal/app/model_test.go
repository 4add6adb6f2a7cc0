package app

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/hook"
	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/format/durable"
)

var seeds = flag.Int("seeds", 4, "how many random histories to try")

var branches = []string{"main", "one", "two"}

// A machine is a repository, of which only the files that bach reads are made.
// It has a work tree for each branch, or one that switches between them.
type machine struct {
	trees []string
	gone  map[string]bool // the items that it has seen finished or deleted
}

func put(text string, path ...string) {
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o700))
	must(0, os.WriteFile(filepath.Join(path...), []byte(text), 0o600))
}

func newMachine(dir string, linked bool, prefix string) *machine {
	m := &machine{[]string{filepath.Join(dir, "main")}, map[string]bool{}}
	m.checkOut("main")
	put("", m.trees[0], ".git", "objects", "none")
	put("", m.trees[0], ".git", "refs", "none")
	for _, branch := range branches[1:] {
		if root, admin := filepath.Join(dir, branch), filepath.Join(m.trees[0], ".git", "worktrees", prefix+branch); linked {
			put("gitdir: "+admin, root, ".git")
			put("../..", admin, "commondir")
			put(filepath.Join(root, ".git"), admin, "gitdir")
			put("ref: refs/heads/"+branch, admin, "HEAD")
			m.trees = append(m.trees, root)
		}
	}
	return m
}

func (m *machine) checkOut(branch string) { put("ref: refs/heads/"+branch, m.trees[0], ".git", "HEAD") }

func open(tree string) *project.Project {
	return must(project.Find(tree, project.Options{Now: time.Now, Base: durable.Disk{}.Unflushed()}))
}

// live returns the texts of the open tasks and the notes, and fails if one is doubled or back.
func (m *machine) live(t *testing.T, before []string) (texts []string) {
	seen := map[string]bool{}
	note := func(text, number string, open bool) {
		if seen[text] || seen[number] || open && m.gone[text] {
			t.Fatalf("%s (%s) is doubled, or is back", text, number)
		}
		if seen[text], seen[number] = true, true; open {
			texts = append(texts, text)
		}
	}
	for _, task := range must(items.Tasks(open(m.trees[0]))) {
		note(task.Title, fmt.Sprint("task ", task.ID), task.Open())
	}
	for _, n := range must(items.Notes(open(m.trees[0]))) {
		note(n.Content, fmt.Sprint("note ", n.ID), true)
	}
	for _, text := range before {
		m.gone[text] = !slices.Contains(texts, text)
	}
	return slices.Sorted(slices.Values(texts))
}

func takeOffers(tree string) {
	for _, row := range must(resume.Startup(open(tree))).Forks {
		must(snapshot.Load(open(tree), snapshot.LoadRequest{Ref: fmt.Sprint(row.ID), Merge: true}))
	}
}

func autoSave(tree string) bool {
	_, saved, err := snapshot.Save(open(tree), snapshot.SaveRequest{Auto: true})
	return must(saved, err)
}

// change adds, finishes or deletes items, and keeps in want those that must be live in the end.
func change(p *project.Project, random *rand.Rand, name string, want map[string]bool) {
	tasks, notes := must(items.Tasks(p)), must(items.Notes(p))
	switch roll := random.IntN(20); {
	case roll < 6 && len(tasks) > 0:
		task := tasks[random.IntN(len(tasks))]
		delete(want, task.Title)
		must(items.ChangeTasks(p, session.Selection{IDs: []int{task.ID}}, func(s *session.State, tasks []format.Task, now format.Time) error {
			if roll < 3 {
				return s.Move(tasks, format.Done, "", now)
			}
			s.DeleteTasks(tasks, 0)
			return nil
		}))
	case roll < 9 && len(notes) > 0:
		note := notes[random.IntN(len(notes))]
		delete(want, note.Content)
		must(items.DeleteNotes(p, []int{note.ID}))
	case roll == 9: // more than a snapshot lists
		must(0, editItems(p, func(s *session.State, now format.Time) error {
			for i := range session.MaxDone + 5 {
				must(s.AddTask(format.Task{Title: fmt.Sprint(name, ".", i), Status: format.Done}, now))
			}
			return nil
		}))
	case roll < 14:
		want[name] = true
		must(0, editItems(p, func(s *session.State, now format.Time) error { return second(s.AddNote(name, "", now)) }))
	default:
		want[name] = true
		must(0, editItems(p, addTask(name)))
	}
}

func TestMachinesAndWorkTreesConverge(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random, want := rand.New(rand.NewPCG(uint64(seed), 0)), map[string]bool{}
			all := make([]*machine, 2+seed%2)
			for i := range all {
				all[i] = newMachine(must(filepath.EvalSymlinks(t.TempDir())), random.IntN(2) == 0, fmt.Sprint(random.IntN(2)))
			}
			sync := func(a, b *machine) {
				must(0, second(travel.Sync(open(a.trees[0]), travel.SyncRequest{Path: b.trees[0]})))
			}
			for step := range 120 {
				i := random.IntN(len(all))
				m := all[i]
				tree, before := m.trees[random.IntN(len(m.trees))], m.live(t, nil)
				switch roll := random.IntN(24); {
				case roll < 9:
					change(open(tree), random, fmt.Sprint("item", step), want)
				case roll < 10:
					e := prompt(long(fmt.Sprint("step ", step)))
					e.Session = fmt.Sprint(i, filepath.Base(tree))
					must(hook.Record(open(tree), e))
				case roll < 13:
					autoSave(tree)
				case roll < 17:
					sync(m, all[(i+1+random.IntN(len(all)-1))%len(all)])
				case roll < 18:
					must(resume.Startup(open(tree)))
				case roll < 22:
					takeOffers(tree)
				case roll < 23 && len(m.trees) == 1 && seed%4 > 1:
					m.checkOut(branches[random.IntN(len(branches))])
				case roll == 22:
					must(0, os.RemoveAll(filepath.Join(m.trees[0], ".bach", "snapshots", "blobs")))
				case roll == 23:
					must(snapshot.Prune(open(tree), store.Retention{}))
					must(project.Query(open(tree), func(st *store.Store) ([]format.Row, error) { return st.EmptyTrash(false) }))
				}
				m.live(t, before)
			}
			for round, quiet := 0, 0; quiet < 2; round++ {
				if quiet++; round == 12 {
					t.Fatal("the machines go on saving")
				}
				for i, m := range all {
					count, before := must(status.Of(open(m.trees[0]))).Snapshots, m.live(t, nil)
					for j, branch := range branches {
						if len(m.trees) == 1 {
							m.checkOut(branch)
						}
						takeOffers(m.trees[j%len(m.trees)])
						autoSave(m.trees[j%len(m.trees)])
					}
					sync(m, all[(i+1)%len(all)])
					if m.live(t, before); must(status.Of(open(m.trees[0]))).Snapshots != count {
						quiet = 0
					}
				}
			}
			for i, m := range all {
				if got := m.live(t, nil); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
					t.Errorf("machine %d has %v, want %v", i, got, slices.Sorted(maps.Keys(want)))
				}
			}
		})
	}
}
