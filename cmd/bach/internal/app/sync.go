package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
)

// Sync exchanges snapshots with another project or a bare folder, and returns
// the folder that path stood for. Only a redaction touches either side's live state.
func (p *Project) Sync(path string, dryRun bool) (tally store.Tally, folder string, err error) {
	other, bach, err := p.otherSide(path)
	if err != nil {
		return tally, "", err
	}
	if !dryRun {
		if err := p.prepare(other, bach); err != nil {
			return tally, "", err
		}
	}
	if !dryRun { // which finishes an interrupted delete
		if err := p.WithStore(func(*store.Store) error { return nil }); err != nil {
			return tally, "", err
		}
	}
	if tally, err = store.Sync(p.Folder(), other, p.opts.Options, dryRun); err != nil {
		return tally, "", fmt.Errorf("sync stopped, and can be run again: %w", err)
	}
	if !dryRun {
		err = p.takeIn()
		if there, findErr := Find(filepath.Dir(bach), p.opts); bach != "" && findErr == nil && there.unapplied {
			there.Drain()
		}
	}
	return tally, other.Path(), err
}

// takeIn numbers the snapshots that came, and applies the redactions.
func (p *Project) takeIn() error {
	if _, p.unapplied = p.Folder().Rules(); p.unapplied {
		return p.update(func(*tx) error { return nil })
	}
	return p.WithStore(func(*store.Store) error { return nil })
}

// Behind reports whether a sync leaves work behind, as no snapshot holds it. It
// does not recover a damaged state.
func (p *Project) Behind() bool {
	s, _, err := p.Home.ReadState()
	return err == nil && s.Changed()
}

// otherSide returns the folder that path means, and its .bach if it has one.
func (p *Project) otherSide(typed string) (other store.Folder, bach string, err error) {
	path := p.Abs(typed)
	info, err := os.Stat(path)
	if before, _, colon := strings.Cut(typed, ":"); err != nil && colon && len(before) > 1 && !strings.ContainsAny(before, `/\`) {
		return other, "", fmt.Errorf("%s looks like another machine, and bach has no network code; mount the folder or carry it with rsync (or say ./%s)", typed, typed)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && homeAround(path) == "" {
		path = resolved
	}
	switch bach = homeAround(path); {
	case bach != "":
		other = store.At(bach)
	case err == nil && !info.IsDir():
		return other, "", fmt.Errorf("%s is a file; sync needs a project or a folder", typed)
	case home.Is(filepath.Join(path, home.Name)), worktree.Enclosing(path) == path && !store.Bare(path).Used():
		bach = filepath.Join(path, home.Name)
		other = store.At(bach)
	case home.Present(filepath.Join(path, "snapshots", "objects")) && !home.Present(filepath.Join(path, "objects")):
		other = store.At(path) // a copy of a .bach under another name
	default:
		other = store.Bare(path)
	}
	if path == p.Root || bach == p.Home.Path || sameDir(other.Path(), p.Folder().Path()) {
		return other, "", fmt.Errorf("%s is this project; name another project or a folder", typed)
	}
	return other, bach, nil
}

// homeAround returns the .bach that path leads into, or "".
func homeAround(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == home.Name {
			return path
		}
	}
	return ""
}

func sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// prepare makes both sides if they are not there.
func (p *Project) prepare(other store.Folder, bach string) error {
	if err := p.Home.Create(); err != nil || home.Present(other.Path()) {
		return err
	}
	p.opts.Noticef("making the new folder %s", other.Path())
	if bach != "" {
		return (&home.Home{Path: bach, Disk: p.opts.Disk}).Complete()
	}
	batch := p.opts.Disk.Batch()
	if err := batch.MkdirAll(other.Path()); err != nil {
		return err
	}
	return batch.Commit()
}
