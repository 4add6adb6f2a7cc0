package store

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/format/durable"
	"bach/index"
)

var seeds = flag.Uint64("seeds", 12, "how many random histories to try")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func unflushed() Options {
	return Options{Disk: disk.New(disk.Options{Base: durable.Disk{}.Unflushed()})}
}

func (m machine) folder() Folder { return At(unflushed().Disk, m.home) }

// A machine is a real folder, and a model of it. In the model each snapshot has
// a name of its own and a generation, which every delete and undelete advances:
// it is alive in the even ones. A copy passes on the later generation.
type machine struct {
	home       string
	generation map[string]int
	ids        map[string]format.ID // as first seen
}

func (m *machine) with(use func(*Store)) {
	s := must(Open(m.folder(), unflushed()))
	defer s.Close()
	use(s)
}

func (m *machine) learn(other *machine) {
	for name, g := range other.generation {
		m.generation[name] = max(m.generation[name], g)
	}
}

// copyOver is cp -r: it overwrites files in place, the index among them.
func (m *machine) copyOver(other *machine) {
	from := m.folder().Path()
	filepath.WalkDir(from, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			to := filepath.Join(other.folder().Path(), must(filepath.Rel(from, path)))
			os.MkdirAll(filepath.Dir(to), 0o700)
			must(0, os.WriteFile(to, must(os.ReadFile(path)), 0o600))
		}
		return nil
	})
	other.learn(m)
}

func (m *machine) sync(other *machine) {
	must(Sync(m.folder(), other.folder(), unflushed(), SyncMode{}))
	m.learn(other)
	other.learn(m)
}

func (m *machine) verify(t *testing.T) {
	t.Helper()
	m.with(func(s *Store) {
		var got, want []string
		for _, row := range must(s.Find(index.Query{})) {
			got = append(got, row.Name)
			if !s.Has(row.Hash) {
				t.Fatalf("%s is missing", row.Name)
			}
			got := s.Inline(must(s.Read(row))).Snapshot.Summary
			if want := bulkOf(row.Name); !reflect.DeepEqual(got.Sessions, want.Sessions) || !reflect.DeepEqual(got.Changes, want.Changes) ||
				!reflect.DeepEqual(got.Work, want.Work) {
				t.Fatalf("%s is not whole", row.Name)
			}
			for name, id := range m.ids {
				if (id == row.ID) != (name == row.Name) {
					t.Fatalf("%s has the ID %d, after %s had %d", row.Name, row.ID, name, id)
				}
			}
			m.ids[row.Name] = row.ID
		}
		for name, g := range m.generation {
			if g%2 == 0 {
				want = append(want, name)
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) || s.Count() != len(want) {
			t.Fatalf("the folder has %v, want %v", got, want)
		}
	})
}

func (m *machine) act(random *rand.Rand, name string) {
	m.with(func(s *Store) {
		rows, trash := must(s.Find(index.Query{})), must(s.Trash())
		switch roll := random.IntN(5); {
		case roll == 4:
			must(s.EmptyTrash(false))
		case roll == 0 && len(rows) > 0:
			row := rows[random.IntN(len(rows))]
			must(0, s.Delete([]format.Row{row}, false))
			m.generation[row.Name]++
		case roll == 1 && len(trash) > 0:
			row := trash[random.IntN(len(trash))]
			_, _, err := s.Undelete(row.Name)
			must(0, err)
			m.generation[row.Name]++
		default:
			h := format.Header{Type: format.Manual, Name: name, CreatedAt: format.Time(1 + random.IntN(50))}
			if len(rows) > 0 {
				h.Parent = rows[0].Hash
			}
			must(s.Save(&format.Snapshot{Header: h, Summary: bulkOf(name)}))
			m.generation[name] = 0
		}
	})
}

// undeletedTwice is a seed in which a snapshot arrives deleted for the second time. It is always tried.
const undeletedTwice = 857

func TestThreeFoldersConverge(t *testing.T) {
	for seed := range max(*seeds, undeletedTwice+1) {
		if seed >= *seeds && seed != undeletedTwice {
			continue
		}
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			var all [3]*machine
			for i := range all {
				all[i] = &machine{t.TempDir(), map[string]int{}, map[string]format.ID{}}
			}
			for step := range 60 {
				i := random.IntN(3)
				m, other := all[i], all[(i+1+random.IntN(2))%3]
				switch random.IntN(7) {
				case 6:
					m.sync(other)
					m.harm(t, random)
					m.sync(other)
					m.verify(t)
				case 0:
					m.copyOver(other)
				case 1:
					m.sync(other)
				default:
					m.act(random, fmt.Sprint("step ", step))
				}
				if random.IntN(2) == 0 { // or the next copy finds the folder unmended
					all[random.IntN(3)].verify(t)
				}
			}
			all[0].sync(all[1])
			all[1].sync(all[2])
			all[0].sync(all[1])
			for _, m := range all {
				if m.verify(t); !maps.Equal(m.generation, all[0].generation) {
					t.Error("the folders differ")
				}
			}
		})
	}
}

// bulkOf returns a trail and a patch that snapshots with names of the same length partly share.
func bulkOf(name string) format.Summary {
	x := format.Session{ID: fmt.Sprint(len(name))}
	for turn := range 2 + int(name[len(name)-1]%8) {
		x.Trail = append(x.Trail, format.Entry{Kind: format.PromptEntry, Text: strings.Repeat(fmt.Sprint(turn), 2000)})
	}
	patch := format.Change{Path: "a", Mode: "100644", Patch: "diff " + name[len(name)-1:]}
	finished := format.Piece{ID: "finished", DoneAt: 1, Said: []format.Words{
		{SessionID: "short"}, {SessionID: "long", Entry: x.Trail[0]}, {SessionID: "long", Entry: x.Trail[len(x.Trail)-1]},
	}}
	return format.Summary{
		Sessions: []format.Session{x}, Work: []format.Piece{finished}, Changes: &format.Changes{Files: []format.Change{patch}},
	}
}

// harm tears or removes a blob that a snapshot needs, which must then be listed as incomplete.
func (m *machine) harm(t *testing.T, random *rand.Rand) {
	m.with(func(s *Store) {
		rows := must(s.Find(index.Query{Limit: 1}))
		if len(rows) == 0 {
			return
		}
		n := needsOf(s.Folder)
		n.add(must(s.Bytes(rows[0].Hash)))
		blobs := slices.SortedFunc(maps.Keys(n.lack), format.Hash.Compare)
		path := s.blobs.File(blobs[random.IntN(len(blobs))])
		must(0, os.Remove(path))
		if random.IntN(2) == 0 {
			must(0, os.WriteFile(path, []byte("torn"), 0o600))
		}
		if !s.Incomplete(rows)[rows[0].Hash] || must(s.Read(rows[0])).Row.Name != rows[0].Name {
			t.Fatalf("%s is not listed as incomplete", rows[0].Name)
		}
	})
}
