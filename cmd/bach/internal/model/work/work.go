// Package work decides which piece of work a session belongs to, what phase each piece is in, and which one
// leads a briefing. These are the rules of docs/resume.md. A session that has had a prompt but belongs to
// no piece is called a passing question.
//
// Only Decide, NoteLeftovers, Trim, Inform and the methods in change.go change the state.
// Nothing here reads a file or a clock:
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
	// Dirty returns the files that git reports as changed here. known is false if git cannot say.
	Dirty() (files []format.File, known bool)
	Stashes() []repo.Stash
	Stashed(commit string) (files []string, known bool)
	FateOf(branch string) repo.BranchFate
	Renamed(branch string, since format.Time) (now string)
	HasHad(branch string) bool // it exists, or has lately been checked out here
	// Merged returns the last commit of a branch if all of its changes are in the default one, or else nil. The
	// commit has files only if it may not be the branch's own.
	Merged(branch string) (last *repo.Commit, known bool)
	// Committed returns the files that a branch's commits have changed since a time, apart from the commits that
	// the other branches or hashes have.
	Committed(branch string, since format.Time, others ...string) (files []string, known bool)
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
	// ResetsAt is when the usage limit that has cut it off is lifted, if the host has said.
	ResetsAt format.Time `json:"resets_at,omitzero"`
	Root     string      `json:"root,omitempty"` // of its work tree, if that is another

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
		said := s.UpdatedAt
		for _, x := range slices.Backward(b.sessionsOf(p.ID)) {
			s.Host, s.UpdatedAt, s.Stop, s.ResetsAt = x.Host, max(x.UpdatedAt, said), x.Stop, x.ResetsAt
			request := session.Request(x.Session)
			if trail.StatesRequest(request) && request != phrase.CarryOn && x.UpdatedAt >= said {
				s.Request = request
			}
			if !slices.Contains(s.Sessions, x.ID) {
				s.Sessions = append(s.Sessions, x.ID)
			}
		}
		if s.State != CutOff {
			s.ResetsAt = 0
		}
		all = append(all, s)
	}
	// Sort by position in the session list, not by clock, where a piece has its last session. As a uint, -1 sorts last.
	place := map[string]uint{}
	for _, s := range all {
		i := slices.IndexFunc(b.Sessions, func(x session.Session) bool { return x.Work == s.ID })
		if i < 0 || b.leftSince(s.ID, b.Sessions[i].UpdatedAt) {
			i = slices.IndexFunc(b.Sessions, func(x session.Session) bool { return x.UpdatedAt <= s.UpdatedAt })
		}
		place[s.ID] = uint(i)
	}
	slices.SortStableFunc(all, func(x, y Summary) int {
		return cmp.Or(cmp.Compare(place[x.ID], place[y.ID]), cmp.Compare(y.UpdatedAt, x.UpdatedAt))
	})
	return all
}

func (b Board) status(p format.Piece) Phase {
	sessions := b.sessionsOf(p.ID)
	switch {
	case p.Done(), b.takenBack(p, sessions):
		return Done
	case slices.ContainsFunc(sessions, b.running):
		return Running
	case len(sessions) > 0 && b.cutOff(sessions[0]) && !b.leftSince(p.ID, sessions[0].UpdatedAt):
		return CutOff
	}
	return Waiting
}

// takenBack reports whether undos have left nothing of a piece: no prompt, no edit and no task.
func (b Board) takenBack(p format.Piece, sessions []session.Session) bool {
	remains := func(x session.Session) bool { return x.Goal != "" || !trail.HasRewound(b.Abridged(x)) }
	return len(sessions) > 0 && len(p.Said) == 0 && p.Left == "" && !slices.ContainsFunc(sessions, remains) &&
		len(b.OpenTasksOf(p.ID)) == 0
}

// leftSince reports whether a session has been in a piece after a time, and has gone on to another.
func (b Board) leftSince(id string, at format.Time) bool {
	later := func(s format.Stint) bool { return s.Work == id && s.Until > at }
	return slices.ContainsFunc(b.Sessions, func(x session.Session) bool { return slices.ContainsFunc(x.Stints(), later) })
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

// PieceOf returns the piece that a session was part of at a time, or "".
func (b Board) PieceOf(id string, at format.Time) string {
	if x := b.Session(id); x != nil {
		return x.WorkAt(at)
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
