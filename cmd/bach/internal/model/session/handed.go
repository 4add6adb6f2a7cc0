package session

import (
	"slices"
	"strings"

	"bach/format"
)

// MarkHanded marks everything that a hand-off's snapshot brought into the state as another person's. It
// assumes that none of the snapshot's items were here before.
func (s *State) MarkHanded(snap *format.Snapshot) {
	brought := map[string]bool{}
	for _, x := range snap.Summary.Sessions {
		brought[x.ID] = true
	}
	for _, piece := range snap.Summary.Work {
		first, _, _ := strings.Cut(piece.ID, "+")
		own := s.Piece(piece.ID)
		if own == nil || !brought[first] && !slices.Contains(piece.Past, first) {
			continue
		}
		own.Handed, own.Said = true, slices.Clone(own.Said)
		for i, words := range own.Said {
			own.Said[i].Handed = words.Handed || brought[words.SessionID] ||
				slices.Contains(piece.Past, words.SessionID)
		}
	}
	for _, task := range slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks) {
		brought[task.UID] = true
	}
	for _, note := range snap.Memory {
		brought[note.Identity()] = true
	}
	for i, x := range s.Sessions {
		s.Sessions[i].Handed = x.Handed || brought[x.ID]
	}
	for i, task := range s.Tasks {
		s.Tasks[i].Handed = task.Handed || brought[task.UID]
	}
	for i, note := range s.Memory {
		s.Memory[i].Handed = note.Handed || brought[note.Identity()]
	}
}
