package session

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// Piece returns the piece of work that has this ID, or nil.
func (s *State) Piece(id string) *format.Piece {
	if i := slices.IndexFunc(s.Work, func(p format.Piece) bool { return p.ID == id }); i >= 0 {
		return &s.Work[i]
	}
	return nil
}

// Begin makes a session the first of a new piece.
func (s *State) Begin(x *Session, id, request string) {
	x.Work, x.Offer = id, nil
	s.JoinPieces([]format.Piece{{
		ID: id, Title: About(request), Branch: cmp.Or(x.EditedOn, x.Branch), Folder: x.Folder, Scripted: x.Scripted,
		StartedAt: cmp.Or(x.WorkFrom, x.StartedAt), ChangedAt: x.EditedAt,
	}})
}

// JoinPieces takes in another machine's records. Either side's later news wins, in any order.
func (s *State) JoinPieces(theirs []format.Piece) {
	for _, p := range theirs {
		own := s.Piece(p.ID)
		if own == nil {
			s.Work = append(s.Work, p)
			continue
		}
		if p.ChangedAt > own.ChangedAt {
			own.Branch, own.ChangedAt = p.Branch, p.ChangedAt
		}
		if p.OpenedAt > own.OpenedAt || own.Title == "" {
			own.Title = p.Title
		}
		own.DoneAt, own.OpenedAt = max(own.DoneAt, p.DoneAt), max(own.OpenedAt, p.OpenedAt)
		own.Past = slices.Concat(own.Past, filter(p.Past, func(id string) bool { return !slices.Contains(own.Past, id) }))
		own.Said = WithWords(own.Said, p.Said)
	}
	slices.SortStableFunc(s.Work, func(a, b format.Piece) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
}

// WithWords adds to what a piece keeps of the user's words. Of very many it keeps the first and the last.
func WithWords(said, more []format.Words) []format.Words {
	const most = 120
	all := slices.Clone(said)
	for _, w := range more {
		if !slices.ContainsFunc(all, func(old format.Words) bool { return old.Text == w.Text }) {
			all = append(all, w)
		}
	}
	slices.SortStableFunc(all, func(a, b format.Words) int { return cmp.Compare(a.At, b.At) })
	if len(all) > most {
		return slices.Delete(all, most/2, len(all)-most/2)
	}
	return all
}

// PiecesFromChains gives each of these sessions of format 1 the piece of the first one
// that it goes on from. That depends on nothing else, so all machines agree.
func (s *State) PiecesFromChains(records []format.Session) {
	for _, record := range slices.Backward(records) {
		x := s.Session(record.ID)
		if x == nil || x.Work != "" || x.Goal == "" {
			continue
		}
		first, id := x, x.ID
		for range s.Sessions { // which ends a circle
			if first.Continues == "" || first.Work != "" {
				break
			}
			id = first.Continues
			if s.Session(id) == nil {
				break
			}
			first = s.Session(id)
		}
		s.Begin(x, cmp.Or(first.Work, id), first.Goal)
		if x.Stop == "" && !x.Awaiting {
			x.Stop = format.Finished
		}
	}
}

// noteItem keeps track of how a session's last turn stands, and of its changes.
func (x *Session) noteItem(e format.Entry, branch string) {
	if trail.Changes(e) && e.At >= x.EditedAt {
		x.EditedAt, x.EditedOn = e.At, cmp.Or(branch, x.Branch)
	}
	if e.At < x.StopAt || trail.Beside(e) && e.Kind != format.RewoundEntry || e.Kind == trail.Rewind {
		return
	}
	stop := trail.Stopped([]format.Entry{e})
	if stop != format.Finished || x.Stop == "" { // a host may call a turn finished that has failed
		x.Stop, x.StopAt = stop, e.At
	}
}
