package app

import (
	"bytes"
	"errors"
	"fmt"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/objects"
)

// A tx is one turn at the live state. It opens the index only when asked to.
type tx struct {
	*Project
	state  *session.State
	stored []byte // state.json as it is on disk
	opened *store.Store

	drafts   map[string]*draft      // by session
	followed map[string]bool        // the sessions whose transcripts have been read
	status   func() worktree.Status // once git has been asked
}

func (p *Project) newTx(s *session.State) *tx {
	return &tx{Project: p, state: s, drafts: map[string]*draft{}, followed: map[string]bool{}}
}

// askGit starts git status. It is the slowest part of a save or a briefing, and
// can run while the index is checked and transcripts are read.
func (t *tx) askGit() {
	if t.status == nil {
		t.status = t.Tree.Status(t.opts.GitLimit)
	}
}

func (t *tx) gitStatus() worktree.Status {
	t.askGit()
	return t.status()
}

// update calls change under the state lock and, if it succeeds, writes the state.
func (p *Project) update(change func(*tx) error) error {
	if err := p.Home.Create(); err != nil {
		return err
	}
	release, err := p.Home.Lock(p.opts.Patience())
	if err != nil {
		return err
	}
	defer release()
	t := p.newTx(nil)
	defer t.close()
	t.state, t.stored, err = p.Home.ReadState()
	if errors.Is(err, objects.ErrDamaged) {
		err = t.recoverState(err)
	}
	if err == nil && t.stored == nil {
		err = p.Home.Complete() // a folder that was copied in has no .gitignore yet
	}
	if err != nil {
		return err
	}
	spooled := t.replaySpool()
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
	t := p.newTx(nil)
	defer t.close()
	if err := t.peek(); err != nil {
		return err
	}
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
	if !p.Home.Exists && !dryRun { // an edit that fails leaves no .bach behind
		if err := edit(session.New(), p.now()); err != nil {
			return err
		}
	}
	return p.attempt(dryRun, func(t *tx) error {
		t.act()
		return edit(t.state, p.now())
	})
}

func (t *tx) store() (_ *store.Store, err error) {
	if !t.Home.Exists {
		return nil, store.ErrEmpty
	}
	if t.opened == nil {
		t.opened, err = store.Open(t.Home.Path, t.opts.Options)
	}
	return t.opened, err
}

func (t *tx) close() {
	if t.opened != nil {
		t.opened.Close()
	}
}

// Unsaved reports whether s holds anything that no snapshot here would bring back.
func (p *Project) Unsaved(s *session.State) bool {
	return s.Changed() || !s.Parent.IsZero() && !p.Folder().Whole(s.Parent)
}

// commit makes the trails and then the state durable, unless the file already says the same.
func (t *tx) commit() error {
	if err := t.storeTrails(); err != nil {
		return err
	}
	data, err := format.Marshal(t.state)
	if err == nil && !bytes.Equal(data, t.stored) {
		err = t.opts.Disk.WriteFile(t.Home.StatePath(), data)
	}
	if err != nil {
		return fmt.Errorf("write state: %w", err)
	}
	t.stored = data
	return nil
}
