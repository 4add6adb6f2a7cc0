package txn

import (
	"cmp"
	"slices"
	"sync"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/logs"
	"bach/format"
)

// Snapshot returns the state under the given header, with its trails as far as they are not stored yet.
func (t *Tx) Snapshot(h format.Header) *format.Snapshot {
	t.line.decide(work.Audience{})
	board := t.Board()
	board.NoteLeftovers()
	all := board.SessionsToSave()
	about := session.About(board.RequestOf(h.SessionID)) // before a shortcut is logged, after which the trail is read again
	parent := sync.OnceValue(func() *format.Snapshot {
		return cmp.Or(t.Project.Folder().Skim(t.State.Parent), new(format.Snapshot))
	})
	var records []format.Session
	for i, x := range all {
		record, stored := x.Session, false
		if i > 0 {
			record, stored = t.asStored(*x, parent())
		}
		if !stored {
			x.Summarise(t.Trails.Abridged(*x))
			record = x.Session
			record.TrailBefore, record.Trail = t.unstored(*x)
		}
		records = append(records, record)
	}
	snap := t.State.Snapshot(h)
	snap.Summary.Sessions, snap.About = records, about
	return snap
}

// asStored returns the record of x with the trail that a snapshot has, if its log has not grown since.
func (t *Tx) asStored(x session.Session, snap *format.Snapshot) (_ format.Session, ok bool) {
	i := slices.IndexFunc(snap.Summary.Sessions, func(old format.Session) bool { return old.ID == x.ID })
	upToDate := slices.Contains(snap.Summary.Replayed, t.State.Replayed[logs.NameOf(x.ID)])
	if i < 0 || snap.Format == 1 || !t.line.writes || !upToDate {
		return x.Session, false
	}
	x.TrailBefore, x.Trail = snap.Summary.Sessions[i].TrailBefore, snap.Summary.Sessions[i].Trail
	return x.Session, len(x.Trail) > 0 && (x.TrailBefore.IsZero() || t.Project.Folder().HasBlob(x.TrailBefore))
}

// unstored returns the end of a trail, and the stored part that it goes on from.
func (t *Tx) unstored(x session.Session) (before format.Hash, entries []format.Entry) {
	e := t.Trails.tail(x.ID)
	switch late := !x.TrailBefore.IsZero(); {
	case late && trail.LastAt(e.entries) <= trail.LastAt(x.Trail):
		return x.TrailBefore, x.Trail
	case late, len(e.entries) == 0:
		return format.Hash{}, t.Trails.Whole(x)
	case !t.line.writes:
		return e.Before, e.entries
	}
	record := format.Session{ID: x.ID, TrailBefore: e.Before, Trail: e.entries}
	if shorter, worthIt := trail.Shorter(e.folded, e.Shortcut, record); worthIt {
		t.Record(session.Event{Session: x.ID, Record: shorter}) // without it, the next save only reads more
	}
	return e.Before, e.entries
}
