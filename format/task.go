package format

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Status is where a task stands. Every status but Done is open.
type Status string

// The statuses of a task.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Blocked    Status = "blocked"
	Done       Status = "done"
)

// A Priority runs from P1, the most urgent, to P4.
type Priority string

// DefaultPriority is that of a task that was given none.
const DefaultPriority Priority = "P3"

// A Task is one thing to do. Its UID identifies it across snapshots and
// machines; its ID is only a number to type.
type Task struct {
	ID          int      `json:"id"`
	UID         string   `json:"uid"`
	Title       string   `json:"title"`
	Status      Status   `json:"status"`
	Priority    Priority `json:"priority"`
	Description string   `json:"description,omitempty"`
	BlockReason string   `json:"block_reason,omitempty"`
	WaitsFor    string   `json:"waits_for,omitempty"` // the UIDs of other tasks, with spaces between
	CreatedAt   Time     `json:"created_at,omitzero"`
	UpdatedAt   Time     `json:"updated_at,omitzero"`
	CompletedAt Time     `json:"completed_at,omitzero"`
	AddedIn     string   `json:"added_in,omitempty"` // the session that added it with bach task, if one was named
	Handed      bool     `json:"handed,omitzero"`    // it came in a hand-off
	Mirror
}

// A Mirror ties a task to an entry in an agent host's own task list.
type Mirror struct {
	SessionID string `json:"session_id,omitempty"` // the session that owns the task
	HostID    string `json:"host_id,omitempty"`    // the host's key for it, where it has keys
	Adopted   bool   `json:"adopted,omitzero"`     // it was added by hand, so the host cannot remove it
}

// Open reports whether the task is still to do.
func (t Task) Open() bool { return t.Status != Done }

// Check refuses a task that breaks the format or its limits.
func (t Task) Check() error {
	switch t.Status {
	case Pending, InProgress, Blocked, Done:
	default:
		return fmt.Errorf("status %.40q is not pending, in_progress, blocked or done", t.Status)
	}
	switch t.Priority {
	case "P1", "P2", "P3", "P4":
	default:
		return fmt.Errorf("priority %.40q is not P1, P2, P3 or P4", t.Priority)
	}
	if strings.TrimSpace(t.Title) == "" {
		return errors.New("the title is empty")
	}
	return CheckText("the task", t.Title+t.Description+t.BlockReason)
}

// CompleteTasks fills in what a task written by another program or by hand may
// lack, and checks it. A missing or repeated UID is derived from the title, so
// that the same task has the same UID in every snapshot.
func CompleteTasks(lists ...[]Task) error {
	taken := map[string]bool{"": true}
	repeats := map[string]int{}
	for _, tasks := range lists {
		for i := range tasks {
			t := &tasks[i]
			t.Status = cmp.Or(t.Status, Pending)
			t.Priority = cmp.Or(t.Priority, DefaultPriority)
			if err := t.Check(); err != nil {
				return fmt.Errorf("task %d: %w", cmp.Or(t.ID, i+1), err)
			}
			for taken[t.UID] {
				t.UID = Sum([]byte(strconv.Itoa(repeats[t.Title]) + " " + t.Title)).String()[:16]
				repeats[t.Title]++
			}
			taken[t.UID] = true
		}
	}
	return nil
}
