// Package travel carries work between machines: it syncs, picks up what has arrived, and applies
// the edits that came with it.
package travel

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A SyncRequest says where to sync, and what to do besides.
type SyncRequest struct {
	Path              string // as typed; empty for the remembered folder
	Remote            string // a git remote's name or address, in its place
	Save, WithChanges bool
	Auto              bool // from now on, hooks do it
	Force             bool
}

// Synced is the outcome of a sync.
type Synced struct {
	store.Tally
	FromBackup bool        `json:"-"`
	Saved      *format.Row `json:"saved,omitzero"`

	WouldSave bool       `json:"-"` // in a dry run
	Folder    string     `json:"-"` // that the path stood for
	Behind    LeftBehind `json:"-"`
}

// LeftBehind is what a sync could not take along.
type LeftBehind struct {
	Unsaved    bool
	Elsewhere  []string // the other work trees that have unsaved work
	Unhooked   bool     // no hook records the sessions here
	Files      []string // uncommitted
	SentBefore bool     // an earlier state of them has been saved
	LeftOut    []format.LeftOut
	Unpushed   []format.Commit
}

// ErrNoFolder reports that there is nothing to sync with.
var ErrNoFolder = errors.New("no folder is remembered yet; say bach sync PATH, or bach sync --remote origin")

// Sync exchanges snapshots with another project or a bare folder. Only a redaction
// touches the other side's live state.
func Sync(p *project.Project, req SyncRequest) (s Synced, err error) {
	settings := p.SyncSettings()
	if req.Remote != "" {
		req.Path = remotePrefix + req.Remote
	}
	req.Path = cmp.Or(req.Path, settings.Auto, settings.Path)
	if req.Path == "" {
		return s, ErrNoFolder
	}
	c, err := openPeer(p, req.Path, false)
	if err != nil {
		return s, err
	}
	defer c.close(p)
	other, bach, path, backup := c.Folder, c.bach, c.name, sameDir(c.Path(), p.Options.Backup)
	if c.remote == nil && !req.Force && slices.Contains(settings.Known, path) && !project.Exists(filepath.Dir(path)) {
		return s, fmt.Errorf("%s is gone, and so is the folder around it; "+
			"is its drive mounted? --force makes it anew", path)
	}
	newIdentity, err := checkIdentity(p, c)
	if err != nil && !req.Force && !backup {
		return s, err
	}
	sends := !p.DryRun() && !backup
	if sends && p.Home.Exists && other.IsUsed() {
		noteCopy(p, path)
	}
	save, first := req.Save || req.WithChanges || req.Auto, store.Tally{}
	if save && !p.DryRun() && other.IsUsed() && isBlank(p) {
		// A first save here must descend from the other side's work, not fork from it.
		if first, err = receiveFirst(p, other, bach, !req.Auto); err != nil {
			return s, fmt.Errorf("sync stopped, and can be run again: %w", err)
		}
		_, none := p.Get("")
		save = !req.Auto || errors.Is(none, store.ErrEmpty)
	}
	withChanges := save && (req.WithChanges || !req.Auto && files.AutoCarrying(p) != files.None)
	if save && p.DryRun() {
		if s.WouldSave = wouldSave(p, withChanges); s.WouldSave {
			first.Sent++
		}
	} else if save {
		if row, saved, err := snapshot.Save(p, snapshot.SaveRequest{Auto: true, WithChanges: withChanges}); err != nil {
			return s, err
		} else if saved {
			s.Saved = row
		}
	}
	if !p.DryRun() {
		if err := prepare(p, other, bach); err != nil {
			return s, err
		}
	}
	if sends {
		noteCopy(p, path)
	} else if !p.DryRun() {
		if err := p.SaveSpares(); err != nil {
			return s, err
		}
	}
	if s.Tally, err = c.exchange(p, store.SyncMode{DryRun: p.DryRun()}); err != nil {
		return s, fmt.Errorf("sync stopped, and can be run again: %w", err)
	}
	s.AddCounts(first)
	s.Folder = c.displayName()
	if s.FromBackup = backup; backup {
		return s, nil
	}
	s.Behind = leftBehind(p)
	s.Behind.Unhooked = (req.Save || req.WithChanges || req.Auto) && setup.Unhooked(p)
	if p.DryRun() {
		s.Behind.Unsaved = s.Behind.Unsaved && !save
		if withChanges {
			s.Behind.Files, s.Behind.Unpushed = nil, nil
		}
		return s, nil
	}
	newIdentity.writeTo(other, bach)
	if err := remember(p, path, req); err != nil {
		p.Options.Warnf("the folder could not be remembered: %v", err)
	}
	err = c.send(p, req.Force) // the settings stand even so, and the next exchange tries again
	p.NoteSync(path, err)
	if c.remote != nil { // it may have lost some that the mirror still had
		s.Sent = max(s.Sent, c.remote.Pushed)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", c.displayName(), err)
	}
	return s, nil
}

