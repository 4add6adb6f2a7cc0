package project

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
	"bach/objects"
)

// A tx is one turn at the live state. It opens the index only when asked to.
type tx struct {
	*Project
	state    *session.State
	stored   []byte // state.json as it is on disk
	opened   *store.Store
	prepared chan draft
}

// update calls change under the state lock and, if it succeeds, writes the state.
func (p *Project) update(change func(*tx) error) error {
	if err := p.Create(); err != nil {
		return err
	}
	release, err := filelock.Acquire(filepath.Join(p.Home, "state.lock"), p.opts.Patience())
	if err != nil {
		return err
	}
	defer release()
	t := &tx{Project: p}
	defer t.close()
	t.state, t.stored, err = p.readState()
	if errors.Is(err, objects.ErrDamaged) {
		err = t.recoverState(err)
	}
	if err == nil && t.stored == nil {
		err = makeHome(p.opts.Disk, p.Home) // a folder that was copied in has no .gitignore yet
	}
	if err != nil {
		return err
	}
	spooled := p.replaySpool(t.state)
	if err := change(t); err != nil {
		return err
	}
	if err := t.commit(); err != nil {
		return err
	}
	for _, path := range spooled {
		p.opts.Disk.Remove(path)
	}
	return nil
}

// rehearse calls change on a copy of the state that is then thrown away.
func (p *Project) rehearse(change func(*tx) error) error {
	s, err := p.State()
	if err != nil {
		return err
	}
	t := &tx{Project: p, state: s}
	defer t.close()
	return change(t)
}

// attempt is update, or rehearse for a dry run.
func (p *Project) attempt(dryRun bool, change func(*tx) error) error {
	if dryRun {
		return p.rehearse(change)
	}
	return p.update(change)
}

// Edit changes the tasks or the memory. With dryRun nothing is kept.
func (p *Project) Edit(dryRun bool, edit func(s *session.State, now format.Time) error) error {
	if !p.Exists && !dryRun { // an edit that fails leaves no .bach behind
		if err := edit(session.New(), p.now()); err != nil {
			return err
		}
	}
	return p.attempt(dryRun, func(t *tx) error {
		t.act()
		return edit(t.state, p.now())
	})
}

// A draft is a state.json that is flushed but not yet in place.
type draft struct {
	batch *durable.Batch
	file  *durable.Staged // nil if there is nothing to change
	data  []byte
	err   error
}

func (t *tx) draft(s *session.State) draft {
	d := draft{batch: t.opts.Disk.Batch()}
	if d.data, d.err = format.Marshal(s); d.err == nil && !bytes.Equal(d.data, t.stored) {
		d.file, d.err = d.batch.Stage(t.statePath(), d.data)
	}
	return d
}

// prepare starts to write final, which the next commit puts in place of t.state.
func (t *tx) prepare(final *session.State) {
	t.prepared = make(chan draft, 1)
	go func() { t.prepared <- t.draft(final) }()
}

func (t *tx) commit() error {
	var d draft
	if t.prepared != nil {
		d, t.prepared = <-t.prepared, nil
	} else {
		d = t.draft(t.state)
	}
	if d.err == nil && d.file != nil {
		if d.err = d.file.Place(); d.err == nil {
			d.err = d.batch.Commit()
		}
	}
	if d.err != nil {
		return fmt.Errorf("write state: %w", d.err)
	}
	t.stored = d.data
	return nil
}

func (t *tx) store() (_ *store.Store, err error) {
	if !t.Exists {
		return nil, store.ErrEmpty
	}
	if t.opened == nil {
		t.opened, err = store.Open(t.Home, t.opts.Options)
	}
	return t.opened, err
}

func (t *tx) close() {
	if t.prepared != nil {
		(<-t.prepared).file.Discard()
	}
	if t.opened != nil {
		t.opened.Close()
	}
}

// Unsaved reports whether s holds anything that no snapshot here would bring back.
func (p *Project) Unsaved(s *session.State) bool {
	return s.Changed() || !s.Parent.IsZero() && !p.Folder().Whole(s.Parent)
}
