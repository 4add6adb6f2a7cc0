// Package work decides which piece of work a session belongs to, what phase each piece is in, and which one
// leads a briefing. These are the rules of docs/resume.md. A session that has had a prompt but belongs to
// no piece is called a passing question.
//
// Only Decide, Trim and the methods in change.go change the state. Nothing here reads a file or a clock:
// those come from the World.
package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A World supplies the facts that the live state does not record. Its methods may run git.
type World interface {
	Now() format.Time
	Branch() string // the branch that is checked out
	DefaultBranch() string
	Uncommitted() []format.File
	// FateOf reports whether a branch other than the default exists and has been merged.
	FateOf(branch string) repo.BranchFate
	Alive(session.Session) bool
	Abridged(session.Session) []format.Entry
}

// A Board is a line's live state together with its World.
type Board struct {
	*session.State
	World
}

// A Phase is the status of a piece.
type Phase string

// The phases of a piece.
const (
	Done    Phase = "done"
	Running Phase = "running"
	CutOff  Phase = "cut_off"
	Waiting Phase = "waiting"
)

// A Summary is a piece as it is listed.
type Summary struct {
	ID        string      `json:"id"`
	Title     string      `json:"title"`
	State     Phase       `json:"state"`
	Branch    string      `json:"branch"`
	Host      string      `json:"host"`
	UpdatedAt format.Time `json:"updated_at"`
	Request   string      `json:"request"`
	Sessions  []string    `json:"sessions"` // oldest first
	// Stop is how its last turn ended, if it has.
	Stop format.Outcome `json:"stop,omitempty"`
	Root string         `json:"root,omitempty"` // of its work tree, if that is another

	Piece format.Piece `json:"-"`
}

// sessionsOf returns the records of a piece's sessions, most recently active first.
func (b Board) sessionsOf(id string) (all []session.Session) {
	for _, x := range b.Sessions {
		if x.Work == id {
			all = append(all, x)
		}
	}
	return all
}

// Summaries returns the pieces, most recently active first.
func (b Board) Summaries() (all []Summary) {
	for _, p := range b.Work {
		s := Summary{
			ID: p.ID, Title: p.Title, State: b.status(p), Branch: p.Branch, UpdatedAt: p.StartedAt, Request: p.Title,
			Sessions: slices.Clone(p.Past), Piece: p,
		}
		for _, w := range p.Said {
			s.UpdatedAt = max(s.UpdatedAt, w.At)
			if w.Kind == format.PromptEntry && trail.StatesRequest(w.Text) {
				s.Request = w.Text
			}
		}
		for _, x := range slices.Backward(b.sessionsOf(p.ID)) {
			s.Host, s.UpdatedAt, s.Stop = x.Host, x.UpdatedAt, x.Stop
			if request := session.Request(x.Session); trail.StatesRequest(request) && request != phrase.CarryOn {
				s.Request = request
			}
			if !slices.Contains(s.Sessions, x.ID) {
				s.Sessions = append(s.Sessions, x.ID)
			}
		}
		all = append(all, s)
	}
	// Sort by position in the session list, not by clock. As a uint, the -1 of a piece without sessions sorts last.
	place := func(s Summary) uint {
		return uint(slices.IndexFunc(b.Sessions, func(x session.Session) bool { return x.Work == s.ID }))
	}
	slices.SortStableFunc(all, func(x, y Summary) int { return cmp.Compare(place(x), place(y)) })
	return all
}

func (b Board) status(p format.Piece) Phase {
	sessions := b.sessionsOf(p.ID)
	switch {
	case p.Done():
		return Done
	case slices.ContainsFunc(sessions, b.running):
		return Running
	case len(sessions) > 0 && b.cutOff(sessions[0]):
		return CutOff
	}
	return Waiting
}

func (b Board) running(x session.Session) bool { return x.Stop == "" && x.EndedAt == 0 && b.Alive(x) }

