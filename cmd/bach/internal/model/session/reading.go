package session

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A Reading is what was parsed from a section of a host's transcript.
type Reading struct {
	Host, ID, Branch string
	Scripted         bool
	Tokens           int64
	Tasks            []ListChange // changes to the host's task list

	Restart      bool // it was read from the start of the transcript
	Items, Ahead []trail.Item
	Cursor       trail.Cursor
}

// Mirrored, as a cursor's task count, means that the session got its tasks some other way, so the task
// changes that are in the transcript so far are skipped.
const Mirrored = -1

// CountTasks drops the task changes that were already applied as of the cursor from, and updates r's count.
func (r *Reading) CountTasks(from trail.Cursor) {
	r.Cursor.Tasks = len(r.Tasks)
	switch {
	case from.Tasks == Mirrored:
		r.Tasks = nil
		if r.Cursor.Size == 0 {
			r.Cursor.Tasks = Mirrored
		}
	case r.Restart:
		r.Tasks = r.Tasks[min(from.Tasks, len(r.Tasks)):]
	default:
		r.Cursor.Tasks += from.Tasks
	}
}

// Event returns r as a record of a session's log. Its files have no fingerprints yet.
func (r *Reading) Event(id string, now format.Time) Event {
	e := Event{
		Kind: Read, At: now, Host: r.Host, Session: id, Branch: r.Branch, Scripted: r.Scripted, Tasks: r.Tasks,
		Record: trail.Record{Restart: r.Restart, Read: r.Items, Ahead: r.Ahead, Cursor: &r.Cursor},
	}
	if r.Tokens > 0 {
		e.Tokens = &r.Tokens
	}
	for _, items := range [][]trail.Item{r.Ahead, r.Items} {
		for _, it := range slices.Backward(items) {
			f := (format.File{Path: it.Path})
			if it.Kind == format.EditEntry && len(e.Files) < maxDiscovered && !slices.Contains(e.Files, f) {
				e.Files = append(e.Files, f)
			}
		}
	}
	return e
}

// applyReading applies whatever in a section of a transcript no hook has reported.
func (s *State) applyReading(e Event) {
	x := s.Session(e.Session)
	if x == nil {
		x = s.Touch(e.Session, e.Host, "", e.At)
		if len(e.Read) > 0 && e.Read[0].At != 0 {
			x.StartedAt = min(e.Read[0].At, e.At)
		}
		defer s.SortSession(e.Session)
	}
	x.Transcript, x.Tokens = cmp.Or(e.Transcript, x.Transcript), cmp.Or(e.Tokens, x.Tokens)
	x.Folder = cmp.Or(x.Folder, e.Folder)
	x.Scripted, x.Branch = x.Scripted || e.Scripted, cmp.Or(x.Branch, e.Branch)
	if e.Cursor != nil {
		x.Followed = e.Cursor.Size
	}
	if e.EndsTurn {
		x.noteContext(e)
	}
	files, before := byPath(e.Files), x.UpdatedAt
	for _, items := range [][]trail.Item{e.Read, e.Ahead} {
		x.readChanges(items)
		for _, it := range items {
			x.noteStop(it.Entry)
			s.readItem(x, it.Entry, files[it.Path], e.At)
		}
	}
	s.applyTranscriptChanges(x, e.Tasks)
	// A session that has continued without hooks moves up the list.
	if i := s.sessionIndex(x.ID); i > 0 && x.UpdatedAt > max(before, s.Sessions[i-1].UpdatedAt) {
		s.SortSession(x.ID)
	}
}

func (s *State) readItem(x *Session, e format.Entry, file *format.File, now format.Time) {
	// The last rows of a turn come after its hook, and say nothing new.
	heard := e.Outcome == format.Finished ||
		e.Kind == format.ReplyEntry && !x.Awaiting && strings.HasSuffix(x.Reply, Capture(e.Text))
	if !heard {
		s.Recorded, x.UpdatedAt = true, max(x.UpdatedAt, min(e.At, now))
	}
	switch {
	case e.Kind == format.PromptEntry && x.Goal == "":
		x.Goal = Capture(e.Text)
	case e.Kind == format.ReplyEntry && x.Reply == "":
		x.Reply = Capture(e.Text)
	case e.Kind == format.EditEntry && file != nil:
		s.readEdit(x, e, *file)
	}
}

