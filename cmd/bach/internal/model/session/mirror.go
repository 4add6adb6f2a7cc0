package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bach/format"
)

// An Item is an entry of a host's task list, or a change to one. In a change,
// empty fields stay as they are.
type Item struct {
	Key         string        `json:"key,omitempty"`
	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Status      format.Status `json:"status,omitempty"`
	From        format.Status `json:"from,omitempty"` // the status that the host changed
	Removed     bool          `json:"removed,omitzero"`
	At          format.Time   `json:"at,omitzero"`
	// WaitsFor and Blocks are the keys of other tasks, to be added to those it has.
	WaitsFor []string `json:"waits_for,omitempty"`
	Blocks   []string `json:"blocks,omitempty"`
	// IfNew means that a create leaves a task that has its key as it is.
	IfNew bool `json:"if_new,omitzero"`
	// Where, if set, makes an update one of all the tasks that match, and Key a pattern.
	Where *TaskFilter `json:"where,omitzero"`
	// unique promises that the key is new and that no existing task could be claimed. It saves two
	// searches, which add up in a transcript of thousands of tasks.
	unique bool
}

// The kinds of change to a host's task list.
const (
	Plan       Kind = "plan" // the whole list
	CreateTask Kind = "create_task"
	UpdateTask Kind = "update_task"
)

// A ListChange is a change to a host's task list.
type ListChange struct {
	Kind  Kind        `json:"kind"`
	At    format.Time `json:"at"`
	Items []Item      `json:"items"`
}

// earlyUpdateTTL is how long an update waits for the hook that creates its task.
const earlyUpdateTTL = 30 * time.Second

// mirror applies a change of the host's list to the tasks that x owns.
func (s *State) mirror(x *Session, e ListChange) {
	x.Early = filter(x.Early, func(early Item) bool { return e.At.Sub(early.At) < earlyUpdateTTL })
	if e.Kind == Plan {
		s.replacePlan(x, e.Items, e.At)
		return
	}
	for _, item := range e.Items {
		item.At = e.At
		if e.Kind == CreateTask {
			s.createItem(x, item)
		} else if item.Where != nil {
			s.updateWhere(x, item, *item.Where)
		} else {
			s.updateItem(x, item)
		}
	}
}

func (s *State) replacePlan(x *Session, items []Item, now format.Time) {
	listed := map[int]bool{}
	for _, item := range items {
		if item.Removed {
			continue
		}
		item.At = now
		own := func(t *format.Task) bool { return t.SessionID == x.ID && t.Title == item.Title && !listed[t.ID] }
		ownOpen := func(t *format.Task) bool { return own(t) && t.Open() }
		t := cmp.Or(s.findTask(ownOpen), s.findTask(own), s.claimableTask(x, item.Title))
		listed[s.upsertTask(x, t, item)] = true
	}
	for _, t := range filter(s.Tasks, format.Task.Open) {
		if t.SessionID == x.ID && t.HostID == "" && !listed[t.ID] {
			s.dropMirrored(t, now)
		}
	}
}

func (s *State) createItem(x *Session, item Item) {
	var twin *format.Task
	if !item.unique {
		if t := s.taskByKey(x, item.Key); t != nil {
			if item.IfNew || t.Title == item.Title && t.Open() {
				return // the same event again
			}
			t.HostID = "" // the host has restarted its numbering
		}
		twin = s.claimableTask(x, item.Title)
	}
	s.linkDependencies(x, s.upsertTask(x, twin, item), item)
	early := filter(x.Early, func(update Item) bool { return update.Key == item.Key })
	x.Early = filter(x.Early, func(update Item) bool { return update.Key != item.Key })
	for _, update := range early {
		s.updateItem(x, update)
	}
}

