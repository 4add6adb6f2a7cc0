package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A SyncRequest says where to sync, and what to do besides.
type SyncRequest struct {
	Path              string // as typed; empty for the remembered folder
	Save, WithChanges bool
	Auto              bool // from now on, hooks do it
	Force, DryRun     bool
}

// Synced is the outcome of a sync.
type Synced struct {
	store.Tally
	Saved *format.Row `json:"saved,omitzero"`

	Folder string `json:"-"` // that the path stood for
	Behind Behind `json:"-"`
}

// Behind is what a sync could not take along.
type Behind struct {
	Unsaved  bool
	Unhooked bool     // no hook records the sessions here
	Files    []string // uncommitted
	LeftOut  []format.LeftOut
	Unpushed []format.Commit
}

// ErrNoFolder reports that there is nothing to sync with.
var ErrNoFolder = errors.New("no folder is remembered yet; say bach sync PATH")

// Sync exchanges snapshots with another project or a bare folder. Only a redaction
// touches the other side's live state.
func (p *Project) Sync(req SyncRequest) (s Synced, err error) {
	settings := p.syncSettings()
	if req.Path = cmp.Or(req.Path, settings.Auto, settings.Path); req.Path == "" {
		return s, ErrNoFolder
	}
	other, bach, err := p.otherSide(req.Path)
	if err != nil {
		return s, err
	}
	path, backup := p.Abs(req.Path), sameDir(other.Path(), p.opts.Backup)
	if !req.Force && slices.Contains(settings.Known, path) && !home.Present(filepath.Dir(path)) {
		return s, fmt.Errorf("%s is gone, and so is the folder around it; is its drive mounted? --force makes it anew", path)
	}
	news, err := p.recognise(other, bach)
	if err != nil && !req.Force && !backup {
		return s, err
	}
	save, first := (req.Save || req.WithChanges || req.Auto) && !req.DryRun, store.Tally{}
	if state, err := p.State(); save && err == nil && state.Blank() && other.Used() {
		// A first save here must go on from the work that is there, not fork from it.
		if first, err = p.receiveFirst(other, bach, !req.Auto); err != nil {
			return s, fmt.Errorf("sync stopped, and can be run again: %w", err)
		}
		_, none := p.Get("")
		save = !req.Auto || errors.Is(none, store.ErrEmpty)
	}
	if save {
		if row, saved, err := p.Save(SaveRequest{Auto: true, WithChanges: req.WithChanges || !req.Auto && p.autoCarrying() != noEdits}); err != nil {
			return s, err
		} else if saved {
			s.Saved = row
		}
	}
	if !req.DryRun {
		if err := p.prepare(other, bach); err != nil {
			return s, err
		}
	}
	if s.Tally, err = p.exchange(other, bach, store.SyncMode{DryRun: req.DryRun}); err != nil {
		return s, fmt.Errorf("sync stopped, and can be run again: %w", err)
	}
	s.Sent, s.Received, s.Deleted = s.Sent+first.Sent, s.Received+first.Received, s.Deleted+first.Deleted
	if s.Folder = other.Path(); backup {
		return s, nil
	}
	s.Behind = p.behind()
	if s.Behind.Unhooked = (req.Save || req.WithChanges || req.Auto) && p.unhooked(); req.DryRun {
		return s, nil
	}
	news.leaveIn(other, bach, p.opts.Disk)
	settings.remember(path, req)
	if err := p.saveSyncSettings(settings); err != nil {
		p.opts.Warnf("the folder could not be remembered: %v", err)
	}
	p.noteSync(path, nil)
	return s, nil
}

func (p *Project) receiveFirst(other store.Folder, bach string, pickUp bool) (tally store.Tally, err error) {
	if err = p.Home.Create(); err == nil {
		tally, err = p.exchange(other, bach, store.SyncMode{})
	}
	if err != nil || !pickUp {
		return tally, err
	}
	return tally, p.update(func(t *tx) error { return t.pickUp(new(brief.Facts)) })
}

func (p *Project) exchange(other store.Folder, bach string, mode store.SyncMode) (store.Tally, error) {
	if mode.DryRun {
		return store.Sync(p.Folder(), other, p.opts.Options, mode)
	}
	if err := p.settleIn(); err != nil { // which finishes an interrupted delete
		return store.Tally{}, err
	}
	tally, err := store.Sync(p.Folder(), other, p.opts.Options, mode)
	if err != nil {
		return tally, err
	}
	if there, err := Find(filepath.Dir(bach), p.opts); bach != "" && err == nil && there.unapplied {
		there.Drain()
	}
	return tally, p.settleIn()
}

// behind does not recover a damaged state.
func (p *Project) behind() (b Behind) {
	t := p.newTx(nil)
	unpushed := p.Unpushed(p.opts.GitLimit)
	if t.readState() == nil {
		t.previewSpool()
		t.catchUp()
		b.Unsaved = t.state.Changed()
		if p.GitRoot != "" && t.editsUnsaved(mostEdits) {
			for _, f := range t.gitStatus().Dirty {
				b.Files = append(b.Files, f.Path)
			}
		} else {
			b.LeftOut = t.state.EditsLeftOut
		}
	}
	b.Unpushed = unpushed()
	return b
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

// settleIn numbers the snapshots that came, and applies the redactions.
func (p *Project) settleIn() error {
	if _, p.unapplied = p.Folder().Rules(); p.unapplied {
		return p.update(func(*tx) error { return nil })
	}
	return p.withStore(func(*store.Store) error { return nil })
}