// Unwind drops the open tasks that x created in turns which the user has rewound, unless a change in a
// later turn that was not rewound names them.
func (s *State) Unwind(x *Session, items []trail.Item, changes []ListChange) {
	created := func(t format.Task) bool { return t.SessionID == x.ID && t.Open() && !t.Adopted }
	for _, t := range filter(s.Tasks, created) {
		turn := len(items) - 1
		for turn >= 0 && (items[turn].Kind != format.PromptEntry || items[turn].At > t.CreatedAt) {
			turn--
		}
		if turn < 0 || !items[turn].Undone {
			continue
		}
		liveTurn := func(it trail.Item) bool { return it.Kind == format.PromptEntry && !it.Undone }
		stands := slices.IndexFunc(items[turn:], liveTurn)
		namesTask := func(it Item) bool { return it.Title == t.Title || it.Key != "" && it.Key == t.HostID }
		if stands < 0 || !slices.ContainsFunc(changes, func(c ListChange) bool {
			return c.At >= items[turn+stands].At && slices.ContainsFunc(c.Items, namesTask)
		}) {
			s.dropMirrored(t, t.UpdatedAt)
		}
	}
}

// readEdit leaves a file as a hook recorded it, unless this is a later edit.
// The parameter now is the file's current state.
func (s *State) readEdit(x *Session, e format.Entry, now format.File) {
	const lag = 5000 // milliseconds from a write to its row, at most
	if i := s.fileIndex(e.Path); i >= 0 && s.Files[i].SessionID != "" {
		if f := s.Files[i]; f.Matches(now) && f.SessionID == x.ID && f.Missing == now.Missing {
			now = f // the edits keep their order
		} else if f.Missing || f.ModifiedAt != 0 && e.At < f.ModifiedAt+lag {
			return
		}
	}
	now.Source, now.SessionID = format.Edited, x.ID
	s.AddFile(now)
}

const (
	byHook, byTranscript = "h", "t"
	maxUnpaired          = 256
)

// matchReport reports whether a change that arrived by way has already arrived by other: a hook and the
// transcript both report each one. If not, it is remembered in Unpaired.
func (x *Session) matchReport(change ListChange, way, other string) bool {
	sum := crc32.NewIEEE()
	for _, it := range change.Items {
		fmt.Fprintln(sum, change.Kind, it.Key, it.Title, it.Status, it.Removed, it.WaitsFor, it.Blocks)
	}
	key := fmt.Sprintf("%08x", sum.Sum32())
	if i := slices.Index(x.Unpaired, other+key); i >= 0 {
		x.Unpaired = slices.Concat(x.Unpaired[:i], x.Unpaired[i+1:])
		return true
	}
	x.Unpaired = append(slices.Clip(x.Unpaired[max(0, len(x.Unpaired)-maxUnpaired):]), way+key)
	return false
}

func (s *State) applyHookChange(x *Session, change ListChange) {
	if x.Transcript == "" || !x.matchReport(change, byHook, byTranscript) {
		s.mirror(x, change)
	}
}

// applyTranscriptChanges applies the task changes that no hook reported. The changes after a missed one are
// applied again, or the missed one would undo them.
func (s *State) applyTranscriptChanges(x *Session, changes []ListChange) {
	if len(changes) == 0 {
		return
	}
	keys, titles := map[string]bool{}, map[string]bool{}
	for _, t := range s.Tasks {
		keys[t.HostID], titles[t.Title] = true, titles[t.Title] || t.SessionID != x.ID
	}
	missed := false
	for i, change := range changes {
		if recent := len(changes)-i <= 4*maxUnpaired; !recent || !x.matchReport(change, byTranscript, byHook) {
			missed = true
		} else if !missed || change.Kind == CreateTask {
			continue
		}
		if change.Kind == CreateTask && len(change.Items) > 0 {
			it := &change.Items[0]
			it.unique, keys[it.Key] = !keys[it.Key] && !titles[it.Title], true
		}
		s.mirror(x, change)
	}
}

// Summarise sets the goal, prompts and reply of x from its trail, and how its last turn ended.
func (x *Session) Summarise(entries []format.Entry) {
	var prompts []string
	reply := ""
	for _, e := range trail.WithoutRewound(entries) {
		switch e.Kind {
		case format.PromptEntry:
			prompts = append(prompts, e.Text)
		case format.ReplyEntry:
			reply = e.Text
		}
	}
	if len(entries) == 0 {
		return
	}
	x.Goal, x.Prompts, x.Reply = "", nil, Capture(reply)
	if len(prompts) > 0 {
		x.Goal = Capture(prompts[0])
	}
	for _, prompt := range prompts[max(0, len(prompts)-maxPrompts):] {
		x.Prompts = append(x.Prompts, Capture(prompt))
	}
	x.Stop = trail.Stopped(trail.WithoutRewound(entries))
	x.Awaiting, x.ResetsAt = trail.Ending(entries).Outcome != format.Finished, trail.Ending(entries).ResetsAt
}
