// Package host speaks to agent hosts: it turns their hook payloads and
// transcripts into session events, and wires bach into their settings.
//
// Each host has one file. Text leaves this package with secrets masked and cut
// to size. Payloads and rows are picked apart with gjson rather than decoded,
// because most of their bytes are file contents that bach has no use for.
package host

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// A Host is one agent program.
type Host struct {
	Name  string // as typed on the command line
	Title string

	// Approval tells the user what the host still needs from them.
	Approval string
	// ProjectVar names the variable in which a hook finds the launch directory.
	ProjectVar string

	settings    string // the hooks file, relative to the project
	sessionVars []string
	hooks       []hook

	// refine adjusts an event for the host's habits, or drops it.
	refine func(e *session.Event, p payload) bool
	// tool reads a finished call of one of the tools that bach follows.
	tool func(c call) (session.Event, bool)
	// owns reports whether a transcript row can only be this host's.
	owns func(row gjson.Result) bool
	// reader returns what turns a row into its step on t, or nil if it has none.
	reader func(t *transcript) func(row gjson.Result) step
	// tokens returns the size of the request that a row reports, or 0.
	tokens func(row gjson.Result) int64
}

// A hook is an event that bach registers for.
type hook struct {
	event   string
	kind    session.Kind // session.Edit stands for all tool calls
	matcher string
	timeout int // in the host's unit
}

// A call is a tool call that has finished.
type call struct {
	name            string
	input, response gjson.Result
}

// All returns the hosts that bach knows.
func All() []*Host { return []*Host{claude(), codex(), gemini()} }

// Named returns the host of that name.
func Named(name string) (*Host, error) {
	for _, h := range All() {
		if h.Name == name {
			return h, nil
		}
	}
	return nil, fmt.Errorf("unknown host %q; it is claude, codex or gemini", name)
}

// Sessions returns the session IDs that hosts have put in the environment.
func Sessions(getenv func(string) string) (ids []string) {
	for _, h := range All() {
		for _, name := range h.sessionVars {
			if id := getenv(name); id != "" {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// edited is the event for changed files, under the paths that the host gave.
func edited(paths ...string) (session.Event, bool) {
	e := session.Event{Kind: session.Edit}
	for _, path := range paths {
		if path != "" {
			e.Files = append(e.Files, format.File{Path: path})
		}
	}
	return e, len(e.Files) > 0
}

// plan is the event for a whole task list whose titles are under titleKey.
func plan(list gjson.Result, titleKey string) (session.Event, bool) {
	e := session.Event{Kind: session.Plan}
	for _, entry := range list.Array() {
		e.Items = append(e.Items, item("", entry, titleKey))
	}
	return e, list.IsArray()
}

// keyed is the event for one task that the host knows by key.
func keyed(kind session.Kind, key string, fields gjson.Result, titleKey string) (session.Event, bool) {
	return session.Event{Kind: kind, Items: []session.Item{item(key, fields, titleKey)}}, key != ""
}

func item(key string, fields gjson.Result, titleKey string) session.Item {
	status := fields.Get("status").Str
	it := session.Item{
		Key: strings.Clone(key), Title: capture(fields.Get(titleKey).Str), Status: statusOf(status),
		Removed: status == "deleted" || status == "cancelled",
	}
	if titleKey != "description" {
		it.Description = capture(fields.Get("description").Str)
	}
	return it
}

// statusOf returns "" for a status that is absent or unknown.
func statusOf(word string) format.Status {
	switch word {
	case "pending", "open":
		return format.Pending
	case "in_progress":
		return format.InProgress
	case "blocked":
		return format.Blocked
	case "completed", "closed":
		return format.Done
	}
	return ""
}

// textOf joins the text of a message whose content is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	content.ForEach(func(_, part gjson.Result) bool {
		if text := part.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
		return true
	})
	return strings.Join(texts, "\n")
}
