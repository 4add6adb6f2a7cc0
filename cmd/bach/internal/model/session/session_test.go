package session

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

func tasksOf(s *State) string {
	var all []string
	for _, t := range s.Tasks {
		all = append(all, strings.TrimSpace(fmt.Sprint(t.Title, " ", t.Status, " ", t.SessionID)))
	}
	return strings.Join(all, ", ")
}

func TestMirror(t *testing.T) {
	change := func(id string, kind Kind, items ...Item) Event {
		return Event{Kind: Tool, Session: id, Tasks: []ListChange{{Kind: kind, Items: items}}}
	}
	plan := func(id string, titles ...string) Event {
		var items []Item
		for _, title := range titles {
			items = append(items, Item{Title: title, Status: format.Pending})
		}
		return change(id, Plan, items...)
	}
	create := func(title string) Event { return change("A", CreateTask, Item{Key: "1", Title: title}) }
	update := func(from, to format.Status) Event {
		return change("A", UpdateTask, Item{Key: "1", From: from, Status: to})
	}
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"a list replaces its own tasks only": {[]Event{plan("A", "x"), plan("B", "y"), plan("B", "z")}, "mine pending, x pending A, z pending B"},
		"a later session takes over":         {[]Event{plan("A", "x"), plan("B", "x")}, "mine pending, x pending B"},
		"but not from one still at work":     {[]Event{plan("B"), plan("A", "x"), plan("B", "x")}, "mine pending, x pending A, x pending B"},
		"a person's task is adopted":         {[]Event{plan("A", "mine")}, "mine pending A"},
		"and outlives the list":              {[]Event{plan("A", "mine"), plan("A")}, "mine pending"},
		"equal titles stay apart":            {[]Event{plan("A", "x", "x"), plan("A", "x", "x")}, "mine pending, x pending A, x pending A"},
		"an update may come first":           {[]Event{update("", format.Blocked), create("x")}, "mine pending, x blocked A"},
		"a create may come twice":            {[]Event{create("x"), create("x")}, "mine pending, x pending A"},
		"a key may be used again":            {[]Event{create("x"), create("y"), update("", format.Done)}, "mine pending, x pending A, y done A"},
		"a late start does not reopen": {
			[]Event{create("x"), update(format.InProgress, format.Done), update(format.Pending, format.InProgress)}, "mine pending, x done A",
		},
		"a reopening does": {[]Event{create("x"), update("", format.Done), update(format.Done, format.Pending)}, "mine pending, x pending A"},
	} {
		s := New(format.MainLine)
		s.AddTask(format.Task{Title: "mine"}, 1)
		for i, e := range c.events {
			e.At, e.Tasks[0].At = format.Time(2+i), format.Time(2+i)
			s.Apply(e)
		}
		if got := tasksOf(s); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestMergeKeepsWhatEitherSideDid(t *testing.T) {
	ours := New(format.MainLine)
	for _, title := range []string{"edited on both", "we finish", "they finish", "we delete", "they delete"} {
		ours.AddTask(format.Task{Title: title}, 1)
		ours.AddNote(title, "", 1)
	}
	base, theirs := ours.Snapshot(format.Header{}), ours.Clone()
	for i, s := range []*State{ours, theirs} {
		s.Move(s.Tasks[1+i:2+i], format.Done, "", 2)
		s.DeleteTasks(s.Tasks[3+i:4+i], 0)
		s.DeleteNotes(func(n format.Note) bool { return n.ID == 4+i })
		s.AddTask(format.Task{Title: fmt.Sprint("new ", i)}, 2)
		s.AddNote(fmt.Sprint("new ", i), "", format.Time(2+i))
	}
	ours.EditTask(1, 3, func(t *format.Task) { t.Priority = "P1" })
	theirs.EditTask(1, 4, func(t *format.Task) { t.Title = "renamed" })
	theirs.Move(theirs.Tasks[1:2], format.InProgress, "", 9)

	union := ours.Clone()
	ours.Merge(format.Row{Hash: format.Hash{1}}, theirs.Snapshot(format.Header{}), base, 9)
	if got, want := tasksOf(ours), "renamed pending, we finish done, they finish done, new 0 pending, new 1 pending"; got != want || ours.Tasks[0].Priority != "P1" {
		t.Errorf("tasks = %s, want %s", got, want)
	}
	if len(ours.Memory) != 5 || ours.Memory[0].Content != "new 1" || ours.Memory[0].ID == ours.Memory[1].ID || !ours.Changed() {
		t.Errorf("memory = %v", ours.Memory)
	}
	if union.Merge(format.Row{Hash: format.Hash{1}}, theirs.Snapshot(format.Header{}), nil, 9); len(union.Tasks) != 5 || len(union.Memory) != 5 {
		t.Errorf("without an ancestor: %s, %v", tasksOf(union), union.Memory)
	}
}

func TestIdleSessionsChangeAndDisplaceNothing(t *testing.T) {
	s := New(format.MainLine)
	s.Apply(Event{Kind: Prompt, Session: "work", Record: trail.Record{Heard: []trail.Item{{Entry: format.Entry{Kind: format.PromptEntry, Text: "goal"}}}}})
	s.markSaved(format.Hash{1})
	for i := range 50 {
		s.Apply(Event{Kind: Start, Session: fmt.Sprint(i), Tokens: new(int64(i))})
		s.Apply(Event{Kind: End, Session: fmt.Sprint(i)})
	}
	if s.Changed() || s.Session("work") == nil {
		t.Errorf("changed %v, sessions %v", s.Changed(), s.Sessions)
	}
}

func TestATaskThatWasLeftToAnotherLineIsNotTakenForFinished(t *testing.T) {
	ours := New(format.MainLine)
	ours.AddTask(format.Task{Title: "left"}, 1)
	base, theirs := ours.Snapshot(format.Header{}), ours.Clone()
	theirs.CedeItems(ours, New(format.MainLine))
	for range MaxDone {
		theirs.AddTask(format.Task{Title: "other", Status: format.Done}, 2)
	}
	if ours.Merge(format.Row{}, theirs.Snapshot(format.Header{}), base, 3); len(ours.OpenTasks("")) != 1 {
		t.Errorf("tasks = %s", tasksOf(ours))
	}
}

func FuzzLedger(f *testing.F) {
	f.Add("3fa9c01b2ex1 3fa9c01b2ea2", "0000000000f1 junk")
	f.Fuzz(func(t *testing.T, ours, theirs string) {
		joined, other := readLedger(ours, theirs), readLedger(theirs, ours)
		for id, m := range readLedger(joined.String()) {
			if m.word(id) != other[id].word(id) {
				t.Errorf("%s, but the other way round %s", m.word(id), other[id].word(id))
			}
		}
	})
}

func TestAFullListOfActiveFilesMakesWayForTheNewest(t *testing.T) {
	s := New(format.MainLine)
	for i := range format.MaxList {
		s.Files = append(s.Files, format.File{Path: strconv.Itoa(i), Source: format.Given})
	}
	if s.AddFile(format.File{Path: "new", Source: format.Edited}); len(s.Files) != format.MaxList || s.Files[0].Path != "new" {
		t.Errorf("%d files, the first %s", len(s.Files), s.Files[0].Path)
	}
}
