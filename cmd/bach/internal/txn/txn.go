// Package txn gives transactions on a project's live state.
//
// A transaction opens with the state up to date: the logs are replayed, the transcripts followed and
// the sessions assigned to pieces. No other package takes those steps. What [Update] changes is
// durable before it returns; a [View] reads without a lock, as a state's file is only ever replaced whole.
package txn

import (
	"cmp"
	"errors"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/objects"
)

// Options say what a transaction takes in as it opens. The zero Options take in the logs and transcripts alone.
type Options struct {
	// Git, if set, has the answers of a git that has been started already.
	Git *Git
	// Arrive, if set, runs before pieces are decided. It is where a use case brings in work from elsewhere:
	// snapshots, hand-offs, and transcripts that no hook has named.
	Arrive func(*Tx) error
	// Event is a hook's. It is applied after Arrive, which can thus load while nothing is unsaved.
	Event *session.Event
	// Audience, if set, says who is about to be told of the work. It is asked once all is taken in.
	Audience func(*Tx) work.Audience
	// AllLines means that they are told of the other lines too.
	AllLines bool
	// KeepTranscripts first stores what is new in every line's transcripts. Whatever shows or takes task numbers
	// needs it, or they could come to mean other tasks; so does a View of words that a host may delete.
	KeepTranscripts bool
	// Meanwhile, if set, runs while Update waits for the disk, and so not in a dry run. It may read the state, and nothing else of the Tx.
	Meanwhile func()

	blank bool // the state's file could not be read, so there is nothing to replay the logs onto
}

// ToPerson is the Audience of a listing, and ToCaller that of a command which an agent may be running.
func ToPerson(*Tx) work.Audience   { return work.Listener("") }
func ToCaller(t *Tx) work.Audience { return work.Listener(t.Caller()) }

// A Tx is a transaction on one line's live state. It opens the index, and asks git, only when it has to.
type Tx struct {
	Project *project.Project
	State   *session.State
	Trails  *Trails
	Git     *Git
	// Saved means that a snapshot has been made.
	Saved bool

	line     *Line
	others   []*Line
	allLines bool
	index    *store.Store
}

func begin(p *project.Project, opts Options) *Tx {
	l := newLine(p, opts.Git)
	return &Tx{Project: p, State: l.State, Trails: l.Trails, Git: l.git, line: l, allLines: opts.AllLines}
}

// Update calls change under the state's lock and, if it succeeds, writes the state. In a dry run it is View.
func Update(p *project.Project, opts Options, change func(*Tx) error) error {
	if p.DryRun() {
		return View(p, opts, change)
	}
	if opts.KeepTranscripts {
		keepTranscripts(p)
	}
	t := begin(p, opts)
	return t.locked(func() error {
		t.applyNewRules()
		if err := t.readOrRecover(); err != nil {
			return err
		}
		if err := t.catchUp(opts); err != nil {
			return err
		}
		if err := change(t); err != nil {
			return err
		}
		t.line.decide(work.Audience{})
		t.Board().Trim(!t.State.Changed())
		p.Register()
		if p.Folder().AwaitsBackup() {
			t.Store() // opening it fills the backup, which is best effort
		}
		done := func() error { return nil }
		if opts.Meanwhile != nil {
			done = parallel.Go(func() error { opts.Meanwhile(); return nil })
		}
		if err := cmp.Or(t.Commit(), done()); err != nil {
			return err
		}
		t.retireLogs()
		return nil
	})
}

// Refresh stores the state as opening a transaction leaves it.
func Refresh(p *project.Project) error { return Update(p, Options{}, func(*Tx) error { return nil }) }

// View calls look on a copy of the state that is then thrown away. It writes only to recover a damaged one,
// or for [Options.KeepTranscripts].
func View(p *project.Project, opts Options, look func(*Tx) error) error {
	if opts.KeepTranscripts {
		keepTranscripts(p)
	}
	return view(p, opts, true, look)
}

// Peek is View for a caller that leaves a damaged state alone, and gets the error.
func Peek(p *project.Project, opts Options, look func(*Tx) error) error {
	return view(p, opts, false, look)
}

func view(p *project.Project, opts Options, recovers bool, look func(*Tx) error) error {
	t := begin(p, opts)
	defer t.close()
	err := t.line.read()
	if recovers && errors.Is(err, objects.ErrDamaged) {
		err = t.recoverForView(err)
	}
	if err == nil {
		err = t.catchUp(opts)
	}
	if err != nil {
		return err
	}
	return look(t)
}

// Blank is View for a line whose state cannot be read. It has only what opts bring in.
func Blank(p *project.Project, opts Options, look func(*Tx) error) error {
	opts.blank = true
	t := begin(p, opts)
	defer t.close()
	if err := t.catchUp(opts); err != nil {
		return err
	}
	return look(t)
}

// Detached calls look on a state that is not the live one, such as a snapshot's. The logs have no bearing on it.
// Its pieces are decided once, before look.
func Detached(p *project.Project, s *session.State, look func(*Tx) error) error {
	t := begin(p, Options{})
	defer t.close()
	t.State.Overwrite(s)
	t.Trails.detached = true
	t.line.decide(work.Listener(""))
	return look(t)
}

// catchUp takes the steps that bring a state up to date.
func (t *Tx) catchUp(opts Options) error {
	l := t.line
	l.held = opts.Event
	if !opts.blank {
		l.replayAll()
		if err := l.takeLateTrails(); err != nil {
			return err
		}
		l.followAll()
	}
	if opts.Arrive != nil {
		if err := opts.Arrive(t); err != nil {
			return err
		}
	}
	if opts.Event != nil {
		l.applyHeld()
	}
	t.followMoves()
	var audience work.Audience
	if opts.Audience != nil {
		audience = opts.Audience(t)
	}
	l.decide(audience)
	if audience.FinishMerged { // somebody is about to read the state's words
		t.markOldHandOffs()
	}
	return nil
}

// locked calls do with all live files locked.
func (t *Tx) locked(do func() error) error {
	release, err := t.Project.Lock()
	if err != nil {
		return t.Project.ExplainDenial(err)
	}
	defer release()
	defer t.close()
	t.line.writes = true
	return t.Project.ExplainDenial(do())
}

// Store returns the snapshot folder, locked and in step, until the transaction ends.
func (t *Tx) Store() (_ *store.Store, err error) {
	if !t.Project.Home.Exists {
		return nil, store.ErrEmpty
	}
	if t.index == nil {
		t.index, err = store.Open(t.Project.Folder(), t.Project.Options.Options)
	}
	return t.index, err
}

// close releases the index.
func (t *Tx) close() {
	t.line.flush() // if it matters that this succeeds, Commit has seen to it
	if t.index != nil {
		t.index.Close()
		t.index = nil
	}
}

// Await makes Commit wait for something that is being written meanwhile.
func (t *Tx) Await(written func() error) { t.line.flushes = append(t.line.flushes, written) }

// Commit makes the logs and then the states durable, as Update does at its end. The counters go
// first, or a crash could give a number away twice.
func (t *Tx) Commit() error {
	if err := t.raiseCounters(); err != nil {
		return err
	}
	err := t.line.write()
	for _, other := range t.others {
		if err == nil && other.Changed {
			err = other.write()
		}
	}
	return err
}
