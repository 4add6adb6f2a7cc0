package work

import (
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// carried reports whether a piece has come along to the branch of a change: it has left no stash or commit behind,
// and its edits or its commits are there. Where git does not answer, it has not.
func (b Board) carried(p format.Piece, c session.FileChange) bool {
	if b.hasStash(p) || b.leavesCommits(p, c.Branch) {
		return false
	}
	dirty, _ := b.Dirty()
	own := b.filesOf(p)
	hasOlderEdits := slices.ContainsFunc(dirty, func(f format.File) bool {
		return slices.Contains(own, f.Path) && !slices.Contains(c.Paths, f.Path)
	})
	// A transcript may be read long after the change. The edits are then on whichever branch is checked out now.
	if hasOlderEdits && (b.Branch() == c.Branch || b.Branch() == p.Branch) {
		return b.Branch() == c.Branch
	}
	// The change's own files are among the active ones already, and show nothing unless the piece had them before.
	isNew := func(path string) bool { return slices.Contains(c.Paths, path) && !slices.Contains(p.Files, path) }
	uncommitted := func() []string { return slices.DeleteFunc(b.neverCommitted(p), isNew) }
	if c.Branch == b.DefaultBranch() { // commits that it has there are a merge, which finishes it
		return overlap(uncommitted(), c.Paths)
	}
	if b.hasOwnBranch(p) {
		if stacked, _ := b.Committed(p.Branch, p.StartedAt, b.DefaultBranch()); len(stacked) > 0 {
			return true
		}
	}
	there, _ := b.Committed(c.Branch, p.StartedAt, b.baseOf(p))
	return overlap(uncommitted(), slices.Concat(c.Paths, there))
}

// leavesCommits reports whether a piece's own branch may have commits that neither another nor the default one has.
func (b Board) leavesCommits(p format.Piece, branch string) bool {
	if !b.hasOwnBranch(p) {
		return false
	}
	files, known := b.Committed(p.Branch, 0, branch, b.DefaultBranch())
	return len(files) > 0 || !known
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
	committed, known := b.Committed(b.baseOf(p), p.StartedAt, start...)
	return slices.DeleteFunc(b.filesOf(p), func(path string) bool { return !known || slices.Contains(committed, path) })
}

// followCommits moves a piece to a branch on which its edits have been committed, if that has no piece of its own.
func (b Board) followCommits(p *format.Piece, branch string) {
	taken := func(other format.Piece) bool { return other.Branch == branch && !other.Done() && isSettled(other) }
	if branch == "" || branch == b.DefaultBranch() || p.Done() || p.ChangedAt == 0 ||
		slices.ContainsFunc(b.Work, taken) || b.FateOf(branch).CommittedAt < wholeSeconds(p.StartedAt) {
		return
	}
	there, _ := b.Committed(branch, p.StartedAt, b.baseOf(*p))
	if overlap(there, b.filesOf(*p)) && overlap(there, b.neverCommitted(*p)) &&
		!b.hasStash(*p) && !b.leavesCommits(*p, branch) {
		b.MovePiece(p, branch)
	}
}
