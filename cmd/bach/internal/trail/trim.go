package trail

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/shell"
	"bach/format"
)

// Size returns at least the bytes that e takes in a snapshot.
func Size(e format.Entry) int {
	const keys, eachKey = 110, 25 // with their indentation
	size := keys
	for _, text := range [...]string{e.Text, e.About, e.Path, e.Commit, string(e.Outcome), e.Output, e.Gist} {
		if text != "" {
			size += eachKey + len(text)
		}
		for i := range len(text) {
			switch c := text[i]; {
			case c == '\n', c == '\t', c == '"', c == '\\':
				size++
			case c < ' ':
				size += len(`u0000`)
			}
		}
	}
	if e.Exit != 0 || e.MidTurn {
		size += 2 * eachKey
	}
	return size
}

// How readily an item is given up, most readily first.
const (
	spent    = iota // undone, or superseded by a later one
	routine         // the agent's older words and steps
	lasting         // commits, and the latest of each edit, check, plan and summary
	assent          // the user's "yes"
	personal        // the user's other words
	recent          // the end of the trail
)

const (
	recentItems = 30
	shortWords  = 600 // bytes that the user's older words are cut to before any is dropped
)

// Dispensable reports whether a trail that is past [format.MaxTrail] does without it.
func Dispensable(it Item) bool {
	return it.Kind == format.ReadEntry || it.Kind == format.CommandEntry && Check(it.Entry) == ""
}

// Abridge returns as much of a long trail as a briefing could use.
func Abridge(entries []format.Entry) []format.Entry {
	const limit = 256 << 10
	t := Of(entries)
	t.Trim(limit)
	return t.Entries()
}

// Trim drops what is worth least, oldest first, until the trail fits in limit.
func (t *Trail) Trim(limit int) {
	excess := -limit
	for _, it := range t.Items {
		excess += Size(it.Entry)
	}
	if excess <= 0 {
		return
	}
	worth := t.worth()
	const dropped = -1
	for level := spent; level <= recent; level++ {
		for i := 0; i < len(worth) && excess > 0 && level >= personal; i++ {
			if it := &t.Items[i]; worth[i] == level {
				excess -= Size(it.Entry)
				it.Text = phrase.Shorten(it.Text, shortWords)
				excess += Size(it.Entry)
			}
		}
		for i := 0; i < len(worth) && excess > 0; i++ {
			if worth[i] == level {
				excess, worth[i] = excess-Size(t.Items[i].Entry), dropped
			}
		}
	}
	kept, next := t.Items[:0], t.Next
	for i, it := range t.Items {
		if worth[i] != dropped {
			kept = append(kept, it)
		} else if i < next {
			t.Next--
		}
	}
	clear(t.Items[len(kept):])
	t.Items = kept
}

func (t *Trail) worth() []int {
	worth := make([]int, len(t.Items))
	type key struct {
		kind format.EntryKind
		of   string
	}
	later := map[key]bool{}
	latest := func(k key, first, others int) int {
		if later[k] {
			return others
		}
		later[k] = true
		return first
	}
	for i, it := range slices.Backward(t.Items) {
		switch {
		case it.Undone:
			worth[i] = spent
		case it.Kind == format.PlanEntry:
			worth[i] = latest(key{it.Kind, ""}, recent, spent)
		case Spoken(it.Entry) && it.Text != "" && !Idle(it.Text), it.Kind == Rewind:
			worth[i] = personal
		case Spoken(it.Entry):
			worth[i] = assent
		case it.Kind == format.CommitEntry:
			worth[i] = lasting
		case it.Kind == format.CompactionEntry, it.Kind == format.EditEntry:
			worth[i] = latest(key{it.Kind, it.Path}, lasting, spent)
		case it.Kind == format.ReadEntry:
			worth[i] = latest(key{it.Kind, it.Path}, routine, spent)
		case Check(it.Entry) != "":
			worth[i] = latest(key{it.Kind, Check(it.Entry)}, lasting, routine)
		default:
			worth[i] = routine
		}
		if fresh := len(t.Items)-i <= recentItems; fresh && worth[i] >= assent {
			worth[i] = recent
		} else if fresh && worth[i] != spent {
			worth[i] = lasting
		}
	}
	// The first request is often the only one to say what the work is for.
	if i := slices.IndexFunc(t.Items, func(it Item) bool { return opens(it) && !it.Undone }); i >= 0 {
		worth[i] = recent
	}
	return worth
}

// Clip cuts e to the size that a trail keeps of its kind, and lets go of the row
// that its texts came from. They must be masked already.
func Clip(e format.Entry) format.Entry {
	limit := 16 << 10
	switch e.Kind {
	case format.PlanEntry:
		limit = 96 << 10
	case format.ReplyEntry:
		limit = 6 << 10
	case format.CommandEntry, format.CommitEntry, format.StopEntry:
		limit = 1 << 10
	}
	if e.Kind == format.CommandEntry && len(e.Text) > limit {
		e.Gist = shell.Parse(e.Text).Gist()
	}
	e.Text, e.About = strings.Clone(phrase.Shorten(e.Text, limit)), strings.Clone(phrase.Shorten(e.About, 1<<10))
	e.Path, e.Commit, e.Output = strings.Clone(e.Path), strings.Clone(e.Commit), strings.Clone(e.Output)
	return e
}