// exchange reads a remote afresh if its mirror has no good copy of something, as the two may share damaged files.
// Hooks leave that to a typed sync, since it may take long.
func (c peer) exchange(p *project.Project, mode store.SyncMode) (store.Tally, error) {
	first, err := exchangeWith(p, c.Folder, c.bach, mode)
	if err != nil || c.remote == nil || mode.DryRun || len(first.Unreadable)+first.DamagedBlobs == 0 {
		return first, err
	}
	if err := c.remote.Refetch(); err != nil {
		return first, err
	}
	again, err := exchangeWith(p, c.Folder, c.bach, mode)
	again.AddCounts(first)
	return again, err
}

func isBlank(p *project.Project) (blank bool) {
	txn.View(p, txn.Options{}, func(t *txn.Tx) error { // the save that follows reports a failure
		blank = t.State.Blank()
		return nil
	})
	return blank
}

func wouldSave(p *project.Project, withChanges bool) (due bool) {
	cause := snapshot.SaveCause{Trigger: format.OnCreate}
	if withChanges {
		cause.Edits = files.All
	}
	txn.View(p, txn.Options{}, func(t *txn.Tx) error { // a state that cannot be read is not saved
		due = cause.Due(t)
		return nil
	})
	return due
}

func receiveFirst(p *project.Project, other store.Folder, bach string, pickUp bool) (tally store.Tally, err error) {
	if err = p.Home.Create(); err == nil {
		tally, err = exchangeWith(p, other, bach, store.SyncMode{})
	}
	if err != nil || !pickUp {
		return tally, err
	}
	return tally, txn.Update(p, txn.Options{Arrive: new(Arrivals).PickUp}, func(*txn.Tx) error { return nil })
}

func exchangeWith(p *project.Project, other store.Folder, bach string, mode store.SyncMode) (store.Tally, error) {
	if !sameDir(other.Path(), p.Options.Backup) {
		mode.Unadopted = p.Unadopted()
	}
	if mode.DryRun {
		return store.Sync(p.Folder(), other, p.Options.Options, mode)
	}
	if err := indexReceived(p); err != nil { // this finishes an interrupted delete
		return store.Tally{}, err
	}
	tally, err := store.Sync(p.Folder(), other, p.Options.Options, mode)
	if err != nil {
		return tally, err
	}
	if there, err := project.Find(filepath.Dir(bach), p.Options); bach != "" && err == nil {
		txn.ApplyArrivedRules(there)
	}
	quiet := *p // the tally says what has come
	if _, pending := p.Folder().Rules(); !pending {
		quiet.Options.Notice = nil
	}
	return tally, indexReceived(&quiet)
}

// leftBehind returns what a sync could not take along. It does not recover a damaged state.
func leftBehind(p *project.Project) (b LeftBehind) {
	unpushed, carried := p.Unpushed(p.Options.GitLimit), false
	txn.Peek(p, txn.Options{}, func(t *txn.Tx) error {
		b.Unsaved = t.State.Changed()
		for _, other := range t.OtherLines() {
			if other.Project.Root != "" && other.State.Changed() {
				b.Elsewhere = append(b.Elsewhere, other.Project.Root)
			}
		}
		if p.GitRoot != "" && files.Unsaved(t, files.Most) {
			b.SentBefore = t.State.EditsID != ""
			for _, f := range t.Git.Status().Dirty {
				b.Files = append(b.Files, f.Path)
			}
		} else if t.State.EditsID != "" { // all went along that could
			b.LeftOut, carried = t.State.EditsLeftOut, true
		}
		return nil
	})
	if commits := unpushed(); !carried {
		b.Unpushed = commits
	}
	return b
}

// prepare makes both sides if they are not there.
func prepare(p *project.Project, other store.Folder, bach string) error {
	if err := p.Home.Create(); err != nil {
		return err
	}
	if !project.Exists(other.Path()) {
		p.Options.Noticef("making the new folder %s", other.Path())
	}
	if there, err := project.Find(filepath.Dir(bach), p.Options); bach != "" && err == nil && there.Home.Path == bach {
		return there.Home.Create()
	}
	if bach != "" && !project.Exists(other.Path()) {
		return project.MakeHome(p.Disk(), bach)
	}
	batch := p.Disk().Batch()
	return cmp.Or(batch.MkdirAll(other.Path()), batch.Commit())
}

// indexReceived numbers the snapshots that came, and applies the redactions.
func indexReceived(p *project.Project) error {
	if _, pending := p.Folder().Rules(); pending {
		return txn.Refresh(p)
	}
	return p.WithStore(func(*store.Store) error { return nil })
}
