package session

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bach/format"
)

// A TaskFilter selects the tasks that a bulk update in a host's list applies to. It is stored in logged
// events. A task must match every field that is set. In a pattern, % stands for any text.
type TaskFilter struct {
	Title    string          `json:"title,omitempty"` // a pattern
	Statuses []format.Status `json:"statuses,omitempty"`
	Except   []string        `json:"except,omitempty"` // the keys of tasks to leave out
}

// matchesPattern compares exactly if the pattern has no %, and otherwise ignores case.
func matchesPattern(text, pattern string) bool {
	if !strings.Contains(pattern, "%") {
		return text == pattern
	}
	// A pattern that cannot be compiled matches nothing.
	matched, _ := regexp.MatchString("(?is)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), "%", ".*")+"$", text)
	return matched
}

func (s *State) updateWhere(x *Session, item Item, w TaskFilter) {
	for _, t := range filter(s.Tasks, func(t format.Task) bool {
		return t.SessionID == x.ID && t.HostID != "" && !slices.Contains(w.Except, t.HostID) &&
			(len(w.Statuses) == 0 || slices.Contains(w.Statuses, t.Status)) &&
			matchesPattern(t.HostID, item.Key) && matchesPattern(t.Title, cmp.Or(w.Title, "%"))
	}) {
		item.Key = t.HostID
		s.updateItem(x, item)
	}
}
