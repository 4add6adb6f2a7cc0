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

// Trail is the [session.Trails] of a turn.
func (t *Tx) Trail(x session.Session) []format.Entry {
	if t.trails[x.ID] == nil {
		records, _ := t.Records(x.ID)
		t.trails[x.ID] = trail.Tell(records)
	}
	if len(t.trails[x.ID]) == 0 {
		return session.Recorded(x)
	}
	return t.trails[x.ID]
}

// Adopt makes next the state, and takes in the trails of the snapshot that it has loaded.
func (t *Tx) Adopt(next *session.State, snap *format.Snapshot) error {
	t.State = next
	for _, theirs := range snap.Summary.Sessions {
		if x := next.Session(theirs.ID); x != nil {
			x.Trail = nil
			if err := t.takeTrail(x.ID, session.Recorded(session.Session{Session: theirs})); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeTrail joins two copies of a trail: that which has gone further gains the other's turns.
func (t *Tx) takeTrail(id string, theirs []format.Entry) error {
	all := t.fold(id)
	ours, joined := trail.Tell([]trail.Record{all}), false
	switch {
	case len(theirs) == 0:
		return nil
	case len(ours) == 0 || trail.LastAt(ours) < trail.LastAt(theirs):
		base := trail.Of(theirs)
		joined, base.Through = base.Join(ours), all.Base.Through
		all = trail.Record{Base: &base, Cursor: &trail.Cursor{Tasks: session.Mirrored}}
	default:
		joined = all.Base.Join(theirs)
		if !joined {
			return nil
		}
	}
	if err := t.Record(session.Event{Session: id, Record: all}); err != nil {
		return err
	}
	if x := t.State.Session(id); x != nil && len(ours) > 0 {
		x.Summarise(t.Trail(*x))
	}
	t.State.Recorded = t.State.Recorded || joined
	return nil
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
