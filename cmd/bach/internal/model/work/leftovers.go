package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// NoteLeftovers records in each piece whether it has stashed or uncommitted edits here, so that no machine takes it
// for finished.
func (b Board) NoteLeftovers() {
	if len(b.Work) == 0 {
		return
	}
	dirty, known := b.Dirty()
	if !known {
		return
	}
	uncommitted := b.byPiece(dirty)
	for i, p := range b.Work {
		var left format.Leftover
		switch {
		case p.Done() && !p.Inferred:
			continue
		case b.hasStash(p):
			left = format.Stashed
		case len(uncommitted[p.ID]) > 0:
			left = format.Uncommitted
		}
		b.NoteLeft(&b.Work[i], left, b.Now())
	}
}

// hasStash reports whether a stash has edits of a piece: it was made on the piece's own branch, or has its files.
func (b Board) hasStash(p format.Piece) bool {
	return slices.ContainsFunc(b.Stashes(), func(s repo.Stash) bool {
		switch onItsBranch := s.Branch == p.Branch; {
		case s.At < wholeSeconds(p.StartedAt), p.Done() && s.At > p.DoneAt, !onItsBranch && p.Left == "":
			return false
		case onItsBranch && b.hasOwnBranch(p):
			return true
		case b.stashedByAnother(s, p):
			return false
		}
		files, known := b.Stashed(s.Commit)
		return !known || overlap(files, b.filesOf(p))
	})
}

// stashedByAnother reports whether a stash was made on the own branch of a piece other than p.
func (b Board) stashedByAnother(s repo.Stash, p format.Piece) bool {
	return slices.ContainsFunc(b.Work, func(other format.Piece) bool {
		return other.ID != p.ID && other.Branch == s.Branch && b.hasOwnBranch(other)
	})
}

// EditorOf returns the piece in which an active file was last edited, or "". The file's time alone would mislead, as a
// stash or a checkout renews it after its session has gone on to other work.
func (b Board) EditorOf(f format.File) string {
	editor := b.PieceOf(f.SessionID, f.ModifiedAt)
	hasIt := func(id string) bool { p := b.Piece(id); return p != nil && slices.Contains(p.Files, f.Path) }
	if x := b.Session(f.SessionID); x != nil && !hasIt(editor) {
		for _, stint := range slices.Backward(x.Stints()) {
			if stint.Until <= f.ModifiedAt && hasIt(stint.Work) {
				return stint.Work
			}
		}
	}
	return editor
}

// filesOf returns the files that a piece is known to have changed.
func (b Board) filesOf(p format.Piece) []string {
	paths := slices.Clone(p.Files)
	for _, f := range b.Files {
		if f.SessionID != "" && b.EditorOf(f) == p.ID {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// EditedByOthers returns the files that other pieces have changed on a piece's branch, and not committed since.
func (b Board) EditedByOthers(p format.Piece) (paths []string) {
	for _, other := range b.Work {
		if other.ID != p.ID && other.Branch == p.Branch {
			committed, _ := b.Committed(p.Branch, other.ChangedAt) // if git cannot tell, none are
			isCommitted := func(path string) bool { return slices.Contains(committed, path) }
			paths = append(paths, slices.DeleteFunc(b.filesOf(other), isCommitted)...)
		}
	}
	return paths
}

// uncommitted returns each piece's uncommitted files. It goes by what agents edited where git cannot say, and counts
// those too whose edits are on another machine.
func (b Board) uncommitted() map[string][]string {
	if len(b.Work) == 0 {
		return nil
	}
	dirty, known := b.Dirty()
	paths := b.byPiece(dirty)
	for _, f := range b.Files {
		x := cmp.Or(b.Session(f.SessionID), new(session.Session))
		if elsewhere := b.Restored && !x.RanHere(); f.SessionID != "" && (!known || elsewhere) && !f.Clean {
			id := b.EditorOf(f)
			paths[id] = append(paths[id], f.Path)
		}
	}
	return paths
}

// byPiece sorts changed files by whose they are: the piece that edited one last, or else those that had a session
// active as it changed. What is changed after a piece's work has left the work tree is not that piece's.
func (b Board) byPiece(dirty []format.File) map[string][]string {
	const slack = 2000 // milliseconds
	editors := map[string]*format.Piece{}
	for i, p := range slices.Backward(b.Work) {
		for _, path := range p.Files {
			if other := editors[path]; other == nil || other.ChangedAt < p.ChangedAt {
				editors[path] = &b.Work[i]
			}
		}
	}
	for _, f := range b.Files {
		if f.SessionID != "" {
			editors[f.Path] = b.Piece(b.EditorOf(f))
		}
	}
	paths := map[string][]string{}
	for _, f := range dirty {
		p := editors[f.Path]
		if p != nil && (p.Left != "" || !p.Done() && p.Branch == b.Branch() || f.ModifiedAt <= p.ChangedAt+slack) {
			paths[p.ID] = append(paths[p.ID], f.Path)
			continue
		}
		for _, x := range b.Sessions {
			if x.Work != "" && f.ModifiedAt >= max(x.StartedAt, x.WorkFrom) && f.ModifiedAt <= x.UpdatedAt+slack {
				paths[x.Work] = append(paths[x.Work], f.Path)
			}
		}
	}
	return paths
}
