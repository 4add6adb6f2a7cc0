package session

import (
	"slices"

	"bach/format"
)

// maxHistory is how many changes to tasks can be taken back. Every hook reads them with the state.
const maxHistory = 200

// A TaskChange has a task as it was before one change.
type TaskChange struct {
	At      format.Time  `json:"at"`
	UID     string       `json:"uid"`
	Was     *format.Task `json:"was,omitzero"`         // nil if the change added it
	Session string       `json:"session_id,omitempty"` // whose list it was in, if any
	// Reverts means that the change was made by taking others back.
	Reverts bool `json:"reverts,omitzero"`
}

func (s *State) noteTaskChange(c TaskChange) {
	if len(s.History) >= maxHistory {
		s.History = s.History[1:]
	}
	s.History = append(s.History, c)
}

// RevertTasks takes back the changes that are picked, and returns how many tasks differ for it. A change stays if
// its task is no longer as it left it.
func (s *State) RevertTasks(picked func(TaskChange) bool, now format.Time) (reverted int) {
	after, goal := byUID(slices.Clone(s.Tasks)), byUID(slices.Clone(s.Tasks))
	var uids []string
	for _, c := range slices.Backward(s.History) {
		if picked(c) && isSameVersion(goal[c.UID], after[c.UID]) {
			goal[c.UID], uids = c.Was, append(uids, c.UID)
		}
		after[c.UID] = c.Was
	}
	for _, uid := range slices.Compact(slices.Sorted(slices.Values(uids))) {
		if s.revertTask(uid, goal[uid], now) {
			reverted++
		}
	}
	s.renumberItems()
	return reverted
}

// isSameVersion compares two tasks, which may be absent, but for their numbers and times of change.
func isSameVersion(a, b *format.Task) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, y := *a, *b
	x.ID, x.UpdatedAt = y.ID, y.UpdatedAt
	return x == y
}

func (s *State) revertTask(uid string, goal *format.Task, now format.Time) bool {
	var present *format.Task
	if t := s.findTask(func(t *format.Task) bool { return t.UID == uid }); t != nil {
		present = new(*t)
	}
	if isSameVersion(present, goal) {
		return false
	}
	s.noteTaskChange(TaskChange{At: now, UID: uid, Was: present, Reverts: true})
	s.Tasks = filter(s.Tasks, func(t format.Task) bool { return t.UID != uid })
	if goal == nil {
		s.recordFate(deleted, taskIdentity(*present))
		return true
	}
	if present != nil {
		s.recordFate(fateOf(*present), taskIdentity(*present)) // so that the change is counted
	}
	s.recordFate(fateOf(*goal), taskIdentity(*goal))
	was := *goal
	was.UpdatedAt = now // or a merge would prefer another machine's copy of what is taken back
	s.Tasks = append(s.Tasks, was)
	return true
}
