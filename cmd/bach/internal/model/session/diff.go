package session

import (
	"slices"

	"bach/format"
)

// A Diff is what differs between two states.
type Diff struct {
	Tasks Changes[format.Task] `json:"tasks"`
	Notes Changes[format.Note] `json:"notes"`
	Files Changes[format.File] `json:"files"`
}

// Changes are the differences in one list.
type Changes[T any] struct {
	Added   []T         `json:"added"`
	Removed []T         `json:"removed"`
	Changed []Change[T] `json:"changed"`
}

// A Change is one item before and after.
type Change[T any] struct {
	From T `json:"from"`
	To   T `json:"to"`
}

// Empty reports whether the list is the same on both sides.
func (c Changes[T]) Empty() bool { return len(c.Added)+len(c.Removed)+len(c.Changed) == 0 }

// Empty reports whether nothing differs.
func (d Diff) Empty() bool { return d.Tasks.Empty() && d.Notes.Empty() && d.Files.Empty() }

// Reopens reports whether a finished task is open again.
func (d Diff) Reopens() bool {
	return slices.ContainsFunc(d.Tasks.Changed, func(c Change[format.Task]) bool {
		return !c.From.Open() && c.To.Open()
	})
}

// Compare returns the changes that lead from one state to the other.
func Compare(from, to *State) Diff {
	d := Diff{
		Tasks: compare(from.Tasks, to.Tasks, func(t format.Task) string { return t.UID }, sameTask),
		Notes: compare(from.Memory, to.Memory, func(n format.Note) string { return n.Content }, nil),
		Files: compare(from.Files, to.Files, func(f format.File) string { return f.Path }, format.File.Matches),
	}
	// A snapshot holds only the latest finished tasks, so a finished task that one side lacks is not a difference.
	d.Tasks.Removed = filter(d.Tasks.Removed, format.Task.Open)
	if done := from.DoneTasks(); len(done) >= MaxDone {
		oldest := done[len(done)-1].CompletedAt
		d.Tasks.Added = filter(d.Tasks.Added, func(t format.Task) bool { return t.Open() || t.CompletedAt > oldest })
	}
	return d
}

func sameTask(a, b format.Task) bool {
	return a.Title == b.Title && a.Status == b.Status && a.Priority == b.Priority &&
		a.Description == b.Description && a.BlockReason == b.BlockReason
}

// compare pairs items by key, in order where keys repeat. A nil same means that
// the key is all there is to an item.
func compare[T any](from, to []T, key func(T) string, same func(a, b T) bool) Changes[T] {
	var c Changes[T]
	waiting := map[string][]int{}
	for i, item := range from {
		waiting[key(item)] = append(waiting[key(item)], i)
	}
	paired := make([]bool, len(from))
	for _, item := range to {
		queue := waiting[key(item)]
		if len(queue) == 0 {
			c.Added = append(c.Added, item)
			continue
		}
		paired[queue[0]], waiting[key(item)] = true, queue[1:]
		if old := from[queue[0]]; same != nil && !same(old, item) {
			c.Changed = append(c.Changed, Change[T]{old, item})
		}
	}
	for i, item := range from {
		if !paired[i] {
			c.Removed = append(c.Removed, item)
		}
	}
	return c
}
