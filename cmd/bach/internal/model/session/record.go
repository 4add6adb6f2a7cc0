package session

import (
	"cmp"
	"slices"

	"bach/format"
)

// End records that the session is over.
func (x *Session) End(at format.Time) { x.EndedAt = at }

// NoteStart records when a session that was read from a transcript began.
func (x *Session) NoteStart(at format.Time) { x.StartedAt = at }

// NoteTokens records the size of the session's context, if that is known.
func (x *Session) NoteTokens(tokens *int64) { x.Tokens = cmp.Or(tokens, x.Tokens) }

// NoteEdit records that the session has changed files on its branch.
func (x *Session) NoteEdit(at format.Time) { x.EditedAt, x.EditedOn = at, x.Branch }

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
