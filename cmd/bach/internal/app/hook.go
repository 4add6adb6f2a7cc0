package app

import (
	"errors"
	"fmt"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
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
	// An edit calls for nothing at once, and comes by the dozen. Keeping it for the next
	// event is a fraction of the work of writing the state.
	if e.Kind == session.Edit && len(e.Also) == 0 && p.Home.HasRoomToWait() && p.Home.Spool(e, true) == nil {
		return nil, nil
	}
	p.drainOthers(func(waiting session.Event) bool { return waiting.Session == e.Session }) // it has moved between work trees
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
