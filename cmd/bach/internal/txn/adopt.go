package txn

import (
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/format"
)

// Adopt makes next the state, and takes in the trails of the snapshot that it has loaded.
func (t *Tx) Adopt(next *session.State, snap *format.Snapshot) error { return t.line.adopt(next, snap) }

func (l *Line) adopt(next *session.State, snap *format.Snapshot) error {
	before := *l.State
	l.State.Overwrite(next)
	l.decided = false
	l.State.NoteForeign(next.Foreign || l.Project.Foreign())
	for _, theirs := range snap.Summary.Sessions {
		x := l.State.Session(theirs.ID)
		if x == nil {
			continue
		}
		if x.TrailBefore == theirs.TrailBefore {
			x.ReleaseTrail()
		}
		if old := before.Session(x.ID); old != nil && old.TrailBefore.IsZero() && l.madeFromLog(x.ID, snap) {
			continue
		}
		if err := l.takeTrail(x, theirs); err != nil {
			return err
		}
	}
	return nil
}

// madeFromLog reports whether a snapshot took a session's trail from the log that is here,
// and so has nothing to add to it.
func (l *Line) madeFromLog(id string, snap *format.Snapshot) bool {
	held := snap.Summary.Replayed
	if len(held) == 0 || snap.Trigger == format.OnImport || l.Trails.detached {
		return false
	}
	for place := range l.Project.Logs().Positions(logs.NameOf(id)) {
		if found := slices.Contains(held, place.Order); found || place.Order < slices.Min(held) {
			return found
		}
	}
	return false
}

// takeLateTrails tries again for the trails and the words whose parts had not all come.
func (l *Line) takeLateTrails() error {
	l.State.TakeLateWords(l.Project.Folder().InlineWords)
	if !l.writes {
		return nil
	}
	for i, x := range l.State.Sessions {
		if x.TrailBefore.IsZero() {
			continue
		}
		l.State.Sessions[i].ReleaseTrail()
		if err := l.takeTrail(&l.State.Sessions[i], x.Session); err != nil {
			return err
		}
	}
	return nil
}

// takeTrail logs another copy of the trail of x. One that goes further than the log and
// lacks a part stays in the record of x, and so is passed on as it came, until it is whole.
func (l *Line) takeTrail(x *session.Session, record format.Session) error {
	here, ours := l.Project.Folder().Trail(record), l.Trails.logged(x.ID)
	if !here.TrailBefore.IsZero() && (len(ours) == 0 || trail.LastAt(ours) < trail.LastAt(record.Trail)) {
		x.HoldTrail(record.TrailBefore, record.Trail)
		return nil
	}
	theirs := session.TrailInRecord(session.Session{Session: here})
	if len(theirs) <= len(ours) && slices.Equal(theirs, ours[:len(theirs)]) {
		return nil
	}
	all := l.Trails.fold(x.ID)
	var both bool // each copy had turns that the other lacked
	switch {
	case len(ours) > 0 && len(ours) < len(theirs) && slices.Equal(ours, theirs[:len(ours)]) && len(all.Ahead) == 0:
		// Theirs extends ours.
		all = trail.Record{More: theirs[len(ours):], Cursor: &trail.Cursor{Tasks: session.Mirrored}}
	case len(ours) == 0 || trail.LastAt(ours) < trail.LastAt(theirs): // theirs is newer
		joined := trail.Of(theirs)
		both, joined.Through = joined.Join(ours), all.Base.Through
		all = trail.Record{Base: &joined, Cursor: &trail.Cursor{Tasks: session.Mirrored}}
	default: // ours is newer
		both = all.Base.Join(theirs)
		if !both {
			return nil
		}
	}
	id := x.ID
	if err := l.record(session.Event{Session: id, Record: all}); err != nil {
		return err
	}
	if x := l.State.Session(id); x != nil && len(ours) > 0 {
		x.Summarise(l.Trails.Whole(*x))
	}
	if both {
		l.State.MarkUnsaved()
	}
	return nil
}
