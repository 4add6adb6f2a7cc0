package session

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// CLI is the host of sessions that bach's own commands start.
const CLI = "cli"

// A Session is a session's stored record, plus the fields that stay on this machine.
type Session struct {
	format.Session

	Transcript string `json:"transcript,omitempty"` // the host's file
	// Owed is the cause of a briefing that is still to be given. If Late is set, it waits for the next prompt.
	Owed BriefingCause `json:"briefing_owed,omitempty"`
	Late bool          `json:"briefing_late,omitzero"`
	// PickUp means that work from elsewhere has not been picked up since its start.
	PickUp bool `json:"pick_up_owed,omitzero"`
	// Peak is the token count at the end of the last turn, or 0 after a compaction.
	Peak int64 `json:"peak_tokens,omitzero"`
	// Early holds task updates whose hooks arrived before the one that creates the task.
	Early []Item `json:"early_updates,omitempty"`
	// Unpaired are the changes to the task list that only a hook, or only the
	// transcript, has reported so far.
	Unpaired []string `json:"unpaired,omitempty"`
	// StopAt is the time of the latest entry that affected Stop.
	StopAt format.Time `json:"stop_at,omitzero"`
	// Changes are those that no piece has been credited with yet, oldest first. EditedAt is the time of the last
	// edit that one has, and ChangesUntil that of the last change which has been seen.
	Changes      []FileChange `json:"changes,omitempty"`
	EditedAt     format.Time  `json:"edited_at,omitzero"`
	ChangesUntil format.Time  `json:"changes_until_at,omitzero"`
	// Pinned is a branch on which it stays in its piece, because the user has put it there.
	Pinned string `json:"pinned,omitempty"`
	// PresumedOver is the session whose piece it joined only because that one seemed to be over.
	PresumedOver string `json:"presumed_over,omitempty"`
	// Informed has, for other sessions of its piece, up to when it has been told what they did.
	Informed map[string]format.Time `json:"informed,omitempty"`

	Hooked  bool   `json:"hooked,omitzero"`   // a hook has fired for it
	Offer   *Offer `json:"offer,omitzero"`    // until it has a piece
	Resumed bool   `json:"resumed,omitzero"`  // bach resume started it
	Cleared bool   `json:"cleared,omitzero"`  // it began with /clear
	Process string `json:"process,omitempty"` // the host's process, as far as a hook could tell
	// Followed is the size that the transcript had when it was last read to its end.
	Followed int64 `json:"followed,omitzero"`
}

// An Offer is the work that a session was told about, as it stood at the session's first prompt.
type Offer struct {
	Piece  string   `json:"piece"` // or a passing question; empty if there was none
	CutOff bool     `json:"cut_off,omitzero"`
	Files  []string `json:"files,omitempty"` // the piece's uncommitted files
	Tasks  []string `json:"tasks,omitempty"` // the UIDs of its open tasks
}

// A BriefingCause is the reason for a briefing. The empty one means none is due.
type BriefingCause string

// The causes of a briefing.
const (
	Fresh   BriefingCause = "fresh"   // the model's context is new or was compacted
	Cleared BriefingCause = "cleared" // the user emptied it on purpose
)

// NewID returns the ID for a session that no host has named.
func NewID(now format.Time) string {
	return fmt.Sprintf("session_%s_%04x", now.Local().Format("20060102_150405"), rand.IntN(1<<16))
}

// Session returns the session that has this ID, or nil.
func (s *State) Session(id string) *Session {
	if i := s.sessionIndex(id); i >= 0 {
		return &s.Sessions[i]
	}
	return nil
}

func (s *State) sessionIndex(id string) int {
	return slices.IndexFunc(s.Sessions, func(x Session) bool { return x.ID == id })
}

// ErrNoSession reports an ID that is not known.
var ErrNoSession = errors.New("no session matches")

