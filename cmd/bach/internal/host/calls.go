package host

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A heldCall is a tool call whose result is expected in a later row. A cursor stores only the offset of the
// call's row, which the next reading parses again.
type heldCall struct {
	Call
	offset int64
	// placeholder is shown in the trail until the call has a result.
	placeholder  format.Entry
	outlivesTurn bool // a new prompt does not drop it
}

// maxHeld is more calls than ever run at once. Beyond it the oldest is dropped, as its result is not coming.
const maxHeld = 64

// Begin holds a call until End is called with its ID. If the transcript ends first, the trail shows the
// placeholder, unless that is the zero Entry.
func (f *Feed) Begin(c Call, placeholder format.Entry) {
	f.hold(heldCall{c, f.offset, placeholder, false})
}

// Keep is Begin for a call whose result may come in a later turn.
func (f *Feed) Keep(c Call, placeholder format.Entry) {
	f.hold(heldCall{c, f.offset, placeholder, true})
}

func (f *Feed) hold(h heldCall) {
	f.End(h.ID)
	h.Dir = cmp.Or(h.Dir, f.cwd)
	if len(f.held) == maxHeld {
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
	i := slices.IndexFunc(f.held, func(h heldCall) bool { return match(h.Call) })
	if i < 0 {
		return Call{}, false
	}
	f.lastEnded, f.wasBackground = f.held[i], false
	c := f.lastEnded.Call
	f.held, f.runDir = slices.Delete(f.held, i, i+1), c.Dir
	return c, true
}

// Reserve gives the calls that began before one, and have no result yet, their places in the trail. So a step keeps its
// number when the results of parallel calls come in another order. Each result then takes the place of its call.
func (f *Feed) Reserve(before string) {
	for i := range f.held[:max(0, slices.IndexFunc(f.held, func(h heldCall) bool { return h.ID == before }))] {
		if h := &f.held[i]; h.placeholder.Kind == format.CommandEntry || h.placeholder.Kind == format.CallEntry {
			f.add(trail.Item{Entry: h.placeholder, Ref: h.ID, Reserved: true})
			h.placeholder = format.Entry{}
		}
	}
}

// Linger holds the call that End last returned again, because it continues in the background. name is the
// host's ID for the background job.
func (f *Feed) Linger(name string) {
	if name == "" || f.lastEnded.ID == "" {
		return
	}
	f.hold(heldCall{Call: f.lastEnded.Call, offset: f.lastEnded.offset, outlivesTurn: true})
	lingering := map[string]string{strings.Clone(name): strings.Clone(f.lastEnded.ID)}
	for name, id := range f.Cursor.BackgroundCalls {
		if slices.ContainsFunc(f.held, func(h heldCall) bool { return h.ID == id }) {
			lingering[name] = cmp.Or(lingering[name], id)
		}
	}
	f.Cursor.BackgroundCalls = lingering
}

// Lingering is End for the background call that was given this name by Linger.
func (f *Feed) Lingering(name string) (Call, bool) {
	id, ok := f.Cursor.BackgroundCalls[name]
	if !ok {
		return Call{}, false
	}
	delete(f.Cursor.BackgroundCalls, name)
	c, ok := f.End(id)
	f.wasBackground = ok
	return c, ok
}

// Running returns the placeholder for a shell command that has no result yet.
func Running(command string) format.Entry {
	if command == "" {
		return format.Entry{}
	}
	return format.Entry{Kind: format.CommandEntry, Text: command, Outcome: format.Unfinished}
}

// abandonCalls gives up on the calls of a turn that is over.
func (f *Feed) abandonCalls() {
	f.held = slices.DeleteFunc(f.held, func(h heldCall) bool { return !h.outlivesTurn })
	for i := range f.held {
		f.held[i].placeholder = format.Entry{}
	}
}

// placeholders returns the items to show for the held calls, and the offsets of their rows. The offset of a
// call without a placeholder is stored as its bitwise complement, and so is negative.
func (f *Feed) placeholders() (items []trail.Item, offsets []int64) {
	for _, h := range f.held {
		offset := ^h.offset
		if h.placeholder.Kind != "" {
			if h.placeholder.Kind == format.CommandEntry && h.placeholder.Dir == "" {
				f.runDir = h.Dir
				h.placeholder.Dir = f.takeDir(shell.Parse(h.placeholder.Text).Dir())
			}
			items, offset = append(items, f.prepare(trail.Item{Entry: h.placeholder, Ref: h.ID})), h.offset
		}
		offsets = append(offsets, offset)
	}
	return items, slices.Compact(offsets)
}
