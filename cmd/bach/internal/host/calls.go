package host

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A held call waits for a later row. A cursor has only the place of its row, which
// is read again.
type held struct {
	Call
	offset int64
	// meanwhile stands in the trail until the call has a result.
	meanwhile format.Entry
	lasting   bool // it may outlive its turn
}

// mostHeld is more than run at once; those beyond it have results that are not coming.
const mostHeld = 64

// Begin holds a call until End has its result. If the transcript ends first, the
// trail shows meanwhile, unless that is the zero Entry.
func (f *Feed) Begin(c Call, meanwhile format.Entry) { f.hold(held{c, f.offset, meanwhile, false}) }

// Keep is Begin for what a later turn may still come back to.
func (f *Feed) Keep(c Call, meanwhile format.Entry) { f.hold(held{c, f.offset, meanwhile, true}) }

func (f *Feed) hold(h held) {
	f.End(h.ID)
	h.Dir = cmp.Or(h.Dir, f.cwd)
	if len(f.held) == mostHeld {
		f.held = slices.Delete(f.held, 0, 1)
	}
	f.held = append(f.held, h)
}

// End returns the call that has this ID and holds it no longer.
func (f *Feed) End(id string) (Call, bool) {
	return f.EndFirst(func(c Call) bool { return c.ID == id })
}

// EndFirst is End for the oldest call that matches.
func (f *Feed) EndFirst(match func(Call) bool) (Call, bool) {
	i := slices.IndexFunc(f.held, func(h held) bool { return match(h.Call) })
	if i < 0 {
		return Call{}, false
	}
	f.ended, f.late = f.held[i], false
	c := f.ended.Call
	f.held, f.runDir = slices.Delete(f.held, i, i+1), c.Dir
	return c, true
}

// Linger holds the call that has just ended again, as it goes on in the background under a name.
func (f *Feed) Linger(name string) {
	if name == "" || f.ended.ID == "" {
		return
	}
	f.hold(held{Call: f.ended.Call, offset: f.ended.offset, lasting: true})
	lingering := map[string]string{strings.Clone(name): strings.Clone(f.ended.ID)}
	for name, id := range f.Cursor.Lingering {
		if slices.ContainsFunc(f.held, func(h held) bool { return h.ID == id }) {
			lingering[name] = cmp.Or(lingering[name], id)
		}
	}
	f.Cursor.Lingering = lingering
}

// Lingering is End for the call that goes on under a name.
func (f *Feed) Lingering(name string) (Call, bool) {
	id, ok := f.Cursor.Lingering[name]
	if !ok {
		return Call{}, false
	}
	delete(f.Cursor.Lingering, name)
	c, ok := f.End(id)
	f.late = ok
	return c, ok
}

// Running is what a shell command shows as until it has a result.
func Running(command string) format.Entry {
	if command == "" {
		return format.Entry{}
	}
	return format.Entry{Kind: format.CommandEntry, Text: command, Outcome: format.Unfinished}
}

// abandonCalls gives up on the calls of a turn that is over.
func (f *Feed) abandonCalls() {
	f.held = slices.DeleteFunc(f.held, func(h held) bool { return !h.lasting })
	for i := range f.held {
		f.held[i].meanwhile = format.Entry{}
	}
}

// waiting returns what stands for the held calls, and where their rows are. A
// place is negative if its call is to show nothing.
func (f *Feed) waiting() (items []trail.Item, places []int64) {
	for _, h := range f.held {
		place := ^h.offset
		if h.meanwhile.Kind != "" {
			if h.meanwhile.Kind == format.CommandEntry && h.meanwhile.Dir == "" {
				f.runDir = h.Dir
				h.meanwhile.Dir = f.takeDir(shell.Parse(h.meanwhile.Text).Dir())
			}
			items, place = append(items, f.finish(trail.Item{Entry: h.meanwhile})), h.offset
		}
		places = append(places, place)
	}
	return items, slices.Compact(places)
}
