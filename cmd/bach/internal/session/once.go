package session

import (
	"slices"
	"strings"
	"time"

	"bach/format"
)

// An event counts once, and a briefing comes once.

// NoteApplied remembers an event for as long as it may turn up in the spool: the
// last few, and those that are there now.
func (s *State) NoteApplied(id string, spooled []Event) {
	const few = 8
	old := max(0, len(s.Applied)-few)
	waiting := filter(s.Applied[:old], func(id string) bool {
		return slices.ContainsFunc(spooled, func(e Event) bool { return e.ID == id })
	})
	s.Applied = slices.Concat(waiting, s.Applied[old:], []string{id})
}

// An Echo is a recent event that may come again by another hook file.
type Echo struct {
	Digest uint32      `json:"digest"`
	At     format.Time `json:"at"`
	Via    string      `json:"via"` // the files that it has come by, with spaces between
}

// Echoed reports whether e has just come by another hook file, as when a host runs
// both a project's hooks and the user's.
func (s *State) Echoed(e Event) bool {
	const life, most = 20 * time.Second, 16
	if e.Via == "" {
		return false
	}
	s.Echoes = filter(s.Echoes[max(0, len(s.Echoes)-most):], func(old Echo) bool { return e.At.Sub(old.At) < life })
	for i, old := range s.Echoes {
		if old.Digest == e.Digest && !slices.Contains(strings.Fields(old.Via), e.Via) {
			s.Echoes[i].Via += " " + e.Via
			return true
		}
	}
	s.Echoes = append(s.Echoes, Echo{e.Digest, e.At, e.Via})
	return false
}

// A Handover says that bach is starting a host with the briefing in its first prompt.
type Handover struct {
	Host    string      `json:"host"`
	Session string      `json:"session_id"` // that the briefing tells of
	At      format.Time `json:"at"`
}

// takesOver reports whether the start e may be the one that a handover is for. If
// its prompt has no briefing after all, it gets one then.
func (s *State) takesOver(x *Session, e Event) bool {
	h := s.Handover
	if h == nil || h.Host != e.Host || x.Goal != "" || e.At.Sub(h.At) > time.Hour {
		return false
	}
	x.Continues, s.Handover = h.Session, nil
	return true
}
