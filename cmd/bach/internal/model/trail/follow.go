package trail

import (
	"slices"

	"bach/format"
)

// Follow adds the transcript's next items.
func (t *Trail) Follow(items []Item) {
	mayHaveTwins := len(t.Items) > 0
	t.Items = slices.Grow(t.Items, len(items))
	for _, it := range items {
		if it.Kind == Rewind {
			t.rewind(it.Ref)
		} else {
			t.read(it, mayHaveTwins)
		}
	}
}

// Restart prepares for items that are read from the start of a transcript. If they share no prompt with the
// trail, they are treated as its continuation.
func (t *Trail) Restart(items []Item) {
	again := slices.ContainsFunc(items, func(it Item) bool {
		return opens(it) && slices.ContainsFunc(t.Items[:t.Next], func(old Item) bool { return sameEvent(old, it) })
	})
	if again {
		for i := range t.Items {
			t.Items[i].Read = false
		}
		t.Next = 0
	}
}

// read adds the transcript's next item. It replaces the item's twin, the same event as a hook reported it,
// if there is one.
func (t *Trail) read(it Item, mayHaveTwin bool) {
	i := -1
	if mayHaveTwin {
		i = t.findTwin(it)
	}
	if mayHaveTwin && i < 0 && it.Kind == format.PromptEntry {
		i = t.unexpanded(it)
	}
	switch reserved := t.findReserved(it); {
	case reserved >= 0:
		it.Read, it.Heard = true, i >= 0 && t.Items[i].Heard
		t.Items[reserved] = it
		if i >= 0 && i != reserved {
			if t.Items = slices.Delete(t.Items, i, i+1); i < t.Next {
				t.Next--
			}
		}
	case it.Reserved && t.lastIndex(len(t.Items), func(old Item) bool { return old.Ref == it.Ref && !old.Read }) >= 0:
		// A hook, or an earlier reading, has its result.
	case i >= 0 && it.Ref != "" && it.Outcome == format.Unfinished && !it.Background && t.Items[i].Outcome != it.Outcome:
		// Likewise.
	case i >= 0 && it.Terse:
		t.confirm(i, it)
	case i >= 0:
		t.replace(i, it)
	case !it.MidTurn || !t.queuedTwice(it):
		t.insert(it)
	}
}

// findReserved returns the index of the place that is kept for an item, or -1.
func (t *Trail) findReserved(it Item) int {
	const mostInParallel = 64
	for i := t.Next - 1; i >= max(0, t.Next-mostInParallel) && it.Ref != "" && !it.Reserved; i-- {
		if t.Items[i].Reserved && t.Items[i].Ref == it.Ref {
			return i
		}
	}
	return -1
}

// replace removes the twin at i, and inserts row at its position in the transcript's order.
func (t *Trail) replace(i int, row Item) {
	twin := t.Items[i]
	if twin.Expands {
		row.Text, row.Alias, row.Expands = twin.Text, row.Text, true
	}
	row.Heard = twin.Heard
	readBefore := twin.At == row.At && (i == t.Next || row.At != 0 && row.Ref != "")
	if readBefore && row.Kind != format.StopEntry { // it keeps its step's number
		row.Read = true
		t.Items[i], t.Next = row, max(t.Next, i+1)
		return
	}
	t.Items = slices.Delete(t.Items, i, i+1)
	switch {
	case i < t.Next:
		t.Next--
	case opens(row): // hook items before this prompt will not appear in the transcript
		t.Next = i
	}
	t.insert(row)
}

// insert puts a row at Next, or after the hook items that are clearly older.
func (t *Trail) insert(row Item) {
	if row.Terse && t.Next > 0 {
		row.At = max(row.At, t.Items[t.Next-1].At)
	}
	// Hooks and rows are dated by one clock, but a hook may be dated a little before its row.
	const lag = 2000 // milliseconds
	for t.Next < len(t.Items) && t.Items[t.Next].At != 0 && t.Items[t.Next].At+lag < row.At {
		t.Next++
	}
	if isCutOff(row) {
		t.keepCutOffPrompt()
	}
	last := t.Next - 1
	if last >= 0 && t.Items[last].Outcome == format.Finished && !t.Items[last].Heard && isStep(row) {
		t.Items, t.Next = slices.Delete(t.Items, last, last+1), last // the turn had not finished after all
	}
	row.Read = true
	t.Items = slices.Insert(t.Items, t.Next, row)
	t.Next++
}

