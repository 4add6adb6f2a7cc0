package edits

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Outgoing are the uncommitted files of a project that may travel, as far as their names tell.
type Outgoing struct {
	tree    worktree.Tree
	status  repo.Status
	paths   []string
	sizes   map[string]int64
	leftOut []format.LeftOut
	ahead   func() (*format.Changes, error) // see TakeAhead
}

// List looks at the files that git's status has as changed.
func List(t worktree.Tree, status repo.Status) (*Outgoing, error) {
	if t.GitRoot == "" {
		return nil, errors.New("uncommitted edits need a git repository")
	}
	if status.Git == nil {
		return nil, fmt.Errorf("the uncommitted edits are not known: %w", status.Err)
	}
	d := &Outgoing{tree: t, status: status, sizes: map[string]int64{}}
	leaveOut := func(reason string, names ...string) {
		for _, name := range names {
			d.leftOut = append(d.leftOut, format.LeftOut{Path: strings.ToValidUTF8(FromTop(t, name), "\uFFFD"),
				Reason: reason})
		}
	}
	leaveOut("it is a repository of its own", status.Nested...)
	leaveOut("it is an agent's settings file", status.Spared...)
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
func (d *Outgoing) Empty() bool { return len(d.paths) == 0 }

// Paths returns the files, from the work tree's root.
func (d *Outgoing) Paths() []string { return d.paths }

// Head returns the commit that they differ from.
func (d *Outgoing) Head() string { return d.status.Git.Head }
