package session

import (
	"slices"

	"bach/format"
)

// NoteLoaded completes a load. The snapshots for which reaches is true are ancestors of the loaded one, so
// they are no longer merge parents.
func (s *State) NoteLoaded(reaches func(format.Hash) bool) {
	s.Merged, s.Chosen = slices.DeleteFunc(s.Merged, reaches), false
}

// NoteChosen records whether the user has loaded a snapshot other than the latest.
func (s *State) NoteChosen(chosen bool) { s.Chosen = chosen }

// NoteDiverged caches the arrivals that need a merge.
func (s *State) NoteDiverged(arrivals []format.Row) {
	s.Diverged = nil
	for _, row := range arrivals {
		s.Diverged = append(s.Diverged, row.Identity())
	}
}

// ReplaceParent updates the parent's hash after an undelete has changed it. It reports whether was is the parent.
func (s *State) ReplaceParent(was, now format.Hash) bool {
	if s.Parent != was {
		return false
	}
	s.Parent = now
	return true
}

// NoteForeign records whether some of the state may be another person's.
func (s *State) NoteForeign(foreign bool) { s.Foreign = foreign }

// MarkUnsaved records a change that only a session's log shows.
func (s *State) MarkUnsaved() { s.Recorded = true }

// DropOwedSave cancels the pending save that an event requested.
func (s *State) DropOwedSave() { s.SaveOwed = nil }
