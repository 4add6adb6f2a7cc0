package edits

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A Plan is what has to be written for a work tree to have a snapshot's edits.
type Plan struct {
	root  string
	steps []step
	// Replaces means that edits which an earlier snapshot carried are overwritten.
	Replaces bool
	// Reverted are the files that go back to what is committed.
	Reverted []string
}

// A step writes one file, or removes it.
type step struct {
	format.Change
	content []byte
}

// Paths returns the files that the plan changes.
func (p *Plan) Paths() (paths []string) {
	for _, s := range p.steps {
		paths = append(paths, s.Path)
	}
	slices.Sort(paths)
	return paths
}

// Removed returns the files that the plan deletes.
func (p *Plan) Removed() (paths []string) {
	for _, s := range p.steps {
		if s.Deleted() {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// History is what is known of the edits that came before those to be applied.
type History struct {
	// Carried reports whether a file is as an earlier snapshot carried it, and so is no local edit.
	Carried func(format.Change) bool
	// Had reports whether this work tree has been given the file like that before. If it
	// has changed here since, it has changed only here.
	Had func(format.Change) bool
	// Continuous means that the edits are of this branch and of a commit that it has, so
	// that an earlier edit which they lack has been taken back.
	Continuous bool
}

// Stale returns the files of a draft that are earlier edits which changes no longer has.
func (d *Draft) Stale(changes *format.Changes, h History) (stale []format.Change) {
	named := map[string]bool{}
	for _, c := range changes.Files {
		named[c.Path] = true
	}
	for _, f := range changes.LeftOut {
		named[f.Path] = true
	}
	for _, c := range d.changes.Files {
		if h.Continuous && !changes.Partial && !named[c.Path] && h.Carried(c) {
			stale = append(stale, c)
		}
	}
	return stale
}

// Plan returns how to get from the edits of the draft to changes, which are not trusted.
func (d *Draft) Plan(changes *format.Changes, h History, limit time.Duration) (*Plan, error) {
	if err := d.vet(changes, limit); err != nil {
		return nil, err
	}
	s, err := newScratch(d.tree, d.changes.Base, limit)
	if err != nil {
		return nil, err
	}
	defer s.close()
	p := &planner{scratch: s, Plan: Plan{root: d.tree.GitRoot}}
	if p.files, err = os.OpenRoot(p.root); err != nil {
		return nil, err
	}
	defer p.files.Close()
	if p.committed, err = p.list(p.head); err != nil {
		return nil, err
	}
	wanted, err := p.patch(changes)
	if err != nil {
		return nil, err
	}
	for _, c := range d.Stale(changes, h) {
		p.Reverted = append(p.Reverted, c.Path)
		wanted = append(wanted, cmp.Or(p.committed[c.Path], format.Change{Path: c.Path}))
	}
	if err := p.choose(wanted, h); err != nil {
		return nil, err
	}
	p.checkRoom()
	if len(p.conflicts) > 0 {
		slices.Sort(p.conflicts)
		advice := "commit, stash or move the local changes"
		if changes.Base != d.changes.Base && changes.Base != "" {
			advice += fmt.Sprintf(", or check out %.8s", changes.Base)
		}
		return nil, fmt.Errorf("nothing was changed, as these files differ here: %s; %s, and try again",
			strings.Join(slices.Compact(p.conflicts), ", "), advice)
	}
	return &p.Plan, p.fetch()
}

// ErrNoBase reports that the commit which edits were made on is missing.
var ErrNoBase = errors.New("this repository lacks")

func (d *Draft) vet(changes *format.Changes, limit time.Duration) error {
	seen := map[string]bool{}
	for _, c := range changes.Files {
		own := slices.ContainsFunc(d.tree.NotWork, func(file string) bool {
			rel, _ := worktree.Below(d.tree.Root, filepath.Join(d.tree.GitRoot, c.Path))
			return strings.EqualFold(rel, file)
		})
		if !allowed(c.Path) || own || seen[c.Path] {
			return fmt.Errorf("nothing was changed, as the snapshot names %q, where bach does not write", c.Path)
		}
		seen[c.Path] = true
	}
	if base := changes.Base; base != "" && base != d.changes.Base && (!worktree.IsHash(base) || len(d.tree.Lacks([]format.Commit{{Hash: base}}, limit)) > 0) {
		return fmt.Errorf("the edits were made on commit %.64s, which %w", base, ErrNoBase)
	}
	return nil
}
