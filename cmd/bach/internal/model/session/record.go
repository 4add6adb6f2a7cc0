package session

import (
	"cmp"
	"maps"
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// End records that the session is over.
func (x *Session) End(at format.Time) { x.EndedAt = at }

// NoteStart records when a session that was read from a transcript began.
func (x *Session) NoteStart(at format.Time) { x.StartedAt = at }

// NoteTokens records the size of the session's context, if that is known.
func (x *Session) NoteTokens(tokens *int64) { x.Tokens = cmp.Or(tokens, x.Tokens) }

// noteStop updates how a session's last turn ended from a trail entry.
func (x *Session) noteStop(e format.Entry) {
	x.ResetsAt = max(x.ResetsAt, e.ResetsAt) // only the transcript has it, and its row is older than the hook
	if e.At < x.StopAt || trail.IsAside(e) && e.Kind != format.RewoundEntry || e.Kind == trail.Rewind {
		return
	}
	stop := trail.Stopped([]format.Entry{e})
	if stop != format.Finished || x.Stop == "" { // a host may call a turn finished that has failed
		x.Stop, x.StopAt = stop, e.At
	}
	if x.Stop != format.UsageLimit {
		x.ResetsAt = 0
	}
}

// RanHere reports whether the session ran on this machine, rather than came in a snapshot.
func (x Session) RanHere() bool { return x.Hooked || x.Transcript != "" || x.Process != "" }

// OfferedPiece returns the piece that the session was told about, while it has none, or "".
func (x Session) OfferedPiece() string { return cmp.Or(x.Offer, new(Offer)).Piece }

// Pin keeps the session in its piece while it works on a branch.
func (x *Session) Pin(branch string) { x.Pinned, x.PresumedOver = branch, "" }

// NotePresumedOver records the session whose piece this one has joined because that one seemed to be over, or "".
func (x *Session) NotePresumedOver(id string) { x.PresumedOver = id }

// NoteInformed records up to when the session has been told what another did.
func (x *Session) NoteInformed(other string, upTo format.Time) {
	informed := map[string]format.Time{}
	maps.Copy(informed, x.Informed) // a clone of the state shares the old map
	informed[other] = upTo
	x.Informed = informed
}

// TakeStints gives the record of a session the past that it has in another work tree's state, and no piece.
func (x *Session) TakeStints(there Session) {
	x.Work, x.WorkFrom, x.WorkBefore, x.WorkEarlier = "", there.WorkFrom, there.WorkBefore, there.WorkEarlier
}

// NoteAway records that the session is in a piece of another work tree.
func (x *Session) NoteAway(piece string) { x.Work = piece }

// NoteFinished records that no turn of the session is under way.
func (x *Session) NoteFinished() { x.Stop = format.Finished }

// NoteBriefedOn records the session whose work this one has been told about, if any.
func (x *Session) NoteBriefedOn(lead string) { x.Continues = cmp.Or(lead, x.Continues) }

// NotePickUpOwed records whether work from elsewhere is still to be picked up for the session.
func (x *Session) NotePickUpOwed(owed bool) { x.PickUp = owed }

// NoteOffer records the work that the session may join.
func (x *Session) NoteOffer(offer *Offer) { x.Offer = offer }

// HoldTrail keeps a trail in the session's record while one of its blobs has not arrived.
func (x *Session) HoldTrail(before format.Hash, entries []format.Entry) {
	x.TrailBefore, x.Trail = before, entries
}

// ReleaseTrail removes the trail from the record, once it can move to the session's log.
func (x *Session) ReleaseTrail() { x.HoldTrail(format.Hash{}, nil) }

// AddSession adds the record of an old session, as the least recently active.
func (s *State) AddSession(x Session) { s.Sessions = append(s.Sessions, x) }

// DropSession removes the record of a session.
func (s *State) DropSession(id string) {
	s.Sessions = slices.DeleteFunc(s.Sessions, func(x Session) bool { return x.ID == id })
}
