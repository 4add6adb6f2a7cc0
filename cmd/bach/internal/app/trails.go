package app

import (
	"errors"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// A draft is a session's trail as a tx sees it.
type draft struct {
	added   []trail.Record // not yet stored
	entries []format.Entry // of all records, once they have been asked for
}

func (t *tx) draft(id string) *draft {
	if t.drafts[id] == nil {
		t.drafts[id] = new(draft)
	}
	return t.drafts[id]
}

func (t *tx) addRecord(id string, r trail.Record) {
	d := t.draft(id)
	if d.entries = nil; r.Base != nil {
		d.added = nil
	}
	d.added = append(d.added, r)
}

// seed starts the trail of a session from its record, if that is all there is: the
// session came in a snapshot, or the first release recorded it.
func (t *tx) seed(x *session.Session) {
	if len(x.Trail) > 0 || !t.state.Idle(*x) && len(t.draft(x.ID).added) == 0 && !t.Home.HasTrail(x.ID) {
		base := trail.Of(session.Recorded(*x))
		t.addRecord(x.ID, trail.Record{Base: &base, Cursor: &trail.Cursor{Tasks: session.Mirrored}})
		x.Trail = nil
	}
}

// adopt makes next the state, and takes the trails out of the records that it
// loaded. Of two copies of one, that which has gone further gains the other's turns.
func (t *tx) adopt(next *session.State) {
	t.state = next
	for i := range next.Sessions {
		x := &next.Sessions[i]
		theirs, joined := slices.Concat(x.Trail, x.Older), false
		switch x.Older = nil; {
		case len(theirs) == 0:
		case !t.Home.HasTrail(x.ID):
			t.seed(x)
		case len(x.Trail) > 0 && lastAt(t.trail(*x)) < lastAt(theirs):
			base := trail.Of(theirs)
			joined = base.Join(t.trail(*x))
			t.addRecord(x.ID, trail.Record{Base: &base, Cursor: &trail.Cursor{Tasks: session.Mirrored}})
		default:
			all := trail.Fold(t.records(x.ID))
			if joined = all.Base.Join(theirs); joined {
				t.addRecord(x.ID, all)
			}
		}
		if x.Trail = nil; joined {
			x.Summarise(t.trail(*x))
			next.Recorded = true
		}
	}
}

// records returns what is stored of a session's trail, and what is about to be.
func (t *tx) records(id string) []trail.Record {
	added := t.draft(id).added
	if len(added) > 0 && added[0].Base != nil {
		return added
	}
	return append(t.Home.Trail(id), added...)
}

func lastAt(entries []format.Entry) (at format.Time) {
	for _, e := range entries {
		at = max(at, e.At)
	}
	return at
}

// trail is the session.Trails of a tx.
func (t *tx) trail(x session.Session) []format.Entry {
	d := t.draft(x.ID)
	if d.entries == nil {
		records := t.records(x.ID)
		if d.entries = trail.Tell(records); len(d.entries) == 0 && len(records) == 0 {
			d.entries = session.Recorded(x)
		}
	}
	return d.entries
}

// storeTrails does not flush for an edit alone, which the state has too.
func (t *tx) storeTrails() error {
	for id, d := range t.drafts {
		if len(d.added) == 0 {
			continue
		}
		flush := slices.ContainsFunc(d.added, func(r trail.Record) bool {
			return r.Cursor != nil || slices.ContainsFunc(r.Heard, func(it trail.Item) bool { return it.Kind != format.EditEntry })
		})
		if err := t.Home.AddToTrail(id, d.added, flush); err != nil {
			return fmt.Errorf("write trail: %w", err)
		}
		d.added = nil
	}
	return nil
}

// Trail returns the record of the session whose ID starts with prefix, with its
// trail. Without a prefix it is the session that the briefing leads with.
func (p *Project) Trail(prefix string) (record format.Session, err error) {
	err = p.caughtUp(func(t *tx) error {
		if prefix == "" {
			lead := t.state.Story(p.named(t.state), p.Branch(), t.trail).Lead()
			if lead == nil {
				return errors.New("no session has recorded anything yet; see bach help hooks install")
			}
			prefix = lead.ID
		}
		id, line, err := t.findSession(prefix)
		if err != nil {
			return err
		}
		x := session.Session{Session: format.Session{ID: id}}
		if known := line.state.Session(id); known != nil {
			x = *known
		}
		x.Summarise(t.trail(x))
		record = x.Session
		record.Trail = t.trail(x)
		return nil
	})
	return record, err
}
