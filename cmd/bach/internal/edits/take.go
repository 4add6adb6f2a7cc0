package edits

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/redact"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A Draft is a work tree's uncommitted edits, listed but not yet turned into patches.
type Draft struct {
	tree    worktree.Tree
	changes format.Changes
	secret  map[string]bool  // the files that add one
	weight  map[string]int64 // the bytes that each file takes, as far as that is known
}

// List looks at the files that git's status has as changed.
func List(t worktree.Tree, status worktree.Status) (*Draft, error) {
	if t.GitRoot == "" {
		return nil, errors.New("uncommitted edits need a git repository")
	}
	if status.Git == nil {
		return nil, errors.New("git status gave no answer in time, so the uncommitted edits are not known")
	}
	root, err := os.OpenRoot(t.GitRoot)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	d := &Draft{tree: t, changes: format.Changes{Base: status.Git.Head}, weight: map[string]int64{}}
	prefix, _ := filepath.Rel(t.GitRoot, t.Root)
	full := func(name string) string { return path.Join(filepath.ToSlash(prefix), name) }
	for _, name := range status.Nested {
		d.leaveOut(full(name), "it is a repository of its own")
	}
	for _, name := range status.Spared {
		d.leaveOut(full(name), "it is a host's settings file")
	}
	for _, name := range status.Unspelled {
		d.leaveOut(full(name), "its name is not UTF-8")
	}
	room := int64(2 * format.MaxObject) // for hashing, which the smallest get first
	for _, f := range slices.SortedStableFunc(slices.Values(status.Dirty), func(a, b format.File) int { return cmp.Compare(a.Size, b.Size) }) {
		if slices.ContainsFunc(status.Nested, func(dir string) bool { return strings.HasPrefix(f.Path+"/", dir+"/") }) {
			continue
		}
		c, size, err := format.Change{Path: full(f.Path), Mode: plainMode, Blob: fmt.Sprint(f.Size, f.ModifiedAt)}, f.Size, error(nil)
		room -= f.Size
		if room > 0 {
			c, size, err = look(root, c.Path, status.Git.Head)
		}
		if err != nil || !allowed(c.Path) {
			d.leaveOut(c.Path, "it cannot be read, or has a name that git reserves")
			continue
		}
		// A large file that git has already may have a small patch.
		d.changes.Files = append(d.changes.Files, c)
		if status.Untracked[f.Path] || size > format.MaxObject || room <= 0 {
			d.weight[c.Path] = size
		}
	}
	slices.SortFunc(d.changes.Files, func(a, b format.Change) int { return strings.Compare(a.Path, b.Path) })
	return d, nil
}

func (d *Draft) leaveOut(name, reason string) {
	d.changes.LeftOut = append(d.changes.LeftOut, format.LeftOut{Path: name, Reason: reason})
}

// Files returns the changed files, without patches.
func (d *Draft) Files() []format.Change { return d.changes.Files }

// ID is the same for the same edits on the same commit.
func (d *Draft) ID() string {
	return format.Sum(fmt.Appendf(nil, "%q %q", d.changes.Base, d.changes.Files)).String()[:16]
}

// Terms say what may be carried.
type Terms struct {
	Room  int64
	Trim  bool // leave out the largest files rather than fail
	Rules redact.Rules
	Limit time.Duration // for each call of git
	// Last is what this work tree took before. A file that is still the same keeps its patch.
	Last *format.Changes
}

// Take makes the patches.
func (d *Draft) Take(terms Terms) (*format.Changes, error) {
	taken := &Draft{d.tree, d.changes, map[string]bool{}, maps.Clone(d.weight)}
	taken.changes.Files, taken.changes.LeftOut = slices.Clone(d.changes.Files), slices.Clone(d.changes.LeftOut)
	if err := taken.leaveOutFiltered(terms.Limit); err != nil {
		return nil, err
	}
	if err := taken.fit(terms); err != nil {
		return nil, err
	}
	if err := taken.diff(terms); err != nil {
		return nil, err
	}
	taken.changes.Files = slices.DeleteFunc(taken.changes.Files, func(c format.Change) bool {
		switch {
		case terms.Rules.InChange(c):
			taken.leaveOut(c.Path, redact.Reason)
		case taken.secret[c.Path]:
			taken.leaveOut(c.Path, "it seems to hold a secret")
		default:
			return false
		}
		return true
	})
	return &taken.changes, taken.fit(terms)
}

func (d *Draft) fit(terms Terms) error {
	var total int64
	for _, c := range d.changes.Files {
		total += d.weight[c.Path]
	}
	largest := slices.SortedStableFunc(slices.Values(d.changes.Files), func(a, b format.Change) int { return cmp.Compare(d.weight[b.Path], d.weight[a.Path]) })
	if total > terms.Room && !terms.Trim {
		var names []string
		for _, c := range largest[:min(len(largest), 5)] {
			names = append(names, fmt.Sprintf("%s (%.1f MiB)", c.Path, float64(d.weight[c.Path])/(1<<20)))
		}
		return fmt.Errorf("the uncommitted edits are over the limit of %d MiB; commit or ignore the largest: %s", terms.Room>>20, strings.Join(names, ", "))
	}
	out := map[string]bool{}
	for ; total > terms.Room; largest = largest[1:] {
		total, out[largest[0].Path] = total-d.weight[largest[0].Path], true
		d.leaveOut(largest[0].Path, "it is too large")
	}
	d.changes.Files = slices.DeleteFunc(d.changes.Files, func(c format.Change) bool { return out[c.Path] })
	return nil
}

// Absent returns the paths of the carried files that the work tree does not have as they are.
func Absent(t worktree.Tree, changes *format.Changes) (paths []string) {
	root, err := os.OpenRoot(t.GitRoot)
	if err == nil {
		defer root.Close()
	}
	for _, c := range changes.Files {
		var now format.Change
		if err == nil && allowed(c.Path) {
			now, _, _ = look(root, c.Path, c.Blob)
		}
		if err != nil || !same(now, c) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// leaveOutFiltered keeps back the files that git would pass through a filter, which
// may be what encrypts them. LFS only stores them elsewhere.
func (d *Draft) leaveOutFiltered(limit time.Duration) error {
	var names strings.Builder
	for _, c := range d.changes.Files {
		if !c.Deleted() {
			names.WriteString(c.Path + "\x00")
		}
	}
	if names.Len() == 0 {
		return nil
	}
	top := d.tree
	top.Root = top.GitRoot
	out, err := top.Git(worktree.Run{Limit: limit, Stdin: names.String()}, "check-attr", "-z", "--stdin", "filter")
	filtered := map[string]bool{}
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) { // a path, the attribute, its value
		if len(answer) == 3 && !slices.Contains([]string{"unspecified", "unset", "lfs"}, answer[2]) {
			filtered[answer[0]] = true
			d.leaveOut(answer[0], "git passes it through the filter "+answer[2]+", which may encrypt it")
		}
	}
	d.changes.Files = slices.DeleteFunc(d.changes.Files, func(c format.Change) bool { return filtered[c.Path] })
	return err
}
