package trail

import "bach/format"

// Hear adds what a hook reported, unless the transcript has shown it already.
func (t *Trail) Hear(it Item) {
	if it.Kind == Rewind { // unlike a rewind in the transcript, it also undoes items that only a hook reported
		whole := Trail{Items: t.Items, Next: len(t.Items)}
		whole.rewind(it.Ref)
		return
	}
	if i := t.findReported(it); i >= 0 {
		t.Items[i].markHeard(it)
		return
	}
	if t.repeats(it) {
		return
	}
	if last := t.lastIndex(len(t.Items), opens); last >= 0 && it.Turn != "" && it.Turn == t.Items[last].Turn {
		it.MidTurn = true
	}
	it.Heard = true
	t.Items = append(t.Items, it)
}

// findReported returns the index of the item that a hook reports, if the transcript has shown it or the
// same hook has come before, or -1. Only a prompt or an item with a key is looked for outside the turn.
func (t *Trail) findReported(it Item) int {
	keyed, isPrompt := it.Ref != "", it.Kind == format.PromptEntry
	from := max(0, len(t.Items)-searchWindow)
	if !keyed { // a call, which has a key, may end after a later prompt
		from = t.afterHeardPrompt(from)
	}
	inTurn := !keyed
	for i := from; i < len(t.Items) && (inTurn || keyed || isPrompt); i++ {
		old := &t.Items[i]
		sameKey := keyed && it.Ref == old.Ref
		awaitsHook := !old.Heard && (inTurn || isPrompt)
		if (sameKey || awaitsHook) && sameEvent(it, *old) {
			return i
		}
		inTurn = inTurn && !opens(*old)
	}
	return -1
}

// afterHeardPrompt returns the index after the last prompt that a hook reported, but at least floor.
func (t *Trail) afterHeardPrompt(floor int) int {
	for i := len(t.Items); i > floor; i-- {
		if before := &t.Items[i-1]; before.Kind == format.PromptEntry && before.Heard {
			return i
		}
	}
	return floor
}

// markHeard records a hook's first report of it, which fills in what a terse row lacked.
func (it *Item) markHeard(report Item) {
	if it.Terse && !it.Heard {
		it.Entry, it.Ref, it.Terse = mergeTerse(report.Entry, it.Entry), report.Ref, false
	}
	it.Heard = true
}

// repeats reports whether a hook without a key has only said the last thing again.
// A command may well be run twice.
func (t *Trail) repeats(it Item) bool {
	if it.Ref != "" || it.Kind == format.CommandEntry {
		return false
	}
	at := t.lastIndex(len(t.Items), func(old Item) bool { return old.Heard && !comesWith(it.Kind, old.Kind) })
	if at < 0 {
		return false
	}
	last := t.Items[at]
	if it.Kind == format.PromptEntry && !last.Read && it.Text != last.Text {
		return false // sameEvent compares only how two prompts start
	}
	return it.Kind == last.Kind && sameEvent(it, last)
}

// comesWith reports whether the hook for an entry of one kind may report one of the other after it.
func comesWith(kind, other format.EntryKind) bool {
	return kind == format.ReplyEntry && other == format.StopEntry ||
		kind == format.PromptEntry && other == format.PlanEntry
}
