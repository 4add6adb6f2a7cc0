package project

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/logs"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// Records returns what makes up a session's trail, and the order of the last that is logged.
func (t *Tx) Records(id string) (records []trail.Record, last int64) {
	if !t.detached && !t.Home.Rules.Silences(id) {
		records, last = t.Logs().Trail(logs.NameOf(id))
	}
	return append(records, t.unlogged[id]...), last
}

func (t *Tx) fold(id string) trail.Record {
	records, last := t.Records(id)
	all := trail.Fold(records)
	all.Base.Through = last
	return all
}

// Cursor returns how far a session's transcript has been read.
func (t *Tx) Cursor(id string) trail.Cursor {
	for _, r := range slices.Backward(t.unlogged[id]) {
		if r.Cursor != nil {
			return *r.Cursor
		}
	}
	return t.Logs().Cursor(logs.NameOf(id))
}

// Trail returns all that is here of a session's trail.
func (t *Tx) Trail(x session.Session) []format.Entry {
	logged := t.logged(x.ID)
	switch {
	case len(logged) == 0:
		return t.Told(x)
	case x.TrailBefore.IsZero():
		return logged
	}
	joined := trail.Of(logged)
	joined.Join(t.Told(x))
	return joined.Entries()
}

func (t *Tx) logged(id string) []format.Entry {
	if t.trails[id] == nil {
		records, _ := t.Records(id)
		t.trails[id] = trail.Tell(records)
	}
	return t.trails[id]
}

// Told is the [session.Trails] of the sessions in a snapshot.
func (p *Project) Told(x session.Session) []format.Entry {
	x.Session = p.Folder().Trail(x.Session)
	return session.Recorded(x)
}

// PastSessions returns those that have a log here, and are in no line's state.
func (t *Tx) PastSessions() (past []session.Session) {
	live := map[session.Log]bool{}
	for _, line := range t.Lines() {
		for _, x := range line.State.Sessions {
			live[logs.NameOf(x.ID)] = true
		}
	}
	for _, name := range t.Logs().All() {
		if !live[name] {
			past = append(past, session.Session{Session: t.Logs().Session(name)})
		}
	}
	slices.SortStableFunc(past, func(a, b session.Session) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return past
}

// forget drops what has been worked out of a session's log.
func (t *Tx) forget(id string) {
	delete(t.trails, id)
	delete(t.ends, id)
}

// LoggedTrails returns every session that has a log, with its trail.
func (p *Project) LoggedTrails() (all []format.Session) {
	for _, name := range p.Logs().All() {
		x := p.Logs().Session(name)
		records, _ := p.Logs().Trail(name)
		x.Trail = trail.Tell(records)
		all = append(all, x)
	}
	return all
}
