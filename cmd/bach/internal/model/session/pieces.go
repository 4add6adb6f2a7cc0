package session

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/trail"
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

// JoinPieces merges another machine's pieces into the state. The later change wins, in any merge order.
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
		unknown := filter(p.Past, func(id string) bool { return !slices.Contains(own.Past, id) })
		own.Past = slices.Concat(own.Past, unknown)
		own.Said = WithWords(own.Said, p.Said)
	}
	slices.SortStableFunc(s.Work, func(a, b format.Piece) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
}

// WithWords adds more to the user's messages that a piece keeps. Past a limit, it drops those in the middle.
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

// Join makes a session part of a piece, which is then open.
func (s *State) Join(x *Session, id string, now format.Time) {
	x.Work, x.Offer = id, nil
	s.Reopen(id, now)
}

// Detach takes a session out of its piece. If from is not 0, what the session did before that time stays in
// the piece. A piece that is left empty is dropped.
func (s *State) Detach(x *Session, from, now format.Time) {
	old := x.Work
	if from != 0 {
		x.WorkBefore, x.WorkFrom = old, from
	}
	x.Work, x.UpdatedAt, s.Recorded = "", max(x.UpdatedAt, now), true
	inUse := slices.ContainsFunc(s.Sessions, func(other Session) bool { return other.Work == old })
	s.Work = slices.DeleteFunc(s.Work, func(p format.Piece) bool { return p.ID == old && len(p.Said) == 0 && !inUse })
}

// Reopen makes a finished piece open again.
func (s *State) Reopen(id string, now format.Time) {
	if p := s.Piece(id); p.Done() {
		p.OpenedAt, s.Recorded = max(now, p.DoneAt), true
	}
}

// Resume is Reopen at the user's request, which also keeps an open piece from counting as superseded.
func (s *State) Resume(id string, now format.Time) {
	s.Reopen(id, now)
	s.Piece(id).OpenedAt = max(s.Piece(id).OpenedAt, now)
}

// MarkDone records that a piece is finished.
func (s *State) MarkDone(id string, now format.Time) {
	p := s.Piece(id)
	p.DoneAt = max(now, p.OpenedAt+1)
}

// NoteLatestEdit copies the time and branch of a session's latest edit to its piece, and reopens the piece
// if it was finished before that edit.
func (s *State) NoteLatestEdit(x *Session) {
	p := s.Piece(x.Work)
	if x.EditedAt > p.ChangedAt && x.EditedAt >= x.WorkFrom {
		p.ChangedAt, p.Branch = x.EditedAt, x.EditedOn
	}
	if p.Done() && x.EditedAt > p.DoneAt {
		p.OpenedAt = x.EditedAt
	}
}

// NoteBranchSeen records that this repository has a piece's branch.
func (s *State) NoteBranchSeen(branch string) {
	if branch != "" && !slices.Contains(s.SeenBranches, branch) {
		s.SeenBranches = append(s.SeenBranches, branch)
	}
}

// KeepWords copies the user's messages into a piece, before the session that has them leaves it.
func (s *State) KeepWords(piece, session string, said []format.Words) {
	p := s.Piece(piece)
	p.Said = WithWords(p.Said, said)
	if !slices.Contains(p.Past, session) {
		p.Past = append(slices.Clip(p.Past), session)
	}
}

// DropPieces removes pieces, and forgets the branches that only they had.
func (s *State) DropPieces(ids map[string]bool) {
	s.Work = slices.DeleteFunc(s.Work, func(p format.Piece) bool { return ids[p.ID] })
	s.SeenBranches = slices.DeleteFunc(s.SeenBranches, func(branch string) bool {
		return !slices.ContainsFunc(s.Work, func(p format.Piece) bool { return p.Branch == branch })
	})
}

// PiecesFromChains assigns pieces to sessions of format 1, which had none: each joins the piece of the
// first session in its Continues chain. That depends on nothing else, so all machines agree.
func (s *State) PiecesFromChains(records []format.Session) {
	for _, record := range slices.Backward(records) {
		x := s.Session(record.ID)
		if x == nil || x.Work != "" || x.Goal == "" {
			continue
		}
		first, id := x, x.ID
		for range s.Sessions { // bounded, in case the chain has a cycle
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

// noteItem updates a session's latest edit, and how its last turn ended, from a trail entry.
func (x *Session) noteItem(e format.Entry, branch string) {
	if trail.ChangesFiles(e) && e.At >= x.EditedAt {
		x.EditedAt, x.EditedOn = e.At, cmp.Or(branch, x.Branch)
	}
	if e.At < x.StopAt || trail.IsAside(e) && e.Kind != format.RewoundEntry || e.Kind == trail.Rewind {
		return
	}
	stop := trail.Stopped([]format.Entry{e})
	if stop != format.Finished || x.Stop == "" { // a host may call a turn finished that has failed
		x.Stop, x.StopAt = stop, e.At
	}
}
