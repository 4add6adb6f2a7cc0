package app

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/format/filelock"
)

// Stamp says when and where an event happened, and gives it an ID.
func (p *Project) Stamp(e *session.Event) {
	e.ID, e.At, e.Branch = home.EventID(p.opts.Now()), p.now(), p.Branch()
	if e.Kind == session.Start || e.Kind == session.Prompt {
		e.Head = p.LooseHead()
	}
	p.Fingerprint(e.Files)
}

// Record applies an event from an agent host and returns the briefing that is
// due, or nil. The event is kept, and a briefing given, even if the error says
// that a snapshot could not be saved or the state could not be locked.
func (p *Project) Record(e session.Event) (facts *brief.Facts, snapshot error) {
	if e.ID == "" {
		p.Stamp(&e)
	}
	auto := p.AutoSync()
	if e.Back = auto && e.Kind == session.Prompt && p.paused(); e.Back || auto && e.Kind == session.Start {
		const wait = 600 * time.Millisecond
		e.Unsynced = !p.exchangeSoon(wait)
		p.Home.Exists = home.Is(p.Home.Path)
	}
	t := p.newTx(nil)
	defer func() {
		if auto && t.saved {
			p.exchangeSoon(0)
		}
	}()
	if e.Kind == session.Start || e.Kind == session.Compact || auto && e.Kind == session.Reply {
		t.askGit() // before the lock, which other work trees are waiting for
	}
	err := t.run(func(t *tx) error {
		e.At = p.now() // the lock, not the hook's start, orders events
		t.state.NoteApplied(e.ID, t.spooled)
		b, due, err := t.handle(e)
		if snapshot = err; due != "" {
			facts = t.tell(e, due, b)
		}
		return nil
	})
	if err == nil {
		return facts, snapshot
	}
	if facts == nil {
		facts = p.tellUnlocked(e, t.status)
	}
	if lost := p.Home.Spool(e, true); lost != nil {
		err = errors.Join(err, fmt.Errorf("its %s event is lost: %w", e.Kind, lost))
	}
	return facts, errors.Join(err, snapshot)
}

// paused reports whether nothing has happened here for a while.
func (p *Project) paused() bool {
	s, _ := p.Home.Glance()
	return len(s.Sessions) > 0 && p.now().Sub(s.Sessions[0].UpdatedAt) > 5*time.Minute
}

// tellUnlocked returns the briefing that is due at an event that could not be applied.
func (p *Project) tellUnlocked(e session.Event, status func() worktree.Status) *brief.Facts {
	t := p.newTx(nil)
	t.status = status
	var b brief.Facts
	if err := t.readState(); err != nil {
		t.state, b.Notices = session.New(p.Home.Line), []string{"The saved state could not be read: " + err.Error()}
	}
	if t.previewSpool(); t.state.Echoed(e) {
		return nil
	}
	if e.Kind == session.Start {
		t.pickUpUnlocked(&b)
	}
	if due := t.apply(e); due != "" {
		return t.tell(e, due, b)
	}
	return nil
}

// handle applies e with all that follows from it, and returns the start of the
// briefing that is due, if one is. The error is only about snapshots.
func (t *tx) handle(e session.Event) (b brief.Facts, due session.Occasion, err error) {
	if t.state.Echoed(e) {
		return b, "", nil
	}
	x := t.state.Session(e.Session)
	b.Newcomer = e.Kind == session.Prompt && x != nil && x.Goal == ""
	late := e.Kind == session.Prompt && x != nil && (x.PickUp || e.Back)
	if e.Kind == session.Start || late {
		err = t.pickUp(&b)
	}
	due = t.apply(e)
	if x = t.state.Session(e.Session); e.Kind == session.Start || late {
		x.PickUp = busy(err) || e.Unsynced
	}
	if late && !e.Briefed && (b.Loaded != nil || len(b.Forks) > 0) {
		due, b.Newcomer = cmp.Or(due, session.Fresh), b.Newcomer || b.Loaded != nil && len(b.Loaded.About) > 0
	}
	switch e.Kind {
	case session.Compact:
		err = t.saveFor(e, format.OnCompact)
	case session.End:
		err = t.saveFor(e, format.OnShutdown)
	case session.Reply, session.Halt:
		if t.AutoSync() {
			err = t.saveFor(e, format.OnCreate)
		}
	}
	t.finishLater(err)
	return b, due, err
}

// finishLater leaves to a child what a hook had no time for.
func (t *tx) finishLater(err error) {
	if errors.Is(err, store.ErrNoTime) && t.opts.Detach != nil {
		t.opts.Detach(0, "-C", t.Root, "snapshot", "list")
	}
}

// busy reports that the index could not be had in time.
func busy(err error) bool { return errors.Is(err, filelock.ErrBusy) || errors.Is(err, store.ErrNoTime) }

// saveFor takes the snapshot that e calls for, or leaves it to the next command.
func (t *tx) saveFor(e session.Event, trigger format.Trigger) error {
	t.catchUp()
	x := t.state.Session(e.Session)
	if x == nil || !t.Unsaved(t.state) && (trigger != format.OnShutdown || !t.state.Chosen) && !t.editsUnsaved(t.autoCarrying()) {
		return nil
	}
	_, err := t.autoSave(trigger, x, "")
	if busy(err) {
		owed := session.Event{ID: home.EventID(t.opts.Now()), Kind: session.Save, At: e.At, Host: e.Host, Session: e.Session, Text: string(trigger)}
		err = errors.Join(err, t.Home.Spool(owed, true))
	}
	return err
}

// tell completes the briefing for the session of e.
func (t *tx) tell(e session.Event, due session.Occasion, b brief.Facts) *brief.Facts {
	if t.catchUp(); b.Files == nil { // nothing was picked up just now
		b.Drift = t.drift()
		if e.Kind == session.Prompt {
			t.addNews(&b)
		}
	}
	facts := t.facts(e.Session, due, b)
	t.state.SetAside = ""
	return facts
}

// apply records e in the state and the trail, with what is new in the transcript.
func (t *tx) apply(e session.Event) (due session.Occasion) {
	if t.Home.Rules.Silences(e.Session) {
		e.Silence()
	}
	known := t.state.Session(e.Session)
	if known != nil {
		t.seed(known)
	}
	moved := known == nil && t.Home.HasTrail(e.Session) // from another work tree, or out of the latest
	heard := e.Entries()
	if len(heard) > 0 || len(e.Items) > 0 && !t.Home.HasTrail(e.Session) {
		t.addRecord(e.Session, trail.Record{Event: e.ID, Heard: heard})
	}
	var news *session.Reading
	if e.Kind.Follows() {
		if x := t.state.Session(e.Session); x != nil && e.Transcript == "" {
			e.Transcript = x.Transcript
		}
		if news, t.followed[e.Session] = t.read(e.Session, e.Host, e.Transcript), true; news != nil && news.Tokens > 0 {
			e.Tokens = &news.Tokens
		}
	}
	due = t.state.Apply(e)
	x := t.state.Session(e.Session)
	if t.absorb(x, news); moved {
		x.Summarise(t.trail(*x))
	}
	return due
}
