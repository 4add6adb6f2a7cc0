package session

import (
	"cmp"
	"maps"
	"slices"

	"bach/format"
)

// Piece returns the piece of work that has this ID, or nil.
func (s *State) Piece(id string) *format.Piece {
	if i := slices.IndexFunc(s.Work, func(p format.Piece) bool { return p.ID == id }); i >= 0 {
		return &s.Work[i]
	}
	return nil
}

// Begin makes a session the first of a new piece. after is the piece that it was told about or has left, if any.
func (s *State) Begin(x *Session, id, request, after string) {
	piece := format.Piece{
		ID: id, Title: About(request), Branch: x.Branch, Folder: x.Folder, Scripted: x.Scripted,
		StartedAt: cmp.Or(x.WorkFrom, x.StartedAt),
	}
	if x.EditedAt >= x.WorkFrom {
		piece.ChangedAt = x.EditedAt
	}
	if told := s.Piece(after); told != nil && !told.Done() && after != id {
		piece.After = after
	}
	x.Work, x.Offer = id, nil
	s.JoinPieces([]format.Piece{piece})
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
			own.Branch, own.ChangedAt, own.Files = p.Branch, p.ChangedAt, withFiles(own.Files, p.Files)
		}
		if p.LeftAt > own.LeftAt {
			own.Left, own.LeftAt = p.Left, p.LeftAt
		}
		if byUser := p.DoneAt > max(p.OpenedAt, own.OpenedAt) && !p.Inferred; byUser ||
			p.DoneAt > own.DoneAt && !own.Done() {
			own.Inferred = p.Inferred
		}
		if p.OpenedAt > own.OpenedAt || own.Title == "" {
			own.Title = p.Title
		}
		own.DoneAt, own.OpenedAt = max(own.DoneAt, p.DoneAt), max(own.OpenedAt, p.OpenedAt)
		unknown := filter(p.Past, func(id string) bool { return !slices.Contains(own.Past, id) })
		own.Past = slices.Concat(own.Past, unknown)
		unread := filter(p.SaidIn, func(stored format.StoredWords) bool { return !slices.Contains(own.SaidIn, stored) })
		own.SaidIn = slices.Concat(own.SaidIn, unread)
		own.Said, own.Asides = WithWords(own.Said, p.Said), WithWords(own.Asides, p.Asides)
	}
	slices.SortStableFunc(s.Work, func(a, b format.Piece) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
}

// WithWords adds more to the user's messages that a piece keeps. Past a limit, it drops those in the middle.
func WithWords(said, more []format.Words) []format.Words {
	const most = 120
	all := slices.Clone(said)
	for _, w := range more {
		if i := slices.IndexFunc(all, func(old format.Words) bool { return old.Text == w.Text && old.About == w.About }); i < 0 {
			all = append(all, w)
		} else if w.At > all[i].At && (all[i].Handed || !w.Handed) { // it may overrule what came between
			all[i] = w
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
func (s *State) Detach(x *Session, from format.Time) {
	old := x.Work
	if from > x.WorkFrom {
		x.WorkEarlier, x.WorkBefore, x.WorkFrom = x.Stints(), old, from
	}
	x.Work, x.PresumedOver, x.Pinned, s.Recorded = "", "", "", true
	x.UpdatedAt++ // on another machine, the later record wins
	s.Work = slices.DeleteFunc(s.Work, func(p format.Piece) bool { return p.ID == old && s.isEmpty(p) })
}

// isEmpty reports whether a piece has neither a session nor words of the user's.
func (s *State) isEmpty(p format.Piece) bool {
	return len(p.Said)+len(p.SaidIn) == 0 && !slices.ContainsFunc(s.Sessions, func(x Session) bool { return x.Work == p.ID })
}

// Reopen makes a finished piece open again.
func (s *State) Reopen(id string, now format.Time) {
	if p := s.Piece(id); p.DoneAt > p.OpenedAt { // also if only a leftover keeps it open
		p.OpenedAt, s.Recorded = max(now, p.DoneAt+1), true
	}
}

// Unfinish takes back bach's finding that a piece is finished, by making OpenedAt equal to DoneAt. Unlike after
// Reopen, which makes it later, no new commit is needed for it to be finished again.
func (s *State) Unfinish(id string) {
	p := s.Piece(id)
	p.OpenedAt, s.Recorded = p.DoneAt, true
}

// Resume is Reopen at the user's request, which also keeps an open piece from counting as superseded.
func (s *State) Resume(id string, now format.Time) {
	s.Reopen(id, now)
	s.Piece(id).OpenedAt = max(s.Piece(id).OpenedAt, now)
}

// MarkDone records that a piece is finished. inferred is whether that is bach's finding, or the user's word.
func (s *State) MarkDone(id string, now format.Time, inferred bool) {
	p := s.Piece(id)
	p.DoneAt, p.Inferred = max(now, p.OpenedAt+1), inferred
}

// NoteLeft records what this machine has of a piece outside any commit. It clears only a mark that it has set,
// and does not replace another machine's stash, which no commit here would end.
func (s *State) NoteLeft(p *format.Piece, left format.Leftover, now format.Time) {
	holds := slices.Contains(s.LeftHere, p.ID)
	switch {
	case left == "" && !holds, p.Left == format.Stashed && left == format.Uncommitted && !holds:
		return
	case left == "":
		s.LeftHere = filter(s.LeftHere, func(id string) bool { return id != p.ID })
	case !holds:
		s.LeftHere = append(slices.Clip(s.LeftHere), p.ID)
	}
	if left != p.Left || p.ChangedAt > p.LeftAt {
		p.Left, p.LeftAt = left, max(now, p.LeftAt+1, p.ChangedAt)
	}
}

// NoteCommittedSince records that what a piece had left uncommitted elsewhere has been overtaken by a commit.
func (s *State) NoteCommittedSince(p *format.Piece) { p.Left, p.LeftAt = "", p.LeftAt+1 }

// NoteCompared records the version of a piece's branch that has been compared with the default one.
func (s *State) NoteCompared(piece, version string) {
	if s.Compared == nil {
		s.Compared = map[string]string{}
	}
	s.Compared[piece] = version
}

// KeepAsides adds to what the user said around a piece.
func (s *State) KeepAsides(p *format.Piece, said []format.Words) {
	const most = 20
	p.Asides = WithWords(p.Asides, said)
	p.Asides = p.Asides[max(0, len(p.Asides)-most):]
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

// TakeLateWords gives the pieces the words of the blobs that they lacked, as far as inline finds them now.
func (s *State) TakeLateWords(inline func([]format.Piece) []format.Piece) {
	for i, p := range inline(s.Work) {
		if own := &s.Work[i]; len(p.SaidIn) < len(own.SaidIn) {
			own.Said, own.SaidIn = WithWords(own.Said, p.Said), p.SaidIn
		}
	}
}

// DropPieces removes pieces, and forgets the branches that only they had.
func (s *State) DropPieces(ids map[string]bool) {
	s.Work = slices.DeleteFunc(s.Work, func(p format.Piece) bool { return ids[p.ID] })
	s.LeftHere = filter(s.LeftHere, func(id string) bool { return !ids[id] })
	maps.DeleteFunc(s.Compared, func(id, _ string) bool { return s.Piece(id) == nil })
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
		s.Begin(x, cmp.Or(first.Work, id), first.Goal, "")
		if x.Stop == "" && !x.Awaiting {
			x.Stop = format.Finished
		}
	}
}
