package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
	"bach/cmd/bach/internal/upgrade"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/objects"
)

// A Tx is one turn at a line's live state, with all of the logs replayed into it. It
// opens the index, and asks git, only when it has to.
type Tx struct {
	*Project
	State *session.State

	// Usurped means that the stored state is that of an earlier work tree of this name.
	Usurped bool
	// Altered asks for another line's state to be written too.
	Altered bool
	// Saved means that a snapshot has been made.
	Saved bool
	// Followed are the sessions whose transcripts have been read.
	Followed map[string]bool

	locked   bool   // else nothing is written
	detached bool   // the state is not the line's, and the logs do not bear on it
	stored   []byte // the state's file
	counted  Counters
	held     *session.Event

	opened *store.Store
	others []*Tx
	world  *world
	status func() worktree.Status
	edits  func() (*edits.Draft, error)

	unlogged map[string][]trail.Record // by session, if nothing is written
	trails   map[string][]format.Entry
	ends     map[string]*end
	flushes  []func() error // what has to be durable before the state is
}

// Begin returns a turn that has not read the state yet.
func (p *Project) Begin() *Tx {
	return &Tx{
		Project: p, Followed: map[string]bool{}, unlogged: map[string][]trail.Record{},
		trails: map[string][]format.Entry{}, ends: map[string]*end{},
	}
}

// Detached returns a turn at a state that is not the live one.
func (p *Project) Detached(s *session.State) *Tx {
	t := p.Begin()
	t.State, t.detached = s, true
	return t
}

// Update calls change under the state's lock and, if it succeeds, writes the state.
func (p *Project) Update(change func(*Tx) error) error { return p.Begin().Run(change) }

// Look calls use on a copy of the state that is then thrown away.
func (p *Project) Look(use func(*Tx) error) error {
	t := p.Begin()
	defer t.Close()
	err := t.Peek()
	if errors.Is(err, objects.ErrDamaged) {
		err = t.peekDamaged(err)
	}
	if err != nil {
		return err
	}
	return use(t)
}

// Attempt is Update, or Look for a dry run.
func (p *Project) Attempt(dryRun bool, change func(*Tx) error) error {
	if dryRun {
		return p.Look(change)
	}
	return p.Update(change)
}

// LiveState returns the live state. It writes only to recover from a damaged one.
func (p *Project) LiveState() (s *session.State, err error) {
	err = p.Look(func(t *Tx) error {
		s = t.State
		return nil
	})
	return s, err
}

// Peek reads the state without its lock.
func (t *Tx) Peek() error {
	if err := t.readState(); err != nil {
		return err
	}
	t.Replay()
	for _, e := range upgrade.Waiting(t.Logs(), t.Home.Line, t.stored) {
		t.Record(e) // in memory, which cannot fail
	}
	return nil
}

// Run is Update for a turn that has been begun.
func (t *Tx) Run(change func(*Tx) error) (err error) {
	defer func() { err = t.explainDenial(err) }()
	release, err := t.Lock()
	if err != nil {
		return err
	}
	defer release()
	t.applyNewRules()
	err = t.readState()
	if errors.Is(err, objects.ErrDamaged) {
		err = t.recoverState(err)
	}
	if err == nil && t.stored == nil {
		err = t.Home.Complete() // a folder that was copied in has no .gitignore yet
	}
	if err != nil {
		return err
	}
	if t.Home.Dir().File(disk.GitAttributes).Exists() { // git may have brought the state itself
		t.State.NoteForeign(t.MayBeOthers())
	}
	t.Replay()
	if err := t.takeLateTrails(); err != nil {
		return err
	}
	if err := change(t); err != nil {
		return err
	}
	t.Board().Decide()
	t.Board().Trim(!t.State.Changed())
	t.Register()
	t.noteSharing()
	if err := t.Commit(); err != nil {
		return err
	}
	t.retireLogs()
	return nil
}

func (p *Project) stateLock() disk.File { return p.Home.Dir().File(disk.Lock, "state") }

// Lock takes the turn at all live files, making and upgrading them if need be.
func (t *Tx) Lock() (release func(), err error) {
	if err := t.Home.Create(); err != nil {
		return nil, err
	}
	t.setSparesAside()
	unlock, err := t.stateLock().Lock(t.Options.Patience())
	if err != nil {
		return nil, err
	}
	if err := upgrade.Run(t.Logs(), t.Home.Line, t.Options.Now); err != nil {
		unlock()
		return nil, fmt.Errorf("upgrade %s: %w", t.Home.Path, err)
	}
	t.locked = true
	return func() {
		t.Close()
		t.locked = false
		unlock()
	}, nil
}

// Store returns the snapshot folder, locked and in step, until Close.
func (t *Tx) Store() (_ *store.Store, err error) {
	if !t.Home.Exists {
		return nil, store.ErrEmpty
	}
	if t.opened == nil {
		t.opened, err = store.Open(t.Home.Path, t.Options.Options)
	}
	return t.opened, err
}

// Opened returns the snapshot folder if it is open already, or else nil.
func (t *Tx) Opened() *store.Store { return t.opened }

// Close releases the index.
func (t *Tx) Close() {
	t.flush() // if it matters that this succeeds, Commit has seen to it
	if t.opened != nil {
		t.opened.Close()
		t.opened = nil
	}
}

// Await makes Commit wait for something that is being written meanwhile.
func (t *Tx) Await(written func() error) { t.flushes = append(t.flushes, written) }

func (t *Tx) flush() (err error) {
	for _, flush := range t.flushes {
		err = cmp.Or(err, flush())
	}
	t.flushes = nil
	return err
}

// Commit makes the logs and then the states durable. The counters go first, or a
// crash could give a number away twice.
func (t *Tx) Commit() error {
	if err := t.raiseCounters(); err != nil {
		return err
	}
	err := t.writeState()
	for _, other := range t.others {
		if err == nil && other.Altered {
			err = other.writeState()
		}
	}
	return err
}

func (t *Tx) writeState() (err error) {
	if t.Usurped {
		if err := t.Home.Retire(); err != nil {
			return err
		}
		t.Usurped = false
	}
	before := t.stored
	t.stored, err = t.Home.WriteState(t.State, t.stored, t.flush)
	if err == nil && !bytes.Equal(before, t.stored) {
		t.spare()
	}
	return err
}

// Unsaved reports whether the state holds anything that no snapshot here would bring back.
func (t *Tx) Unsaved() bool {
	return t.State.Changed() || !t.State.Parent.IsZero() && !t.Folder().Whole(t.State.Parent)
}

// ParentRow returns the row of the snapshot that the state came from, or nil.
func (t *Tx) ParentRow() (*format.Row, error) {
	st, err := t.Store()
	if err != nil {
		return nil, err
	}
	return st.Row(t.State.Parent)
}
