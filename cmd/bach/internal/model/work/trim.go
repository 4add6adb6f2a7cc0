package work

import (
	"slices"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// How much the live state holds. All else is in snapshots and logs.
const (
	maxSessions = 20 // besides the latest of each open piece
	maxOpen     = 20
	maxDone     = 10
)

// Trim evicts the oldest pieces and the least useful sessions. A piece keeps the user's messages from its
// evicted sessions. Pieces and tasks are evicted only if saved is true, meaning that a snapshot has them.
func (b Board) Trim(saved bool) {
	if saved && len(b.Work) > maxDone {
		b.trimPieces()
	}
	if len(b.Sessions) <= maxSessions {
		return
	}
	needed := map[string]bool{b.Sessions[0].ID: true}
	for _, p := range b.Work {
		if sessions := b.sessionsOf(p.ID); len(sessions) > 0 && !p.Done() {
			needed[sessions[0].ID] = true
		}
	}
	over := func(x session.Session) bool { p := b.Piece(x.Work); return x.Work != "" && (p == nil || p.Done()) }
	scripted := func(x session.Session) bool { return x.Scripted }
	anyOther := func(session.Session) bool { return true }
	const latestKept = 3
	for _, spare := range []func(session.Session) bool{b.Idle, scripted, over, anyOther} {
		for i := len(b.Sessions) - 1; i >= latestKept && len(b.Sessions) > maxSessions; i-- {
			if x := b.Sessions[i]; !needed[x.ID] && spare(x) {
				if b.Piece(x.Work) != nil {
					b.KeepWords(x.Work, x.ID, userWords(x.ID, b.entriesOf(x)))
				}
				b.DropSession(x.ID)
			}
		}
	}
	if saved {
		b.DropTasks(func(t format.Task) bool {
			return t.SessionID != "" && !t.Adopted && b.Session(t.SessionID) == nil && b.PieceOf(t.SessionID, 0) == ""
		})
	}
}

func (b Board) trimPieces() {
	open, done, goes := 0, 0, map[string]bool{}
	for _, s := range b.Summaries() {
		if s.State == Done {
			done++
			goes[s.ID] = done > maxDone
		} else {
			open++
			goes[s.ID] = open > maxOpen && b.Now().Sub(s.Piece.OpenedAt) > 24*time.Hour
		}
	}
	for _, p := range b.Work {
		if !p.Done() && !goes[p.ID] && b.Piece(p.After) != nil && b.Piece(p.After).Done() {
			goes[p.After] = false // it is that one's background
		}
	}
	b.DropPieces(goes)
}

// userWords returns what a piece keeps of a session's entries.
func userWords(id string, entries []format.Entry) (said []format.Words) {
	const longest = 600
	for _, e := range entries {
		if trail.FromUser(e) && e.Text != "" && e.Kind != format.HostEntry &&
			!trail.OnlyAssents(e) && e.Text != phrase.CarryOn {
			e.Text = phrase.Shorten(e.Text, longest)
			said = append(said, format.Words{SessionID: id, Entry: e})
		}
	}
	return said
}

// SessionsToSave returns the sessions whose records a snapshot holds: those of the open pieces, the
// latest few that had a prompt, and the owners of open tasks.
func (b Board) SessionsToSave() (all []*session.Session) {
	const few = 3
	asked := 0
	for i := range b.Sessions {
		x := &b.Sessions[i]
		if x.Goal != "" || x.Reply != "" {
			asked++
		}
		wasInOpen := slices.ContainsFunc(b.Work, func(p format.Piece) bool { return !p.Done() && x.WasIn(p.ID) })
		if wasInOpen || !b.Idle(*x) && asked <= few || b.OwnsOpenTask(x.ID) {
			all = append(all, x)
		}
	}
	return all
}