// confirm matches a terse row to the item at i, which keeps its position and its time.
func (t *Trail) confirm(i int, row Item) {
	twin := &t.Items[i]
	twin.Entry, twin.Read = mergeTerse(twin.Entry, row.Entry), true
	next := i + 1
	for next < len(t.Items) && t.Items[next].Kind == format.CommitEntry { // a terse row has no output to show them
		next++
	}
	t.Next = max(t.Next, next)
}

// findTwin returns the index of the unread item that is the same event as it, or -1. Only a prompt or an
// item with a key is distinctive enough to be looked for outside the turn.
func (t *Trail) findTwin(it Item) int {
	unread := func(old Item) bool { return !old.Read && sameEvent(old, it) }
	anywhere := it.Kind == format.PromptEntry
	for i, inTurn := t.Next, true; i < len(t.Items) && (anywhere || i < t.Next+searchWindow); i++ {
		old := t.Items[i]
		if unread(old) && (inTurn || anywhere || it.Ref != "" && it.Ref == old.Ref) {
			return i
		}
		inTurn = inTurn && !opens(old)
	}
	for i := t.Next - 1; i >= max(0, t.Next-searchWindow); i-- {
		old := &t.Items[i]
		if !old.Read && sameEvent(*old, it) {
			return i
		}
		if !anywhere && OpensTurn(old.Entry) {
			break
		}
	}
	return -1
}

// nearby is how many items may come between two records of one prompt.
const nearby = 64

// unexpanded returns the index of the typed prompt that the host expanded into this one, or -1.
func (t *Trail) unexpanded(it Item) int {
	from := t.Next
	for from > max(0, t.Next-nearby) && (from == t.Next || !opens(t.Items[from])) {
		from--
	}
	for i := from; i < len(t.Items); i++ {
		if old := &t.Items[i]; old.Expands && !old.Read && old.MidTurn == it.MidTurn && old.At <= it.At {
			return i
		}
	}
	return -1
}

// queuedTwice reports whether the turn has it already: Claude Code may write a
// message both as it leaves the queue and as it reaches the model.
func (t *Trail) queuedTwice(it Item) bool {
	for i := t.Next - 1; i >= max(0, t.Next-nearby); i-- {
		if old := &t.Items[i]; old.Kind == format.PromptEntry {
			return old.Read && old.MidTurn && old.Text == it.Text
		}
	}
	return false
}

// rewind undoes the items from the one that has this key up to Next.
func (t *Trail) rewind(ref string) {
	from := t.lastIndex(t.Next, func(it Item) bool { return it.Ref == ref })
	if from < 0 || ref == "" {
		return
	}
	turns := t.Items[from:t.Next]
	for i := range turns {
		turns[i].Undone = turns[i].Kind != format.CommitEntry // a rewind leaves those in git
	}
	if isCutOff(turns[len(turns)-1]) {
		t.keepCutOffPrompt()
	}
}

// keepCutOffPrompt restores the last turn if it was undone: a host rewinds a
// turn that failed, and the user still wants what it asked for.
func (t *Trail) keepCutOffPrompt() {
	for i := max(t.lastIndex(t.Next, opens), 0); i < t.Next; i++ {
		t.Items[i].Undone = false
	}
}

// isCutOff reports a stop that came before the turn had finished.
func isCutOff(it Item) bool { return it.Kind == format.StopEntry && it.Outcome != format.Finished }

// isStep reports an item that shows the agent to be at work in a turn.
func isStep(it Item) bool {
	return it.Kind != format.PromptEntry && it.Kind != format.StopEntry && !it.Background && !IsAside(it.Entry)
}
