package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// place credits a change to a piece. Its branch decides which, whatever the session's words have suggested.
func (b Board) place(x *session.Session, c session.FileChange) {
	p := b.Piece(x.Work)
	switch {
	case x.Work == "":
		c.Branch = cmp.Or(c.Branch, x.Branch)
		if b.joinAtWork(x, c); c.Indirect { // as by a pull before the work's own branch is made
			return
		}
	case c.Indirect:
		if p != nil {
			b.followCommits(p, c.Branch)
		}
		return
	case p == nil: // its piece has left the state, or is another work tree's
		b.switchPiece(x, c, b.pieceOn(*x, c))
	case c.Branch == x.Pinned && p.ChangedAt != 0:
		c.Branch = "" // the user has put it here, so neither it nor the piece moves
	case c.Branch == "": // a detached head says nothing
	case !isSettled(*p):
		if there := b.pieceOn(*x, c); there != nil {
			b.fold(x, there.ID)
		}
	case b.turnsOutToTakeOver(*x, *p, c):
		told := b.Piece(p.After)
		b.HandFiles(x, p, told)
		b.fold(x, told.ID)
	case c.Branch == p.Branch, p.Branch == "", p.ChangedAt == 0: // a piece's first change gives it its branch
	case !x.Hooked && (!b.HasHad(c.Branch) || !b.HasHad(p.Branch) && b.isAlone(*x)):
		// the transcript is another clone's, so git here cannot judge
	default:
		if there := b.pieceOn(*x, c); there != nil || p.Done() || !b.carried(*p, c) {
			b.switchPiece(x, c, there)
		}
	}
	if overlap(c.Paths, b.filesEditedBy(x.PresumedOver)) {
		x.NotePresumedOver("")
	}
	b.Credit(x, c)
	if x.RanHere() {
		b.NoteBranchSeen(c.Branch)
	}
}

// isSettled reports whether a piece has changed files, or the user has named it. Any other is only a request so far,
// which may yet turn out to be part of a branch's work.
func isSettled(p format.Piece) bool { return p.ChangedAt != 0 || p.OpenedAt != 0 || p.Handed }

// joinAtWork gives a piece to a session that has none, at its first change of a file or a task.
func (b Board) joinAtWork(x *session.Session, c session.FileChange) {
	there := b.pieceOn(*x, c)
	if told := b.Piece(x.Offer.Piece); there == nil && told != nil && told.Branch != c.Branch &&
		overlap(c.Paths, x.Offer.Files) && b.carried(*told, c) {
		there = told
	}
	if there == nil {
		b.beginOwn(x)
		return
	}
	if sessions := b.sessionsOf(there.ID); len(sessions) > 0 && !b.takesOver(*x, *there, c) && !x.Cleared &&
		onlySeemsOver(sessions[0]) {
		x.NotePresumedOver(sessions[0].ID)
	}
	b.Join(x, there.ID, b.Now())
}

// pieceOn returns the open piece of a change's branch that its session belongs in, other than its own, or nil.
func (b Board) pieceOn(x session.Session, c session.FileChange) *format.Piece {
	var fitting []*format.Piece
	for _, s := range b.Summaries() {
		p := b.Piece(s.ID)
		if p.Done() || p.Branch != c.Branch || p.ID == x.Work || x.Scripted && !p.Scripted || p.Scripted && !x.Scripted {
			continue
		}
		if x.WasIn(p.ID) || b.takesOver(x, *p, c) {
			return p
		}
		if isSettled(*p) || x.Work == "" {
			fitting = append(fitting, p)
		}
	}
	told := func(p *format.Piece) bool { return x.Offer != nil && p.ID == x.Offer.Piece }
	settled := func(p *format.Piece) bool { return isSettled(*p) }
	slices.SortStableFunc(fitting, func(p, q *format.Piece) int { return compare(p, q, settled, told) })
	for _, p := range fitting {
		if b.admits(*p, x, c) {
			return p
		}
	}
	return nil
}

// admits reports whether a piece takes in any session that changes its branch. Its last session must be over. On the
// default branch, where unrelated work follows, it must also be waiting with uncommitted files.
func (b Board) admits(p format.Piece, x session.Session, c session.FileChange) bool {
	sessions := b.sessionsOf(p.ID)
	if len(sessions) > 0 && !x.Cleared && !b.overBefore(sessions[0], x, c) {
		return false
	}
	if b.hasOwnBranch(p) {
		return isSettled(p) || b.status(p) == Waiting
	}
	var hasFiles bool
	if told := b.Piece(x.OfferedPiece()); told != nil && told.Branch == p.Branch {
		hasFiles = told.ID == p.ID && len(x.Offer.Files) > 0
	} else {
		hasFiles = len(b.uncommitted()[p.ID]) > 0
	}
	return hasFiles && b.status(p) == Waiting && !b.hasStash(p)
}

// overBefore reports whether a session had ended, was stopped or was gone, when x took up the work of a change.
func (b Board) overBefore(last, x session.Session, c session.FileChange) bool {
	began := x.StartedAt
	if x.Work != "" {
		began = c.At
	}
	return last.EndedAt != 0 || stoppedByHost(last) || last.UpdatedAt <= began && !b.Alive(last)
}

// onlySeemsOver reports whether a session ran here, and nothing shows that it is over but its silence.
func onlySeemsOver(x session.Session) bool {
	return x.RanHere() && x.Process == "" && x.EndedAt == 0 && !stoppedByHost(x)
}

// takesOver reports whether a change is to a piece's uncommitted or stashed files, or its session has taken one of
// that piece's tasks.
func (b Board) takesOver(x session.Session, p format.Piece, c session.FileChange) bool {
	if p.Left == format.Stashed && p.Branch == c.Branch && overlap(c.Paths, b.filesOf(p)) && !b.hasStash(p) {
		return true
	}
	if x.Offer == nil || x.Offer.Piece != p.ID {
		return false
	}
	tookTask := func(t format.Task) bool { return t.SessionID == x.ID && slices.Contains(x.Offer.Tasks, t.UID) }
	return overlap(c.Paths, x.Offer.Files) || slices.ContainsFunc(b.Tasks, tookTask)
}

// turnsOutToTakeOver reports whether a session that has begun a piece of its own comes, still in its first turn, to
// the uncommitted files of the cut-off piece that it was told about.
func (b Board) turnsOutToTakeOver(x session.Session, own format.Piece, c session.FileChange) bool {
	told := b.Piece(own.After)
	return told != nil && told.Branch == c.Branch && own.Branch == c.Branch &&
		own.ID == x.ID && own.OpenedAt == 0 && len(x.Prompts) <= 1 && b.status(*told) == CutOff &&
		overlap(c.Paths, told.Files) && overlap(c.Paths, b.neverCommitted(*told))
}

// filesEditedBy returns the files that a session has edited, as far as its trail tells.
func (b Board) filesEditedBy(id string) (paths []string) {
	if x := b.Session(id); x != nil {
		for _, e := range b.entriesOf(*x) {
			if e.Kind == format.EditEntry && e.At < x.StopAt {
				paths = append(paths, e.Path)
			}
		}
	}
	return paths
}

// isAlone reports whether a session's piece has had no other.
func (b Board) isAlone(x session.Session) bool {
	return len(b.sessionsOf(x.Work)) == 1 && len(b.Piece(x.Work).Past) == 0
}
