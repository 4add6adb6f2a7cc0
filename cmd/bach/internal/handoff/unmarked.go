package handoff

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/format"
	"bach/index"
)

// MarkEarlier marks what came in the hand-offs that an earlier release took in, which said
// nothing of whose they were. Their snapshots are known by their line.
func MarkEarlier(t *project.Tx) {
	st, err := t.Store()
	if err != nil { // a briefing does without the index, and the next one sees to it
		return
	}
	q := index.InLine(format.HandOffLine)
	q.Match = func(row format.Row) bool { return row.Origin != "" } // today's name no machine
	rows, _ := st.Find(q)                                           // likewise
	for _, row := range rows {
		if snap := t.Folder().Recall(row.Hash); snap != nil {
			markAsIn(t.State, snap)
		}
	}
}

// markAsIn marks all that a hand-off's snapshot has brought into the state. It had lost what was the user's.
func markAsIn(s *session.State, snap *format.Snapshot) {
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
			own.Said[i].Handed = words.Handed || brought[words.SessionID] || slices.Contains(piece.Past, words.SessionID)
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
