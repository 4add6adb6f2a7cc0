package work

import (
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
	"cmp"
	"slices"
)

// place credits a change to a piece. Its branch decides which, whatever the session's words have suggested.
func (b Board) place(x *session.Session, c session.FileChange) {
	p := b.Piece(x.Work)
	switch {
	case x.Work == "":
		c.Branch = cmp.Or(c.Branch, x.Branch)
		b.joinAtWork(x, c)
	case c.Indirect:
		if p != nil {
			b.followCommits(p, c.Branch)
		}
		return
	case p == nil: // its piece has left the state, or is another work tree's
		b.switchPiece(x, c, b.pieceOn(*x, c))
	case c.Branch == x.Pinned && p.ChangedAt != 0:
		c.Branch = ""
	case c.Branch == "":
	case !isSettled(*p):
		if there := b.pieceOn(*x, c); there != nil {
			b.fold(x, there.ID)
		}
	case c.Branch == p.Branch, p.Branch == "", p.ChangedAt == 0:
	default:
		if there := b.pieceOn(*x, c); there != nil || p.Done() || !b.carried(*p, c) {
			b.switchPiece(x, c, there)
		}
	}
	if overlap(c.Paths, b.filesEditedBy(x.Succeeds)) {
		x.NoteSucceeds("")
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
		x.NoteSucceeds(sessions[0].ID)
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
	if told := b.Piece(cmp.Or(x.Offer, new(session.Offer)).Piece); told != nil && told.Branch == p.Branch {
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

// carried reports whether a piece has come along to the branch of a change: it has left no stash or commit behind,
// and its edits or its commits are there.
func (b Board) carried(p format.Piece, c session.FileChange) bool {
	if b.hasStash(p) || b.leavesCommits(p, c.Branch) {
		return false
	}
	dirty, _ := b.Dirty()
	own := b.filesOf(p)
	if slices.ContainsFunc(dirty, func(f format.File) bool {
		return slices.Contains(own, f.Path) && !slices.Contains(c.Paths, f.Path)
	}) && (b.Branch() == c.Branch || b.Branch() == p.Branch) {
		return b.Branch() == c.Branch
	}
	if c.Branch == b.DefaultBranch() {
		return overlap(b.neverCommitted(p), c.Paths)
	}
	stacked := b.hasOwnBranch(p) && len(b.Committed(p.Branch, p.StartedAt, b.DefaultBranch())) > 0
	return stacked || overlap(b.neverCommitted(p), slices.Concat(c.Paths, b.Committed(c.Branch, p.StartedAt, b.baseOf(p))))
}

// leavesCommits reports whether a piece's own branch has commits that neither another nor the default one has.
func (b Board) leavesCommits(p format.Piece, branch string) bool {
	return b.hasOwnBranch(p) && len(b.Committed(p.Branch, 0, branch, b.DefaultBranch())) > 0
}

// baseOf returns a piece's branch or, if that has been renamed or deleted, the default one.
func (b Board) baseOf(p format.Piece) string {
	if b.FateOf(p.Branch).Exists {
		return p.Branch
	}
	return b.DefaultBranch()
}

// neverCommitted returns the files of a piece that no commit on its branch has changed since it began.
func (b Board) neverCommitted(p format.Piece) []string {
	var start []string // git's times cannot tell the commit that it began on from one of the same second
	if first := b.Session(p.ID); first != nil {
		start = []string{first.Head}
	}
	committed := b.Committed(b.baseOf(p), p.StartedAt, start...)
	return slices.DeleteFunc(b.filesOf(p), func(path string) bool { return slices.Contains(committed, path) })
}

// followCommits moves a piece to a branch on which its edits have been committed, if that has no piece of its own.
func (b Board) followCommits(p *format.Piece, branch string) {
	taken := func(other format.Piece) bool { return other.Branch == branch && !other.Done() && isSettled(other) }
	if branch == "" || branch == b.DefaultBranch() || p.Done() || p.ChangedAt == 0 || slices.ContainsFunc(b.Work, taken) ||
		b.FateOf(branch).CommittedAt < wholeSeconds(p.StartedAt) {
		return
	}
	there := b.Committed(branch, p.StartedAt, b.baseOf(*p))
	if overlap(there, b.filesOf(*p)) && overlap(there, b.neverCommitted(*p)) && !b.hasStash(*p) && !b.leavesCommits(*p, branch) {
		b.MovePiece(p, branch)
	}
}

// switchPiece takes a session to the piece there, or to a new one, from the request that has led to a change.
func (b Board) switchPiece(x *session.Session, c session.FileChange, there *format.Piece) {
	old := *cmp.Or(b.Piece(x.Work), &format.Piece{ID: x.Work})
	from, request := b.causeOf(*x, c)
	// What was said since its last change, before the latest request, may be meant for either piece.
	latest := b.lastPrompt(*x, statesOwnRequest)
	undecided := userWords(x.ID, slices.DeleteFunc(slices.Clone(b.entriesOf(*x)), func(e format.Entry) bool {
		return e.At <= x.EditedAt || e.At >= min(latest.At, c.At)
	}))
	id := ""
	if there != nil {
		id = there.ID
	}
	// The request may be that of a session which was cut off before it could act on it.
	if sessions := b.sessionsOf(old.ID); request == "" && len(sessions) > 1 && b.cutOff(sessions[1]) && there == nil {
		if prompt := b.lastPrompt(sessions[1], trail.StatesRequest); prompt.At > old.ChangedAt {
			cut := b.Session(sessions[1].ID)
			b.splitAt(cut, prompt.At, prompt.Text)
			id = cut.Work
		}
	}
	if id == "" {
		b.splitAt(x, from, cmp.Or(request, x.Goal))
	} else {
		b.leaveAt(x, from)
		b.Join(x, id, b.Now())
		b.KeepAsides(b.Piece(id), undecided)
	}
	if left := b.Piece(old.ID); left != nil {
		b.KeepAsides(left, undecided)
	}
}

// causeOf returns when a session turned to the work of a change, or 0 if it has done nothing else, and the request
// for that work if it has one. That is the last request, with the turns of mere talk that led up to it.
func (b Board) causeOf(x session.Session, c session.FileChange) (from format.Time, request string) {
	if x.EditedAt == 0 && x.WorkFrom == 0 && !x.Resumed && statesOwnRequest(x.Goal) {
		return 0, x.Goal
	}
	var stated, latest format.Entry
	for _, e := range slices.Backward(b.entriesOf(x)) {
		acts := trail.ChangesFiles(e) || e.Kind == format.CommandEntry && !trail.Command(e).OnlyLooks()
		if stated.At != 0 && acts || e.Kind == format.PromptEntry && e.At <= x.EditedAt {
			latest = cmp.Or(latest, e)
			break
		}
		if e.Kind == format.PromptEntry && e.At <= c.At {
			if latest = cmp.Or(latest, e); statesOwnRequest(e.Text) {
				stated = e
			}
		}
	}
	switch {
	case stated.At != 0:
		return stated.At, stated.Text
	case x.EditedAt == 0:
		return 0, ""
	case latest.At > x.EditedAt:
		return latest.At, latest.Text
	}
	return c.At, latest.Text
}

// fold moves a session from a piece that is only a request into the piece that the request has turned out to be for.
func (b Board) fold(x *session.Session, id string) {
	request := *b.Piece(x.Work)
	for _, other := range b.sessionsOf(request.ID) {
		b.Detach(b.Session(other.ID), 0)
		b.Join(b.Session(other.ID), id, b.Now())
	}
	for _, w := range request.Said {
		b.KeepWords(id, w.SessionID, []format.Words{w})
	}
	if b.Piece(request.ID) != nil {
		b.MarkDone(request.ID, b.Now(), true)
	}
}

// splitOffSuccessors takes out of a piece the sessions that joined it only because x seemed to be over, once x has
// spoken again. Those that went on from them go along.
func (b Board) splitOffSuccessors(x session.Session) {
	for i := range b.Sessions {
		first := &b.Sessions[i]
		if first.Succeeds != x.ID || first.Work != x.Work || max(x.StopAt, x.Through) <= first.StartedAt {
			continue
		}
		b.splitAt(first, 0, firstRequest(*first))
		moved := []string{first.ID}
		for j := range slices.Backward(b.Sessions) {
			next := &b.Sessions[j]
			if next.Work == x.Work && next.ID != x.ID && slices.Contains(moved, next.Continues) {
				b.Detach(next, 0)
				b.Join(next, first.Work, b.Now())
				moved = append(moved, next.ID)
			}
		}
		for _, id := range moved {
			b.HandFiles(b.Session(id), b.Piece(x.Work), b.Piece(first.Work))
		}
	}
}