func (s *State) updateItem(x *Session, item Item) {
	switch t := s.taskByKey(x, item.Key); {
	case t == nil:
		x.Early = append(x.Early, item)
	case item.Removed:
		s.dropMirrored(*t, item.At)
	default:
		if !t.Open() && item.From != "" && item.From != format.Done {
			item.Status = "" // the hook of a later change finished first
		}
		s.linkDependencies(x, s.upsertTask(x, t, item), item)
	}
}

// linkDependencies records which tasks the task with that ID waits for, and which wait for it.
func (s *State) linkDependencies(x *Session, id int, item Item) {
	wait := func(t, other *format.Task) {
		if t != nil && other != nil && t != other && !strings.Contains(t.WaitsFor, other.UID) {
			// EditTask cannot fail: the task exists, and WaitsFor is not validated.
			s.EditTask(t.ID, item.At, func(t *format.Task) {
				t.WaitsFor = strings.TrimSpace(t.WaitsFor + " " + other.UID)
			})
		}
	}
	t, _ := s.Task(id) // nil if the item made no valid task
	for _, key := range item.WaitsFor {
		wait(t, s.taskByKey(x, key))
	}
	for _, key := range item.Blocks {
		wait(s.taskByKey(x, key), t)
	}
}

// Awaited returns the open tasks that t waits for.
func (s *State) Awaited(t format.Task) []format.Task {
	if t.WaitsFor == "" {
		return nil
	}
	return filter(s.Tasks, func(other format.Task) bool {
		return other.Open() && strings.Contains(t.WaitsFor, other.UID)
	})
}

// upsertTask writes item to t, or to a new task if t is nil, and returns its ID. An item that makes no
// valid task is skipped: a hook has nobody to report the error to.
func (s *State) upsertTask(x *Session, t *format.Task, item Item) int {
	write := func(t *format.Task) {
		t.Title, t.Status = cmp.Or(item.Title, t.Title), cmp.Or(item.Status, t.Status)
		t.Description = cmp.Or(item.Description, t.Description)
		adopted := t.Adopted || t.ID != 0 && t.SessionID == ""
		t.Mirror = format.Mirror{SessionID: x.ID, HostID: item.Key, Adopted: adopted}
	}
	if t != nil {
		s.EditTask(t.ID, item.At, write)
		return t.ID
	}
	var fresh format.Task
	write(&fresh)
	fresh, _ = s.AddTask(fresh, item.At)
	return fresh.ID
}

// dropMirrored removes a task that left the host's list. One that a person added is only unlinked from the list.
func (s *State) dropMirrored(t format.Task, now format.Time) {
	if t.Adopted {
		s.EditTask(t.ID, t.UpdatedAt, func(t *format.Task) { t.Mirror = format.Mirror{} })
	} else {
		i, _ := s.taskIndex(t.ID) // callers take t from s.Tasks
		s.Tasks = slices.Delete(s.Tasks, i, i+1)
		s.recordFate(deleted, taskIdentity(t))
		s.noteTaskChange(TaskChange{At: now, UID: t.UID, Was: &t, Session: t.SessionID})
	}
}

// taskByKey returns x's task that has this key in the host's list, or nil.
func (s *State) taskByKey(x *Session, key string) *format.Task {
	return s.findTask(func(t *format.Task) bool { return t.HostID == key && t.SessionID == x.ID })
}

// claimableTask returns an open task with this title that x may take over: one whose owner, if it has any,
// has not been active since x began.
func (s *State) claimableTask(x *Session, title string) *format.Task {
	return s.findTask(func(t *format.Task) bool {
		if t.SessionID == x.ID || t.Title != title || !t.Open() {
			return false
		}
		owner := s.Session(t.SessionID)
		return owner == nil || owner.UpdatedAt <= x.StartedAt
	})
}

// findTask returns the newest task that matches, or nil.
func (s *State) findTask(match func(*format.Task) bool) *format.Task {
	for i := len(s.Tasks) - 1; i >= 0; i-- {
		if match(&s.Tasks[i]) {
			return &s.Tasks[i]
		}
	}
	return nil
}
