package txn

import (
	"bach/format"
	"bach/index"
)

// markOldHandOffs marks as another person's the hand-offs that an earlier release imported without that mark.
// Their snapshots are recognised by their line.
func (t *Tx) markOldHandOffs() {
	q, folder := index.InLine(format.HandOffLine), t.Project.Folder()
	q.Match = func(row format.Row) bool { return row.Origin != "" } // only earlier releases set it
	rows, _ := folder.PeekFind(q)                                   // a briefing works without the index
	for _, row := range rows {
		if snap := folder.Lookup(row.Hash); snap != nil {
			t.State.MarkHanded(snap)
		}
	}
}
