package host

import (
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// List records the host's whole task list, whose titles are under titleKey.
func (f *Feed) List(list gjson.Result, titleKey string) {
	if !list.IsArray() {
		return
	}
	var items []session.Item
	for _, entry := range list.Array() {
		items = append(items, Task("", entry, titleKey))
	}
	f.Change(session.Plan, items...)
}

// Change records a change to the host's task list. Unless it replaces the whole list, it is dropped if an item
// has no key.
func (f *Feed) Change(kind session.Kind, items ...session.Item) {
	for i := range items {
		it := &items[i]
		if kind != session.Plan && it.Key == "" {
			return
		}
		it.Key, it.Title, it.Description = f.summary(it.Key), f.summary(it.Title), f.summary(it.Description)
		it.WaitsFor = f.summaries(it.WaitsFor)
		if it.Where != nil { // the model chooses the keys, so they may hold secrets too
			it.Where = &session.TaskFilter{
				Title: f.summary(it.Where.Title), Statuses: it.Where.Statuses, Except: f.summaries(it.Where.Except),
			}
		}
	}
	// A later list replaces an earlier one, so old lists are emptied to save memory. An empty change stays in
	// their place, because the cursor counts the changes.
	const kept = 1024
	if old := len(f.Tasks) - kept; old >= 0 && kind == session.Plan && f.Tasks[old].Kind == kind {
		f.Tasks[old] = session.ListChange{Kind: session.UpdateTask}
	}
	f.Tasks = append(f.Tasks, session.ListChange{Kind: kind, At: f.now(), Items: items})
}

func (f *Feed) summary(text string) string { return strings.Clone(session.Capture(f.mask(text))) }

func (f *Feed) summaries(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, f.summary(text))
	}
	return all
}

// Task reads the fields of a task that the host knows by key.
func Task(key string, fields gjson.Result, titleKey string) session.Item {
	status := fields.Get("status").Str
	removed := status == "deleted" || status == "cancelled"
	it := session.Item{Key: key, Title: fields.Get(titleKey).Str, Status: StatusOf(status), Removed: removed}
	if titleKey != "description" {
		it.Description = fields.Get("description").Str
	}
	return it
}

// Keys returns the texts or numbers in a list.
func Keys(list gjson.Result) (keys []string) {
	for _, key := range list.Array() {
		keys = append(keys, strings.Clone(key.String()))
	}
	return keys
}

// StatusOf returns "" for a status that is absent or unknown.
func StatusOf(word string) format.Status {
	switch word {
	case "pending", "open":
		return format.Pending
	case "in_progress":
		return format.InProgress
	case "blocked":
		return format.Blocked
	case "completed", "closed", "done":
		return format.Done
	}
	return ""
}
