package project

import (
	"slices"

	"bach/cmd/bach/internal/logs"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// An end is as much of a trail as a save or a briefing has to read.
type end struct {
	trail.Shortcut    // zero if it is all of the trail
	folded            trail.Record
	entries, abridged []format.Entry
}

// end takes a shortcut only while a snapshot keeps its parts from being removed.
func (t *Tx) end(id string) *end {
	if t.ends[id] != nil {
		return t.ends[id]
	}
	var records []trail.Record
	var last int64
	if len(t.unlogged[id]) == 0 && !t.detached && !t.Home.Rules.Silences(id) {
		records, last = t.Logs().End(logs.NameOf(id), func(s trail.Shortcut) bool {
			return s.Rules == len(t.Home.Rules) && t.Folder().HasBlob(s.Before) && t.Folder().Has(t.State.Parent)
		})
	} else {
		records, last = t.Records(id)
	}
	e := &end{folded: trail.Fold(records)}
	if len(records) > 0 && records[0].Shortcut != nil {
		e.Shortcut = *records[0].Shortcut
	}
	e.folded.Base.Through, e.Rules = last, len(t.Home.Rules)
	e.entries = trail.Tell([]trail.Record{e.folded})
	t.ends[id] = e
	return e
}

// Abridged is the [session.Trails] of briefings and saves.
func (t *Tx) Abridged(x session.Session) []format.Entry {
	e := t.end(x.ID)
	if len(e.entries) == 0 || !x.TrailBefore.IsZero() {
		return trail.Abridge(t.Trail(x))
	}
	if e.abridged == nil {
		e.abridged = trail.Abridge(slices.Concat(e.Outline, e.entries))
	}
	return e.abridged
}

// Snapshot returns the state under the given header, with its trails as far as they are not stored yet.
func (t *Tx) Snapshot(h format.Header) *format.Snapshot {
	snap := t.State.Snapshot(h, t.Abridged)
	for i := range snap.Summary.Sessions {
		record := &snap.Summary.Sessions[i]
		if len(record.Trail) > 0 {
			record.TrailBefore, record.Trail = t.unstored(*t.State.Session(record.ID))
		}
	}
	return snap
}

// unstored returns the end of a trail, and the stored part that it goes on from.
func (t *Tx) unstored(x session.Session) (before format.Hash, entries []format.Entry) {
	e := t.end(x.ID)
	switch late := !x.TrailBefore.IsZero(); {
	case late && trail.LastAt(e.entries) <= trail.LastAt(x.Trail):
		return x.TrailBefore, x.Trail
	case late, len(e.entries) == 0:
		return format.Hash{}, t.Trail(x)
	case !t.locked:
		return e.Before, e.entries
	}
	if shorter, worthIt := trail.Shorter(e.folded, e.Shortcut, format.Session{ID: x.ID, TrailBefore: e.Before, Trail: e.entries}); worthIt {
		t.Record(session.Event{Session: x.ID, Record: shorter}) // without it, the next save only reads more
	}
	return e.Before, e.entries
}
