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

// RevertTasks takes back the changes that are picked, and returns how many tasks differ for it. A task stays as
// it is if a change that is not picked has followed.
func (s *State) RevertTasks(picked func(TaskChange) bool, now format.Time) (reverted int) {
	history, oldest, stays := slices.Clone(s.History), map[string]int{}, map[string]bool{}
	for i, c := range slices.Backward(history) {
		if stays[c.UID] = stays[c.UID] || !picked(c); !stays[c.UID] {
			oldest[c.UID] = i
		}
	}
	for i, c := range history {
		if first, due := oldest[c.UID]; due && first == i && s.revertTask(c, now) {
			reverted++
		}
	}
	s.renumberItems()
	return reverted
}

func (s *State) revertTask(c TaskChange, now format.Time) bool {
	var present *format.Task
	if t := s.findTask(func(t *format.Task) bool { return t.UID == c.UID }); t != nil {
		present = new(*t)
	}
	if present == nil && c.Was == nil || present != nil && c.Was != nil && *present == *c.Was {
		return false
	}
	s.noteTaskChange(TaskChange{At: now, UID: c.UID, Was: present, Reverts: true})
	s.Tasks = filter(s.Tasks, func(t format.Task) bool { return t.UID != c.UID })
	if c.Was == nil {
		s.recordFate(deleted, taskIdentity(*present))
		return true
	}
	if present != nil {
		s.recordFate(fateOf(*present), taskIdentity(*present)) // so that the change is counted
	}
	s.recordFate(fateOf(*c.Was), taskIdentity(*c.Was))
	was := *c.Was
	was.UpdatedAt = now // or a merge would prefer another machine's copy of what is taken back
	s.Tasks = append(s.Tasks, was)
	return true
}
