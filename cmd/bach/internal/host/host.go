// Package host is what all agent hosts have in common: it takes in their hook
// payloads and follows their transcripts, and each host's own package says what
// these mean, by calling a [Feed].
//
// Text leaves this package with secrets masked and cut to size. Payloads and rows
// are picked apart with gjson rather than decoded, because most of their bytes are
// file contents that bach has no use for.
package host

import (
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
)

// A Host is one agent program.
type Host struct {
	Name  string // as typed on the command line
	Title string

	// Approval tells the user what the host still needs from them.
	Approval string
	// Reapproval says what follows when hooks are added to approved ones.
	Reapproval string
	// Sandbox names the setting that lets the agent's commands write outside the project.
	Sandbox string
	// ProjectVar names the variable in which a hook finds the launch directory.
	ProjectVar string
	// SessionVars name the session in the agent's shell.
	SessionVars []string

	File  string // the hooks file, relative to the project
	Hooks []Hook

	// Hear, if set, sees a payload first. It may change the payload, the event and
	// the feed, or drop the event by returning false.
	Hear func(p *Payload, e *session.Event, f *Feed) bool
	// Tool records a tool call that has finished.
	Tool func(f *Feed, c Call)

	// Owns reports whether a transcript row can only be this host's.
	Owns func(row gjson.Result) bool
	// NewReader returns a reader that has seen no row.
	NewReader func() Reader
	// Subagents, if set, returns the transcripts of a session's subagents.
	Subagents func(transcript string) []string
}

// A Hook is an event that bach understands.
type Hook struct {
	Event   string
	Kind    session.Kind // session.Edit stands for all tool calls
	Matcher string
	Timeout int // in the host's unit; an event without one is not registered for
}

// A Reader tells a feed what the rows of a transcript mean. It is stored as JSON
// between readings, so its exported fields must hold none of the session's words.
type Reader interface {
	Row(f *Feed, row gjson.Result)
}

// A Call is a tool call, with its result once it has one.
type Call struct {
	ID, Name        string
	Input, Response gjson.Result
	Failed          bool
	Output          string // what the model was told, where Response does not have it
}

// TextOf joins the text of a message whose content is a string or a list of parts.
func TextOf(content gjson.Result) string {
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

// PatchedPaths reads the headers of a patch in OpenAI's format. Lines of content
// cannot pass for one, as they start with a space, a plus or a minus.
func PatchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		if header, ok := strings.CutPrefix(line, "*** "); ok {
			switch verb, path, _ := strings.Cut(header, ": "); verb {
			case "Add File", "Update File", "Delete File", "Move to":
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}
