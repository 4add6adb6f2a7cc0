package trail

import (
	"slices"

	"bach/format"
)

// A Shortcut marks a record that holds only a trail's tail, from the end of a stored part. A save or a
// briefing need read no further back in the log.
type Shortcut struct {
	Before format.Hash `json:"before"` // the hash of that part
	// Outline is what [Abridge] keeps of the entries before.
	Outline []format.Entry `json:"outline"`
	Steps   int            `json:"steps"` // how many entries came before
	Rules   int            `json:"rules"` // how many redaction rules were in force
}

// Reaches reports whether r may change a trail further back than its last few turns.
func (r Record) Reaches() bool {
	rewinds := func(it Item) bool { return it.Kind == Rewind || it.Kind == format.RewoundEntry }
	return r.Base != nil || r.Restart || slices.ContainsFunc(r.Heard, rewinds) || slices.ContainsFunc(r.Read, rewinds)
}

// Shorter returns a record with a later shortcut than the folded record all, if that saves enough reading
// to be worth writing. all starts at the shortcut from, and x has its entries.
func Shorter(all Record, from Shortcut, x format.Session) (_ Record, worthIt bool) {
	const leastSpared, tries = 6 << 10, 3
	items := all.Base.Items
	limit := len(items)
	for range recentTurns {
		limit = max(0, all.Base.lastIndex(limit, func(it Item) bool { return opens(it) && !it.Undone }))
	}
	if all.Cursor != nil && all.Cursor.Offset > 0 { // the transcript has yet to show the rest
		limit = min(limit, all.Base.Next)
	}
	if sizeOf(items[:limit]) < max(leastSpared, (sizeOf(Of(from.Outline).Items)+sizeOf(items[limit:]))/2) {
		return Record{}, false
	}
	_, parts, _ := Cut(x, false) // the save reports what cannot be encoded
	spared := len((&Trail{Items: items[:limit]}).Entries())
	parts = slices.DeleteFunc(parts, func(part Part) bool { return part.End > spared })
	for _, part := range slices.Backward(parts[max(0, len(parts)-tries):]) {
		start := all.Base.lastIndex(limit+1, func(it Item) bool { return it.Entry == x.Trail[part.End] })
		if start < 0 || !slices.Equal((&Trail{Items: items[:start]}).Entries(), x.Trail[:part.End]) {
			continue
		}
		all.Base = &Trail{Items: items[start:], Next: max(0, all.Base.Next-start), Through: all.Base.Through}
		all.Shortcut = &Shortcut{
			Before: part.Hash, Outline: outline(slices.Concat(from.Outline, Numbered(x.Trail[:part.End], from.Steps))),
			Steps: from.Steps + part.End, Rules: from.Rules,
		}
		return all, true
	}
	return Record{}, false
}

func sizeOf(items []Item) (size int) {
	for _, it := range items {
		size += Size(it.Entry)
	}
	return size
}