// SessionIDs returns the IDs of the sessions and of the tasks' owners.
func (s *State) SessionIDs() (ids []string) {
	for _, x := range s.Sessions {
		ids = append(ids, x.ID)
	}
	for _, t := range s.Tasks {
		ids = append(ids, t.SessionID)
	}
	return ids
}

// SessionAndPieceIDs is [State.SessionIDs] with the IDs of the pieces.
func (s *State) SessionAndPieceIDs() []string {
	ids := s.SessionIDs()
	for _, p := range s.Work {
		ids = append(ids, p.ID)
	}
	return ids
}

// ShortestID is how much of an ID must be typed where anything shorter would name a new session.
const ShortestID = 8

// Abbreviates reports whether what was typed is the start of an ID. The "+2" of a piece's ID must be typed too.
func Abbreviates(typed, id string) bool {
	start, typedNumber, _ := strings.Cut(typed, "+")
	first, number, _ := strings.Cut(id, "+")
	return strings.HasPrefix(first, start) && number == typedNumber
}

// Named returns the session that an ID stands for, whole or as bach prints it, or nil. A piece's ID that is no
// session's stands for its latest session. A shorter start is left for the name of a new session.
func (s *State) Named(id string) *Session {
	const generated = 30 // bytes; an ID that a person has chosen is shorter, and is printed whole
	if x := s.Session(id); x != nil || len(id) < ShortestID && !strings.Contains(id, "+") {
		return x
	}
	if whole, err := ExpandID(s.SessionIDs(), id); err == nil && (len(whole) >= generated || strings.Contains(id, "+")) {
		return s.Session(whole)
	}
	inPiece := func(x Session) bool { return x.Work == id || phrase.ShortSession(x.Work) == id }
	if i := slices.IndexFunc(s.Sessions, inPiece); i >= 0 {
		return &s.Sessions[i]
	}
	return nil
}

// ExpandID returns the only one of ids that prefix abbreviates.
func ExpandID(ids []string, prefix string) (string, error) {
	if slices.Contains(ids, prefix) {
		return prefix, nil
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
	ids = filter(distinct, func(id string) bool { return Abbreviates(prefix, id) })
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("%w %q", ErrNoSession, prefix)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%q is ambiguous: it matches the sessions %s", prefix, strings.Join(ids, ", "))
}

// Touch makes the session the most recently active one, opening it if need be.
// The place in the list, not the clock, says which is the most recent.
func (s *State) Touch(id, host, branch string, now format.Time) *Session {
	x := Session{Session: format.Session{ID: id, Host: host, StartedAt: now}}
	if i := s.sessionIndex(id); i >= 0 {
		x = s.Sessions[i]
		s.Sessions = slices.Delete(s.Sessions, i, i+1)
	}
	if host != CLI {
		x.Host = host
	}
	x.Branch, x.UpdatedAt, x.EndedAt = branch, now, 0
	s.Sessions = slices.Insert(s.Sessions, 0, x)
	return &s.Sessions[0]
}

// Idle reports whether a session has no prompt, no reply and no open task.
func (s *State) Idle(x Session) bool {
	return x.Goal == "" && x.Reply == "" && !s.OwnsOpenTask(x.ID)
}

// OwnsOpenTask reports whether a session has mirrored a task that is still to do.
func (s *State) OwnsOpenTask(id string) bool {
	return slices.ContainsFunc(s.Tasks, func(t format.Task) bool { return t.SessionID == id && t.Open() })
}

// SortSession moves a session that was found in a transcript to its position by UpdatedAt.
func (s *State) SortSession(id string) {
	i := s.sessionIndex(id)
	x := s.Sessions[i]
	s.Sessions = slices.Delete(s.Sessions, i, i+1)
	at := slices.IndexFunc(s.Sessions, func(other Session) bool { return other.UpdatedAt <= x.UpdatedAt })
	if at < 0 {
		at = len(s.Sessions)
	}
	s.Sessions = slices.Insert(s.Sessions, at, x)
}
