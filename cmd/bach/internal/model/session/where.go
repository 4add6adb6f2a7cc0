package session

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bach/format"
)

// TaskFilter picks tasks as SQL does; empty fields pick all. In a pattern, % stands for any text.
type TaskFilter struct {
	Title    string          `json:"title,omitempty"` // a pattern
	Statuses []format.Status `json:"statuses,omitempty"`
	Except   []string        `json:"except,omitempty"` // keys
}

func like(text, pattern string) bool {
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
			(len(w.Statuses) == 0 || slices.Contains(w.Statuses, t.Status)) && like(t.HostID, item.Key) && like(t.Title, cmp.Or(w.Title, "%"))
	}) {
		item.Key = t.HostID
		s.updateItem(x, item)
	}
}
