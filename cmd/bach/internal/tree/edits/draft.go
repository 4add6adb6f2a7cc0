package edits

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A Draft is a project's uncommitted edits, listed but not yet read by git.
type Draft struct {
	tree    worktree.Tree
	status  repo.Status
	paths   []string
	sizes   map[string]int64
	leftOut []format.LeftOut
}

// List looks at the files that git's status has as changed.
func List(t worktree.Tree, status repo.Status) (*Draft, error) {
	if t.GitRoot == "" {
		return nil, errors.New("uncommitted edits need a git repository")
	}
	if status.Git == nil {
		return nil, fmt.Errorf("the uncommitted edits are not known: %w", status.Err)
	}
	d := &Draft{tree: t, status: status, sizes: map[string]int64{}}
	leaveOut := func(reason string, names ...string) {
		for _, name := range names {
			d.leftOut = append(d.leftOut, format.LeftOut{Path: FromTop(t, name), Reason: reason})
		}
	}
	leaveOut("it is a repository of its own", status.Nested...)
	leaveOut("it is a host's settings file", status.Spared...)
	leaveOut("its name is not UTF-8", status.NonUTF8...)
	for _, f := range status.Dirty {
		switch name := FromTop(t, f.Path); {
		case status.InNested(f.Path): // its repository is named
		case !Allowed(name):
			leaveOut("it has a name that git reserves", f.Path)
		case status.Ignores(f.Path):
			leaveOut("git ignores it now", f.Path)
		case secret.InName(name) && !f.Missing:
			leaveOut("its name says that it holds credentials", f.Path)
		default:
			d.paths, d.sizes[name] = append(d.paths, name), f.Size
		}
	}
	slices.Sort(d.paths)
	return d, nil
}

// Empty reports whether there is no edit to carry.
func (d *Draft) Empty() bool { return len(d.paths) == 0 }

// ID is the same for the same edits on the same commit.
func (d *Draft) ID() string {
	sum := sha256.New()
	fmt.Fprintln(sum, d.status.Git.Head)
	w, err := Open(d.tree, 0)
	if err != nil {
		return "unknown"
	}
	defer w.Close()
	room := int64(format.MaxObject)
	for _, name := range d.paths {
		f, err := w.Read(name, room)
		if info, _ := w.Stat(name); err != nil && info != nil { // its size and time will do
			fmt.Fprintf(sum, "%q %d %d\n", name, info.Size(), info.ModTime().UnixNano())
			continue
		}
		fmt.Fprintf(sum, "%q %t %t %t\n", name, f == nil, f.isLink(), f.executable())
		data := cmp.Or(f, new(File)).Data
		sum.Write(data)
		room -= int64(len(data))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
