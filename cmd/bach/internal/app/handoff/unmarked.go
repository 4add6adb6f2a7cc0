package handoff

import (
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/index"
)

// MarkEarlier marks as another person's the hand-offs that an earlier release imported without that mark.
// Their snapshots are recognised by their line.
func MarkEarlier(t *txn.Tx) {
	st, err := t.Store()
	if err != nil { // a briefing works without the index, and the next one tries again
		return
	}
	q := index.InLine(format.HandOffLine)
	q.Match = func(row format.Row) bool { return row.Origin != "" } // only earlier releases set it
	rows, _ := st.Find(q)                                           // the next briefing tries again
	for _, row := range rows {
		if snap := t.Project.Folder().Lookup(row.Hash); snap != nil {
			t.State.MarkHanded(snap)
		}
	}
}
