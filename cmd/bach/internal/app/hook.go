package app

import (
	"errors"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Record applies an event from an agent host and returns the briefing that is
// due, or nil. The event is kept, and a briefing given, even if the error says
// that a snapshot could not be saved or the state could not be locked.
func (p *Project) Record(e session.Event) (*brief.Facts, error) {
	e.At, e.Branch = p.now(), p.Branch()
	p.Fingerprint(e.Files)
	var (
		b        brief.Facts
		due      session.Occasion
		snapshot error
	)
	err := p.update(func(t *tx) error {
		e.At = p.now() // the lock, not the hook's start, orders events
		if e.Kind == session.Start {
			snapshot = t.pickUp(&b)
		}
		due, b.State = t.state.Apply(e), t.state
		x := t.state.Session(e.Session)
		switch {
		case e.Kind == session.Compact && p.Unsaved(t.state):
			_, snapshot = t.autoSave(format.OnCompact, x, "")
		case e.Kind == session.End && (t.state.Chosen || p.Unsaved(t.state)):
			_, snapshot = t.autoSave(format.OnShutdown, x, "")
		}
		return nil
	})
	if err != nil {
		err = errors.Join(err, p.Home.Spool(e, p.opts.Now()))
		if s, _, readErr := p.Home.ReadState(); readErr == nil && e.Kind == session.Start {
			p.Home.ReplaySpool(s)
			due, b.State = s.Apply(e), s
		}
	}
	if err = errors.Join(err, snapshot); due == "" {
		return nil, err
	}
	if b.Now == 0 || snapshot != nil { // pickUp did not run, or not to its end
		b = p.describe(b.State, e.Session, due)
	}
	b.Viewer, b.Occasion = e.Session, due
	return &b, err
}
