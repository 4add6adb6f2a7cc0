package brief

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

func (d *draft) notes() {
	d.heading("Notes, newest first")
	const most = 200 // more than any budget has room for
	notes := slices.Clone(d.State.Memory)
	for _, n := range d.SharedNotes[:min(len(d.SharedNotes), most)] {
		if !slices.ContainsFunc(d.State.Memory, func(own format.Note) bool { return own.Content == n.Content }) {
			notes = append(notes, n)
		}
	}
	if len(d.SharedNotes) > 0 {
		slices.SortStableFunc(notes, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	}
	for i, n := range notes[:min(len(notes), most)] {
		wants := recentNote
		if i >= 10 {
			wants = olderNote
		}
		label := fmt.Sprintf("Note %d%s", n.ID, fromHandOff(n.Handed))
		d.citeText(noteKind, label, n.Content, " (whole: `bach memory read`)", phrase.Shorten, wants...).rank = i
	}
	if more := len(notes) - most; more > 0 {
		d.hide(noteKind, more)
	}
	if row := d.Parent; row != nil && row.Trigger != format.OnLoad && row.Notes != row.Name && row.Notes != "" {
		pointer := fmt.Sprintf(" (whole: `bach snapshot show %d`)", row.ID)
		d.citeText(noKind, fmt.Sprintf("Notes on snapshot %d", row.ID), row.Notes, pointer, phrase.Shorten,
			snapshotNotes...)
	}
}
