package trail

import (
	"slices"

	"bach/format"
)

// A Shortcut makes its record stand for the end of a trail only, from where a stored
// part ends. A save need read no further back in the log; all others pass over it.
type Shortcut struct {
	Before format.Hash `json:"before"` // that part
	// Outline is what a session's record and its request need of the entries before.
	Outline []format.Entry `json:"outline"`
	Rules   int            `json:"rules"` // how many redactions stood
}

// Reaches reports whether r may change a trail further back than its last few turns.
func (r Record) Reaches() bool {
	rewinds := func(it Item) bool { return it.Kind == Rewind }
	return r.Base != nil || r.Restart || slices.ContainsFunc(r.Heard, rewinds) || slices.ContainsFunc(r.Read, rewinds)
}

// Shorter returns a record that starts later than the folded record all, if that
// spares enough to be worth its room. all starts at from, and x has its entries.
func Shorter(all Record, from Shortcut, x format.Session) (_ Record, worthIt bool) {
	const keptPrompts, leastSpared = 4, 16 << 10
	items := all.Base.Items
	limit := len(items)
	for range keptPrompts {
		limit = max(0, all.Base.lastIndex(limit, func(it Item) bool { return opens(it) && !it.Undone }))
	}
	if all.Cursor != nil && all.Cursor.Offset > 0 { // the transcript has yet to show the rest
		limit = min(limit, all.Base.Next)
	}
	if sizeOf(items[:limit]) < max(leastSpared, 2*sizeOf(items[limit:])) {
		return Record{}, false
	}
	_, parts, _ := Cut(x, false) // the save reports what cannot be encoded
	for _, part := range slices.Backward(parts) {
		start := all.Base.lastIndex(limit+1, func(it Item) bool { return it.Entry == x.Trail[part.End] })
		if start < 0 || !slices.Equal((&Trail{Items: items[:start]}).Entries(), x.Trail[:part.End]) {
			continue
		}
		all.Base = &Trail{Items: items[start:], Next: max(0, all.Base.Next-start), Through: all.Base.Through}
		all.Shortcut = &Shortcut{part.Hash, outline(slices.Concat(from.Outline, x.Trail[:part.End])), from.Rules}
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

// outline returns the first prompt, the last that names the work, and the last reply.
func outline(entries []format.Entry) (kept []format.Entry) {
	first, request, reply := -1, -1, -1
	for i, e := range entries {
		switch {
		case e.Kind == format.PromptEntry && first < 0:
			first = i
		case opens(Item{Entry: e}) && Names(e.Text):
			request = i
		case e.Kind == format.ReplyEntry:
			reply = i
		}
	}
	for i, e := range entries {
		if i == first || i == request || i == reply {
			kept = append(kept, e)
		}
	}
	return kept
}
