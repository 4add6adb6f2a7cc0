package project

import (
	"cmp"
	"slices"
	"sync"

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
	board := t.Board()
	board.Decide()
	all := board.Saved()
	parent := sync.OnceValue(func() *format.Snapshot { return cmp.Or(t.Folder().Recall(t.State.Parent), new(format.Snapshot)) })
	var records []format.Session
	for i, x := range all {
		record, stored := x.Session, false
		if i > 0 {
			record, stored = t.asStored(*x, parent())
		}
		if !stored {
			x.Summarise(t.Abridged(*x))
			record = x.Session
			record.TrailBefore, record.Trail = t.unstored(*x)
		}
		records = append(records, record)
	}
	snap := t.State.Snapshot(h)
	snap.Summary.Sessions, snap.About = records, session.About(board.RequestOf(h.SessionID))
	return snap
}

// asStored returns the record of x with the trail that a snapshot has, if its log has not grown since.
func (t *Tx) asStored(x session.Session, snap *format.Snapshot) (_ format.Session, ok bool) {
	i := slices.IndexFunc(snap.Summary.Sessions, func(old format.Session) bool { return old.ID == x.ID })
	if i < 0 || snap.Format == 1 || !t.locked || !slices.Contains(snap.Summary.Replayed, t.State.Replayed[logs.NameOf(x.ID)]) {
		return x.Session, false
	}
	x.TrailBefore, x.Trail = snap.Summary.Sessions[i].TrailBefore, snap.Summary.Sessions[i].Trail
	return x.Session, len(x.Trail) > 0 && (x.TrailBefore.IsZero() || t.Folder().HasBlob(x.TrailBefore))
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
