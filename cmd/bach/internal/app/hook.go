package app

import (
	"errors"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// Record applies an event from an agent host and returns the briefing that is
// due, or nil. The event is kept, and a briefing given, even if the error says
// that a snapshot could not be saved or the state could not be locked.
func (p *Project) Record(e session.Event) (*brief.Facts, error) {
	e.At, e.Branch = p.now(), p.Branch()
	if e.Kind == session.Start || e.Kind == session.Prompt {
		e.Head = p.LooseHead()
	}
	p.Fingerprint(e.Files)
	var b *brief.Facts
	var snapshot error
	err := p.update(func(t *tx) error {
		e.At = p.now() // the lock, not the hook's start, orders events
		b, snapshot = t.handle(e)
		return nil
	})
	if err != nil {
		err = errors.Join(err, p.Home.Spool(e, p.opts.Now()))
		if s, _, readErr := p.Home.ReadState(); readErr == nil && e.Kind == session.Start {
			t := p.newTx(s)
			t.replaySpool()
			t.catchUp()
			if due := t.apply(e); due != "" {
				b = t.facts(e.Session, due, brief.Facts{Drift: t.drift()})
			}
		}
	}
	return b, errors.Join(err, snapshot)
}

// handle applies e with all that follows from it. The error is only about a snapshot.
func (t *tx) handle(e session.Event) (_ *brief.Facts, err error) {
	var b brief.Facts
	if e.Kind == session.Start {
		err = t.pickUp(&b)
	}
	if x := t.state.Session(e.Session); e.Kind == session.Prompt {
		b.Newcomer = x != nil && x.Goal == ""
	}
	due := t.apply(e)
	x := t.state.Session(e.Session)
	if e.Kind == session.Compact || e.Kind == session.End {
		t.catchUp()
	}
	switch {
	case e.Kind == session.Compact && t.Unsaved(t.state):
		_, err = t.autoSave(format.OnCompact, x, "")
	case e.Kind == session.End && (t.state.Chosen || t.Unsaved(t.state)):
		_, err = t.autoSave(format.OnShutdown, x, "")
	}
	if due == "" {
		return nil, err
	}
	if e.Kind != session.Start {
		t.catchUp()
		b.Drift = t.drift()
	}
	return t.facts(e.Session, due, b), err
}

// apply records e in the state and the trail, with what is new in the transcript.
func (t *tx) apply(e session.Event) (due session.Occasion) {
	if x := t.state.Session(e.Session); x != nil {
		t.seed(x)
	}
	heard := e.Entries()
	if len(heard) > 0 || len(e.Items) > 0 && !t.Home.HasTrail(e.Session) {
		t.addRecord(e.Session, trail.Record{Heard: heard})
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
	t.absorb(t.state.Session(e.Session), news)
	return due
}

// replaySpool applies the events that are waiting, and returns their files.
func (t *tx) replaySpool() (paths []string) {
	for path, e := range t.Home.Spooled() {
		t.apply(e)
		paths = append(paths, path)
	}
	return paths
}
