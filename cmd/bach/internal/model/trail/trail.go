// Package trail keeps what happened in a session, in order, and says what its entries mean.
//
// Entries come two ways: a hook reports some as they happen (they are "heard"), and the transcript has them
// all later, as rows (they are "read"). The transcript's order wins, and what came both ways counts once.
// Nothing here reads a file or a clock.
package trail

import (
	"bach/format"
)

// An Item is an entry with the keys and flags that deduplication needs.
type Item struct {
	format.Entry
	Ref   string `json:"ref,omitempty"`   // the host's key for the message or call
	Turn  string `json:"turn,omitempty"`  // the host's key for a prompt's turn
	Alias string `json:"alias,omitempty"` // a prompt as a hook reports it, if not as typed
	// Branch is what was checked out as it changed files, as far as a transcript tells.
	Branch string `json:"branch,omitempty"`
	// Expands marks a prompt that a hook reported as typed, and that the transcript may have in expanded form.
	Expands bool `json:"expands,omitzero"`

	// Reserved marks a call without a result, whose place the item with the same Ref takes.
	Reserved bool `json:"reserved,omitzero"`
	// Terse marks what was read from a row without a result or a time of its own.
	Terse bool `json:"terse,omitzero"`

	Heard  bool `json:"heard,omitzero"`  // a hook has reported it
	Read   bool `json:"read,omitzero"`   // the transcript has shown it
	Undone bool `json:"undone,omitzero"` // the user rewound it
}

// searchWindow is how many items are searched for a duplicate, so that the cost per item stays bounded.
const searchWindow = 2000

// Rewind is the kind of an item that undoes everything from the item with the same Ref onward.
const Rewind format.EntryKind = "rewind"

// A Trail is a session's items. The zero Trail is empty.
type Trail struct {
	Items []Item `json:"items"`
	// Next is the index for the transcript's next item. Only hooks have reported the items from there on.
	Next int `json:"next"`
	// Through is the sequence number of the last log record that was folded into it.
	Through int64 `json:"through,omitzero"`
}

// Of returns a trail of entries that came from elsewhere. If the session's
// transcript turns up, its items take their places.
func Of(entries []format.Entry) Trail {
	t := Trail{Items: make([]Item, len(entries)), Next: len(entries)}
	for i, e := range entries {
		t.Items[i] = Item{Entry: e, Heard: true}
	}
	return t
}

// Entries returns the entries of [Trail.Steps].
func (t *Trail) Entries() []format.Entry {
	entries := make([]format.Entry, 0, len(t.Items))
	for _, it := range t.Steps() {
		entries = append(entries, it.Entry)
	}
	return entries
}

// Steps returns the items that have not been undone. Hosts say in several rows that a turn is over; the
// most informative one is kept.
func (t *Trail) Steps() []*Item {
	steps := make([]*Item, 0, len(t.Items))
	before := new(Item)
	for i := range t.Items {
		it := &t.Items[i]
		if len(steps) > 0 {
			before = steps[len(steps)-1]
		}
		switch {
		case it.Undone:
		case it.Kind == format.InterruptEntry && (before.Kind == it.Kind || before.Kind == format.RejectionEntry):
		case it.Kind != format.StopEntry || before.Kind != it.Kind:
			steps = append(steps, it)
		case it.Outcome != format.Finished && (it.ResetsAt != 0 || before.ResetsAt == 0):
			steps[len(steps)-1] = it
		}
	}
	return steps
}

// lastIndex returns the index of the last item before end that matches, or -1.
func (t *Trail) lastIndex(end int, match func(Item) bool) int {
	for i := end - 1; i >= 0; i-- {
		if match(t.Items[i]) {
			return i
		}
	}
	return -1
}

func opens(it Item) bool { return OpensTurn(it.Entry) }
