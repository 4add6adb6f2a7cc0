package render

import (
	"slices"
	"strings"
)

// placeNames say what the text under a stored key is. The innermost key that has a name counts.
var placeNames = map[string]string{
	"name": "the snapshot's name", "notes": "the snapshot's notes", "branch": "a branch's name",
	"open_tasks": "a task", "done_tasks": "a task", "tasks": "a task",
	"working_memory": "a note", "recent_memory": "a note", "memory": "a note",
	"active_files": "a file's name", "files": "a file's name", "path": "a file's name",
	"goal": "a prompt", "prompts": "a prompt", "said": "a prompt", "said_in": "a prompt", "asides": "a prompt", "reply": "a reply",
	"trail": "a session's steps", "entries": "a session's steps", "items": "a session's steps",
	"read": "a session's steps", "heard": "a session's steps", "output": "a command's output",
	"work": "the title of a piece of work", "changes": "the uncommitted edits", "commits": "a commit's subject",
	"sessions": "a session",
}

// inWords names the places at which JSON pointers point, each kind once. Other text names a place already.
func inWords(places []string) string {
	var names []string
	for _, place := range places {
		name := place
		if strings.HasPrefix(place, "/") {
			name = "its summary"
			for key := range strings.SplitSeq(place, "/") {
				if known, ok := placeNames[key]; ok {
					name = known
				}
			}
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return "in " + strings.Join(names, ", ")
}