// Running returns the sessions that are in a turn now.
func (b Board) Running() []session.Session {
	return slices.DeleteFunc(slices.Clone(b.Sessions), func(x session.Session) bool { return x.Goal == "" || !b.running(x) })
}

func (b Board) cutOff(x session.Session) bool {
	return stoppedByHost(x) || x.Stop == "" && !b.running(x)
}

func stoppedByHost(x session.Session) bool {
	return x.Stop == format.UsageLimit || x.Stop == format.HostError
}

func (b Board) hasOwnBranch(p format.Piece) bool {
	return p.Branch != "" && p.Branch != b.DefaultBranch()
}

// merged reports whether a piece's own branch was merged, or was seen here and deleted. A piece that has
// been reopened counts as merged only after it has changed again.
func (b Board) merged(p format.Piece) bool {
	if !b.hasOwnBranch(p) || p.DoneAt != 0 && p.ChangedAt < p.OpenedAt {
		return false
	}
	fate := b.FateOf(p.Branch)
	if fate.Exists {
		b.NoteBranchSeen(p.Branch)
		return fate.MergedCommitAt >= p.StartedAt/1000*1000 // git keeps whole seconds
	}
	return slices.Contains(b.SeenBranches, p.Branch)
}

// superseded reports whether a piece has no open task, and a later one has begun on its branch. A piece
// last saved through MCP is never superseded: the agent saved its progress, and did not say that it was
// done.
func (b Board) superseded(p format.Piece) bool {
	if sessions := b.sessionsOf(p.ID); len(sessions) > 0 && sessions[0].Host == session.MCP {
		return false
	}
	last := max(p.StartedAt, p.OpenedAt)
	return len(b.OpenTasksOf(p.ID)) == 0 && slices.ContainsFunc(b.Work, func(later format.Piece) bool {
		return later.ID != p.ID && later.Branch == p.Branch && later.StartedAt > max(last, p.ChangedAt) &&
			(p.Scripted || !later.Scripted)
	})
}

// uncommitted returns a piece's files that git reports as changed: those that its sessions edited, and
// those with no known editor that changed while one of its sessions was active.
func (b Board) uncommitted(p format.Piece) (paths []string) {
	const slack = 2000 // milliseconds
	sessions := b.sessionsOf(p.ID)
	for _, f := range b.Uncommitted() {
		attributed := func(known format.File) bool { return known.Path == f.Path && known.SessionID != "" }
		i := slices.IndexFunc(b.Files, attributed)
		meanwhile := func(x session.Session) bool {
			return f.ModifiedAt >= x.StartedAt && f.ModifiedAt <= x.UpdatedAt+slack
		}
		if i >= 0 && b.PieceOf(b.Files[i].SessionID, b.Files[i].ModifiedAt) == p.ID ||
			i < 0 && slices.ContainsFunc(sessions, meanwhile) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// PieceOf returns the piece that a session was part of at a time, or "".
func (b Board) PieceOf(id string, at format.Time) string {
	if x := b.Session(id); x != nil && at != 0 && at < x.WorkFrom {
		return x.WorkBefore
	} else if x != nil {
		return x.Work
	}
	for _, p := range b.Work {
		if slices.Contains(p.Past, id) {
			return p.ID
		}
	}
	return ""
}

// OpenTasksOf returns the open tasks that a piece's sessions have mirrored.
func (b Board) OpenTasksOf(id string) (tasks []format.Task) {
	for _, t := range b.Tasks {
		if t.Open() && t.SessionID != "" && b.PieceOf(t.SessionID, t.CreatedAt) == id {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Describe returns a piece's phase in a few words.
func (s Summary) Describe() string {
	switch {
	case s.State != CutOff:
		return string(s.State)
	case s.Stop == format.UsageLimit:
		return "cut off by a usage limit"
	case s.Stop == format.HostError:
		return "cut off by an error"
	}
	return "cut off"
}
