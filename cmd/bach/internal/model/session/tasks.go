package session

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"bach/format"
)

// AddTask numbers t and adds it. Its status and priority may be left empty.
func (s *State) AddTask(t format.Task, now format.Time) (format.Task, error) {
	t.ID, t.UID = s.LastTask+1, fmt.Sprintf("%016x", rand.Uint64())
	t.Status, t.Priority = cmp.Or(t.Status, format.Pending), cmp.Or(t.Priority, format.DefaultPriority)
	t.CreatedAt, t.UpdatedAt = now, now
	if !t.Open() {
		t.CompletedAt = now
	}
	if err := t.Check(); err != nil {
		return format.Task{}, err
	}
	s.Tasks, s.LastTask = append(s.Tasks, t), t.ID
	s.noteTaskChange(TaskChange{At: now, UID: t.UID, Session: cmp.Or(t.SessionID, t.AddedIn)})
	return t, nil
}

// Task returns the task that has this ID.
func (s *State) Task(id int) (*format.Task, error) {
	i, found := s.taskIndex(id)
	if !found {
		return nil, NoTask(id)
	}
	return &s.Tasks[i], nil
}

// NoTask is the error for a number that no task has.
func NoTask(id int) error { return fmt.Errorf("there is no task %d; see bach task list all", id) }

func (s *State) taskIndex(id int) (int, bool) {
	return slices.BinarySearchFunc(s.Tasks, id, func(t format.Task, id int) int { return cmp.Compare(t.ID, id) })
}

// EditTask applies edit to a task, unless the result would be invalid.
func (s *State) EditTask(id int, now format.Time, edit func(*format.Task)) (format.Task, error) {
	stored, err := s.Task(id)
	if err != nil {
		return format.Task{}, err
	}
	t := *stored
	edit(&t)
	if t.Status != format.Blocked {
		t.BlockReason = ""
	}
	if t.Open() {
		t.CompletedAt = 0
	} else if stored.Open() {
		t.CompletedAt = now
	}
	if t != *stored {
		t.UpdatedAt = now
	}
	if err := t.Check(); err != nil {
		return format.Task{}, err
	}
	if t.Open() != stored.Open() {
		s.recordFate(fateOf(*stored), taskIdentity(t)) // so that the change is counted
		s.recordFate(fateOf(t), taskIdentity(t))
	}
	if t != *stored {
		s.noteTaskChange(TaskChange{At: now, UID: t.UID, Was: new(*stored), Session: t.SessionID})
	}
	*stored = t
	return t, nil
}

// A Selection picks tasks by number, owner and age. All parts that are set must hold.
type Selection struct {
	IDs     []int
	Session string      // mirrored from this session
	Before  format.Time // last changed before this
	Open    bool        // without IDs, only open tasks
}

// Select returns the tasks that sel picks.
func (s *State) Select(sel Selection) []format.Task {
	return filter(s.Tasks, func(t format.Task) bool {
		return (slices.Contains(sel.IDs, t.ID) || len(sel.IDs) == 0 && (t.Open() || !sel.Open)) &&
			(sel.Session == "" || t.SessionID == sel.Session) &&
			(sel.Before == 0 || t.UpdatedAt < sel.Before)
	})
}

// Move gives the tasks a status, and updates the list to match. A reason is kept
// only while a task is blocked.
func (s *State) Move(tasks []format.Task, status format.Status, reason string, now format.Time) (err error) {
	for i := 0; i < len(tasks) && err == nil; i++ {
		tasks[i], err = s.EditTask(tasks[i].ID, now, func(t *format.Task) {
			t.Status, t.BlockReason = status, cmp.Or(reason, t.BlockReason)
		})
	}
	return err
}

// DeleteTasks removes the tasks.
func (s *State) DeleteTasks(tasks []format.Task, now format.Time) {
	gone := byUID(tasks)
	var ids []identity
	for _, t := range tasks {
		ids = append(ids, taskIdentity(t))
		s.noteTaskChange(TaskChange{At: now, UID: t.UID, Was: &t, Session: t.SessionID})
	}
	s.recordFate(deleted, ids...)
	s.Tasks = filter(s.Tasks, func(t format.Task) bool { return gone[t.UID] == nil })
}

// OpenTasks returns the open tasks in the order that the session viewer should see them: other sessions'
// tasks last, and within each group those in progress first, then by priority and ID.
func (s *State) OpenTasks(viewer string) []format.Task {
	open := filter(s.Tasks, format.Task.Open)
	rank := func(t format.Task) (rank int) {
		if t.SessionID != "" && t.SessionID != viewer {
			rank += 2
		}
		if t.Status != format.InProgress {
			rank++
		}
		return rank
	}
	slices.SortFunc(open, func(a, b format.Task) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.ID, b.ID))
	})
	return open
}

// DoneTasks returns the finished tasks, most recently finished first.
func (s *State) DoneTasks() []format.Task {
	done := filter(s.Tasks, func(t format.Task) bool { return !t.Open() })
	slices.SortFunc(done, func(a, b format.Task) int {
		return cmp.Or(cmp.Compare(b.CompletedAt, a.CompletedAt), cmp.Compare(b.ID, a.ID))
	})
	return done
}

// filter returns a new list of the items to keep.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func byUID(lists ...[]format.Task) map[string]*format.Task {
	m := map[string]*format.Task{}
	for _, tasks := range lists {
		for i := range tasks {
			m[tasks[i].UID] = &tasks[i]
		}
	}
	return m
}

// DropTasks evicts tasks that a snapshot already holds. That does not count as an unsaved change.
func (s *State) DropTasks(goes func(format.Task) bool) {
	s.preservingSaved(func() { s.Tasks = slices.DeleteFunc(s.Tasks, goes) })
}

// Revive adds back tasks that were evicted, unless they have been finished or deleted since.
func (s *State) Revive(tasks []format.Task) {
	own, l := byUID(s.Tasks), readLedger(s.Settled)
	evicted := func(t format.Task) bool {
		return own[t.UID] == nil && cmp.Or(l[taskIdentity(t)].fate, alive) == alive
	}
	s.Tasks = append(s.Tasks, filter(tasks, evicted)...)
	s.renumberItems()
}
