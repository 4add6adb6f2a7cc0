package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// An Advance is what another session has done for a piece since a session was last told.
type Advance struct {
	Session format.Session // its trail has only what is new
	Running bool
	CutOff  bool
	Files   []string     // latest first
	Changed bool         // it has changed files, though Files may not name them
	Reply   format.Entry // its last
}

// Advances returns what other sessions have done for the piece of x that x has not been told of, latest first.
func (b Board) Advances(x session.Session) []Advance {
	return b.advances(x, func(other string) format.Time { return max(x.Informed[other], x.StartedAt, x.WorkFrom) })
}

func (b Board) advances(x session.Session, sinceFor func(other string) format.Time) (all []Advance) {
	id := cmp.Or(x.Work, x.OfferedPiece())
	for _, other := range b.Sessions {
		since := sinceFor(other.ID)
		if id == "" || other.ID == x.ID || !other.WasIn(id) || max(other.UpdatedAt, other.EditedAt) <= since {
			continue
		}
		a, entries := Advance{Session: other.Session}, b.Abridged(other)
		if other.Work == id { // else it has gone on to other work since
			a.Running, a.CutOff, a.Changed = b.running(other), b.cutOff(other), other.EditedAt > since
			entries = b.entriesOf(other)
		}
		a.Session.Trail = slices.DeleteFunc(slices.Clone(entries), func(e format.Entry) bool {
			return e.At <= since || other.Work != id && other.WorkAt(e.At) != id
		})
		for _, e := range slices.Backward(a.Session.Trail) {
			a.Changed = a.Changed || trail.ChangesFiles(e)
			if e.Kind == format.EditEntry && !slices.Contains(a.Files, e.Path) {
				a.Files = append(a.Files, e.Path)
			} else if e.Kind == format.ReplyEntry {
				a.Reply = cmp.Or(a.Reply, e)
			}
		}
		if a.Changed || a.Reply.Text != "" || a.Running && len(a.Session.Trail) > 0 {
			all = append(all, a)
		}
	}
	return all
}

// Inform records that a session has been told of some advances.
func (b Board) Inform(x *session.Session, told []Advance) {
	for _, a := range told {
		x.NoteInformed(a.Session.ID, max(trail.LastAt(a.Session.Trail), b.Session(a.Session.ID).EditedAt))
	}
}

// TakenOverBy returns the session that makes it wrong for x to go on by itself after a usage limit, or nil: one that
// is running on its piece, or that has changed files for it and was not cut off.
func (b Board) TakenOverBy(x session.Session) *Advance {
	if x.Stop != format.UsageLimit || x.Work == "" {
		return nil
	}
	var since []session.Session
	for _, other := range b.sessionsOf(x.Work) {
		if other.ID != x.ID && b.running(other) && other.Goal != "" {
			return &Advance{Session: other.Session, Running: true}
		}
		if other.ID != x.ID && other.Goal != "" && other.UpdatedAt > x.StopAt {
			since = append(since, other)
		}
	}
	if len(since) > 0 && b.cutOff(since[0]) {
		return nil
	}
	for _, a := range b.advances(x, func(string) format.Time { return x.StopAt }) {
		if a.Changed {
			return &a
		}
	}
	return nil
}
