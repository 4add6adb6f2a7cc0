package session

import (
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A FileChange is a run of changes that a session made to the project's files on one branch.
type FileChange struct {
	At     format.Time `json:"at"` // of the first
	Last   format.Time `json:"last_at"`
	Branch string      `json:"branch,omitempty"` // empty if it is not known
	Paths  []string    `json:"paths,omitempty"`  // latest first, as far as they are known
	// Indirect means that git made it, as by a commit or a merge, or that its branch is in doubt. That is work,
	// but takes no session out of its piece.
	Indirect bool `json:"indirect,omitzero"`
}

// MostPaths is how many files a change or a piece names.
const MostPaths = 20

// withFiles returns the latest few of some paths and some later ones.
func withFiles(paths, later []string) []string {
	all := slices.Concat(later, filter(paths, func(path string) bool { return !slices.Contains(later, path) }))
	return all[:min(len(all), MostPaths)]
}

// changeOf returns the change that an entry made on a branch, if it made one.
func changeOf(e format.Entry, branch string) (c FileChange, ok bool) {
	if !trail.ChangesFiles(e) {
		return c, false
	}
	c = FileChange{At: e.At, Branch: branch, Indirect: !trail.Edits(e)}
	if e.Path != "" {
		c.Paths = []string{e.Path}
	}
	return c, true
}

// NoteChange adds to the changes that no piece has been credited with.
func (x *Session) NoteChange(c FileChange) {
	c.Paths = filter(c.Paths, func(path string) bool { return !namesSecret(format.File{Path: path}) })
	c.Last, c.Paths, x.ChangesUntil = c.At, withFiles(nil, c.Paths), max(x.ChangesUntil, c.At)
	changes := slices.Clip(x.Changes)
	if n := len(changes) - 1; n >= 0 && changes[n].Branch == c.Branch && (c.Indirect || !changes[n].Indirect) {
		if c.Indirect && !changes[n].Indirect {
			return
		}
		c.At, c.Paths, changes = changes[n].At, withFiles(changes[n].Paths, c.Paths), changes[:n:n]
	}
	x.Changes = append(changes, c)
}

// readChanges notes the changes in a section of a transcript that are news. A hook knows the branch for sure, so
// what a transcript says against it is in doubt.
func (x *Session) readChanges(items []trail.Item) {
	const lag = 2000 // milliseconds from a hook to its row, at most
	known := max(x.ChangesUntil, x.EditedAt)
	if x.Hooked && known != 0 {
		known += lag
	}
	for _, it := range items {
		if known != 0 && it.At <= known {
			continue
		}
		if c, ok := changeOf(it.Entry, it.Branch); ok {
			c.Indirect = c.Indirect || x.Hooked && c.Branch != x.Branch && c.Branch != ""
			if x.Hooked && it.Kind != format.CommitEntry && (x.Work == "" || !c.Indirect) {
				c.Branch = x.Branch
			}
			x.NoteChange(c)
		}
	}
}

// TakeChanges returns the changes that no piece has been credited with, and forgets them.
func (x *Session) TakeChanges() (changes []FileChange) {
	changes, x.Changes = x.Changes, nil
	return changes
}

// Credit records a change in its session's piece, which is then on the change's branch and, if it was finished
// before, open again.
func (s *State) Credit(x *Session, c FileChange) {
	p := s.Piece(x.Work)
	if c.Branch != "" && c.Branch != p.Branch && (c.Last >= p.ChangedAt || x.EditedAt == p.ChangedAt) {
		s.MovePiece(p, c.Branch)
	}
	p.ChangedAt, p.Files, x.EditedAt = max(p.ChangedAt, c.Last), withFiles(p.Files, c.Paths), max(x.EditedAt, c.Last)
	if p.DoneAt > p.OpenedAt && c.Last > p.DoneAt {
		p.OpenedAt = c.Last
	}
}

// MovePiece puts a piece on another branch.
func (s *State) MovePiece(p *format.Piece, branch string) {
	p.Branch = branch
	p.ChangedAt++ // on another machine, the later change wins
}

// HandFiles moves the files that a session edited last from one piece's list to another's.
func (s *State) HandFiles(x *Session, from, to *format.Piece) {
	edited := func(path string) bool {
		i := s.fileIndex(path)
		return i >= 0 && s.Files[i].SessionID == x.ID
	}
	to.Files = withFiles(to.Files, filter(from.Files, edited))
	from.Files = filter(from.Files, func(path string) bool { return !edited(path) })
}
