package trail

import (
	"slices"

	"bach/format"
)

// Join adds the turns of another copy of the session whose prompts t lacks, each at
// its time. It reports whether there were any.
func (t *Trail) Join(other []format.Entry) (added bool) {
	known := map[string]int{}
	for _, it := range t.Items {
		if it.Kind == format.PromptEntry {
			known[textPrefix(it.Text)]++
			if it.Alias != "" {
				known[textPrefix(it.Alias)]++
			}
		}
	}
	at := -1 // where the rest of a missing turn goes
	for _, e := range other {
		if e.Kind == format.PromptEntry {
			known[textPrefix(e.Text)]--
			if known[textPrefix(e.Text)] >= 0 || e.At == 0 {
				at = -1
			} else {
				at = t.turnAfter(e.At)
			}
		}
		if at >= 0 {
			t.Items = slices.Insert(t.Items, at, Item{Entry: e, Heard: true})
			if at <= t.Next {
				t.Next++
			}
			at, added = at+1, true
		}
	}
	return added
}

// turnAfter returns the index of the first turn that began after a time, or the trail's length.
func (t *Trail) turnAfter(at format.Time) int {
	if i := slices.IndexFunc(t.Items, func(it Item) bool { return opens(it) && it.At > at }); i >= 0 {
		return i
	}
	return len(t.Items)
}
