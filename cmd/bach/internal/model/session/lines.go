package session

import (
	"maps"
	"slices"

	"bach/format"
)

// On one machine, each task or note belongs to one line, and its number is unique across all lines.

// preservingSaved runs a housekeeping change without making a saved state count as unsaved.
func (s *State) preservingSaved(change func()) {
	saved := s.digest() == s.Saved
	change()
	if saved {
		s.MarkItemsSaved()
	}
}

// MarkItemsSaved says that the tasks and notes, as they are now, are those of the parent.
func (s *State) MarkItemsSaved() { s.Saved = s.digest() }

// CedeItems removes the items that other holds or has deleted, except those that kept holds. Each gets a
// mark in the ledger, so that its absence is not taken for a deletion here.
func (s *State) CedeItems(other, kept *State) {
	theirs, ours := maps.Collect(other.fates()), maps.Collect(kept.fates())
	there, here := readLedger(other.Settled), readLedger(s.Settled)
	goes := func(id identity) bool {
		m := mark{fate: alive}
		if there[id].fate == deleted && there[id].outranks(here[id]) {
			m = there[id]
		}
		if ours[id] != 0 || theirs[id] == 0 && m.fate == alive {
			return false
		}
		s.Settled += " " + m.word(id)
		return true
	}
	s.preservingSaved(func() {
		s.Tasks = filter(s.Tasks, func(t format.Task) bool { return !goes(taskIdentity(t)) })
		s.Memory = filter(s.Memory, func(n format.Note) bool { return !goes(noteIdentity(n)) })
	})
	s.Settled = readLedger(s.Settled).String()
}

// ApplyTombstones applies another line's ledger to this line's items, where its marks are newer.
func (s *State) ApplyTombstones(settled string, now format.Time) {
	ours, theirs, before := readLedger(s.Settled), readLedger(settled), s.Settled
	for id := range s.fates() {
		if m := theirs[id]; m.count > 0 && m.outranks(ours[id]) {
			s.Settled += " " + m.word(id)
		}
	}
	if s.Settled != before {
		s.applyLedger(s.Clone(), new(State), now)
	}
}

// RenumberAround renumbers the items whose numbers other lines use.
func (s *State) RenumberAround(others []*State) {
	tasks, notes := map[int]bool{}, map[int]bool{}
	for _, other := range others {
		s.LastTask, s.LastNote = max(s.LastTask, other.LastTask), max(s.LastNote, other.LastNote)
		for _, t := range other.Tasks {
			tasks[t.ID] = true
		}
		for _, n := range other.Memory {
			notes[n.ID] = true
		}
	}
	s.preservingSaved(func() {
		for i, t := range s.Tasks {
			if tasks[t.ID] {
				s.Tasks[i].ID = 0
			}
		}
		for i, n := range slices.Backward(s.Memory) {
			if notes[n.ID] {
				s.LastNote++
				s.Memory[i].ID = s.LastNote
			}
		}
		s.renumberItems()
	})
}

// InheritNotes takes over the notes of another line.
func (s *State) InheritNotes(other *State) {
	own := noteSet(s.Memory)
	s.addNotes(filter(other.Memory, func(n format.Note) bool { return !own[noteIdentity(n)] }))
	other.CedeItems(&State{Items: Items{Memory: s.Memory}}, new(State))
}

// InheritPiece moves a piece here from a line whose work tree is gone, with its sessions, their files and its tasks.
func (s *State) InheritPiece(from *State, id string, tasks []format.Task) {
	s.JoinPieces([]format.Piece{*from.Piece(id)})
	from.DropPieces(map[string]bool{id: true})
	for _, x := range filter(from.Sessions, func(x Session) bool { return x.Work == id }) {
		from.DropSession(x.ID)
		if s.Session(x.ID) == nil {
			s.AddSession(x)
			s.SortSession(x.ID)
			s.addFiles(filter(from.Files, func(f format.File) bool { return f.SessionID == x.ID }))
		}
	}
	s.Revive(tasks)
	from.CedeItems(s, new(State))
	s.Recorded = true
}
