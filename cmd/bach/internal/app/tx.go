package app

import (
	"errors"

	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/objects"
)

// A tx is one turn at a line's live state. It opens the index only when asked to.
type tx struct {
	*Project
	state *session.State

	// What it found on disk.
	stored  []byte
	counted home.Counters
	spooled []session.Event
	usurped bool // the state is that of an earlier work tree of this name

	// What it gets only when it is first needed.
	opened *store.Store
	others []*tx // the other lines
	status func() worktree.Status
	listed func() (*edits.Draft, error)

	// What it has done.
	drafts   map[string]*draft // by session
	followed map[string]bool   // the sessions whose transcripts have been read
	saved    bool              // it has made a snapshot
	altered  bool              // it is one of another's others, and is to be written too

	// endsWithSave lets the state be flushed while the snapshot is. It takes its place
	// only after written has reported that the snapshot is durable.
	endsWithSave bool
	written      func() error
}

func (p *Project) newTx(s *session.State) *tx {
	return &tx{Project: p, state: s, drafts: map[string]*draft{}, followed: map[string]bool{}, written: func() error { return nil }}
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
func (p *Project) update(change func(*tx) error) error { return p.newTx(nil).run(change) }

func (t *tx) run(change func(*tx) error) (err error) {
	defer func() { err = t.explainDenial(err) }()
	if err := t.Home.Create(); err != nil {
		return err
	}
	release, err := t.Home.Lock(t.opts.Patience())
	if err != nil {
		return err
	}
	defer release()
	defer t.close()
	t.applyNewRules()
	if err = t.readState(); errors.Is(err, objects.ErrDamaged) {
		err = t.recoverState(err)
	}
	if err == nil && t.stored == nil {
		err = t.Home.Complete() // a folder that was copied in has no .gitignore yet
	}
	if err == nil {
		err = t.drainSpool()
	}
	if err == nil {
		err = change(t)
	}
	if err != nil {
		return err
	}
	t.register()
	if err = t.commit(); err == nil {
		for _, e := range t.spooled {
			t.Home.Unspool(e.ID)
		}
	}
	return err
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
	t.written()
	if t.opened != nil {
		t.opened.Close()
		t.opened = nil
	}
}

// Unsaved reports whether s holds anything that no snapshot here would bring back.
func (p *Project) Unsaved(s *session.State) bool {
	return s.Changed() || !s.Parent.IsZero() && !p.Folder().Whole(s.Parent)
}

// commit makes the trails and then the states durable. The counters go first, or a
// crash could give a number away twice.
func (t *tx) commit() error {
	if err := t.storeTrails(); err != nil {
		return err
	}
	if err := t.raiseCounters(); err != nil {
		return err
	}
	err := t.writeState()
	for _, other := range t.others {
		if err == nil && other.altered {
			err = other.writeState()
		}
	}
	return err
}

func (t *tx) writeState() (err error) {
	if t.usurped {
		if err := t.Home.Retire(); err != nil {
			return err
		}
		t.usurped = false
	}
	t.stored, err = t.Home.WriteState(t.state, t.stored, t.written)
	return err
}
