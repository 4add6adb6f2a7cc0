package handoff

import (
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/index"
)

// MarkEarlier marks what came in the hand-offs that an earlier release took in, which said
// nothing of whose they were. Their snapshots are known by their line.
func MarkEarlier(t *txn.Tx) {
	st, err := t.Store()
	if err != nil { // a briefing does without the index, and the next one sees to it
		return
	}
	q := index.InLine(format.HandOffLine)
	q.Match = func(row format.Row) bool { return row.Origin != "" } // today's name no machine
	rows, _ := st.Find(q)                                           // likewise
	for _, row := range rows {
		if snap := t.Project.Folder().Lookup(row.Hash); snap != nil {
			t.State.MarkHanded(snap)
		}
	}
}
