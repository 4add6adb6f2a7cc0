package session

import (
	"cmp"
	"slices"

	"bach/format"
)

// How much history a snapshot carries.
const (
	MaxDone       = 20
	savedSessions = 3
)

// Snapshot returns the state under the given header. A safety snapshot lists
// every finished task, since its job is to undo their reopening.
func (s *State) Snapshot(h format.Header) *format.Snapshot {
	h.Parent = s.Parent
	snap := &format.Snapshot{
		Header: h, OpenTasks: s.OpenTasks(h.SessionID), Memory: slices.Clone(s.Memory), Files: slices.Clone(s.Files),
		Summary: format.Summary{DoneTasks: s.DoneTasks(), Git: s.Git},
	}
	if done := snap.Summary.DoneTasks; h.Trigger != format.OnLoad {
		snap.Summary.DoneTasks = done[:min(len(done), MaxDone)]
	}
	for _, x := range s.Sessions {
		if x.Goal != "" && len(snap.Summary.Sessions) < savedSessions {
			snap.Summary.Sessions = append(snap.Summary.Sessions, x.Session)
		}
	}
	return snap
}

// MarkSaved records that the state now equals the snapshot h.
func (s *State) MarkSaved(h format.Hash) {
	s.Parent, s.Saved = h, s.digest()
	s.Recorded, s.Restored, s.Chosen = false, false, false
}

// Of returns the state that a snapshot holds.
func Of(h format.Hash, snap *format.Snapshot) *State {
	s := New()
	s.Load(h, snap)
	return s
}

// Load makes the open tasks, memory and files exactly the snapshot's, and brings
// back its finished tasks and sessions. Tasks that were finished here stay, and
// give way where the snapshot uses their number.
func (s *State) Load(h format.Hash, snap *format.Snapshot) {
	theirs := byUID(snap.OpenTasks, snap.Summary.DoneTasks)
	finished := filter(s.Tasks, func(t format.Task) bool { return !t.Open() && theirs[t.UID] == nil })
	// What the snapshot left unnumbered is numbered by the snapshot alone, so
	// that a second load gives the same result.
	alone := State{Tasks: slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks), Memory: slices.Clone(snap.Memory)}
	alone.tidy()
	s.Tasks, s.Memory, s.Files = append(alone.Tasks, finished...), alone.Memory, slices.Clone(snap.Files)
	s.tidy()
	s.loadSessions(snap.Summary.Sessions)
	s.MarkSaved(h)
	s.Git, s.Restored = snap.Summary.Git, true
}

// loadSessions adds the records. Where this machine has the session too, its
// own record stands unless the other went on from it.
func (s *State) loadSessions(records []format.Session) {
	var added []Session
	for _, record := range records {
		switch own := s.Session(record.ID); {
		case own == nil:
			added = append(added, Session{Session: record})
		case own.UpdatedAt < record.UpdatedAt:
			own.Session = record
		}
	}
	s.Sessions = append(s.Sessions, added...)
	slices.SortStableFunc(s.Sessions, func(a, b Session) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	s.trimSessions()
}
