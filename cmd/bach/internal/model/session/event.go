package session

import (
	"slices"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// maxCaptured is how many characters of a prompt or reply a session's record keeps.
const maxCaptured = 2000

const maxPrompts = 3

// A Kind says what happened in a host.
type Kind string

// The kinds of event, with the fields that each one uses besides Heard and Tasks.
const (
	Start   Kind = "start"   // Occasion, Late
	Prompt  Kind = "prompt"  // Briefed; Occasion, if the host has no event for a start
	Reply   Kind = "reply"   // Tokens, Late, Sends
	Halt    Kind = "halt"    // Sends: the turn is over without a reply
	Tool    Kind = "tool"    // Files
	Wake    Kind = "wake"    // the host is about to go on by itself after a usage limit
	Woken   Kind = "woken"   // and bach has let it
	Wrote   Kind = "wrote"   // the journal has seen a command change files: Paths
	Shell   Kind = "shell"   // a command is about to run; it is for the journal, and is not logged
	Editing Kind = "editing" // an edit tool is about to write; it is not logged either
	Compact Kind = "compact" // Late
	End     Kind = "end"

	Read    Kind = "reading" // a section of the transcript: Files, Tokens, EndsTurn, Late
	Told    Kind = "told"    // the session has had its briefing: Continues
	Echo    Kind = "echo"    // a duplicate of an event, delivered through another hook file
	Retired Kind = "retired" // replaces the earlier records of a session that has left the state
)

// A Log is the name of a session's log.
type Log string

// An Event is one record of a session's log. One without a kind affects only the trail.
type Event struct {
	Kind       Kind        `json:"kind,omitempty"`
	At         format.Time `json:"at,omitzero"`
	Host       string      `json:"host,omitempty"`
	Session    string      `json:"session_id"`
	Branch     string      `json:"branch,omitempty"`
	Head       string      `json:"head,omitempty"`
	Transcript string      `json:"transcript,omitempty"`
	Process    string      `json:"process,omitempty"` // identifies the host's process
	Folder     string      `json:"folder,omitempty"`  // the agent's directory within the project
	Scripted   bool        `json:"scripted,omitzero"`

	Tokens    *int64        `json:"token_usage,omitzero"`
	Files     []format.File `json:"files,omitempty"`
	Paths     []string      `json:"paths,omitempty"`
	Tasks     []ListChange  `json:"tasks,omitempty"`
	Occasion  BriefingCause `json:"occasion,omitempty"`
	Continues string        `json:"continues,omitempty"`
	// Late means that the host takes no briefing now, only with the next prompt.
	Late bool `json:"late,omitzero"`
	// Briefed means that a prompt has brought a briefing with it.
	Briefed  bool `json:"briefed,omitzero"`
	EndsTurn bool `json:"ends_turn,omitzero"`
	// Sends means that automatic sync is on, so that a turn's end is saved.
	Sends bool `json:"sends,omitzero"`

	// Digest detects duplicates: it is the same whichever hook file, named by Via, delivers the event.
	Digest uint32 `json:"digest,omitzero"`
	Via    string `json:"via,omitempty"`

	Reach Reach `json:"-"`

	trail.Record

	// These come last, so that they can be read without decoding the whole record.
	Line  format.Line `json:"line,omitempty"` // the line whose state is to replay it
	Order int64       `json:"order,omitzero"` // its sequence number
}

// Reach says where an event's agent acts. Its paths are absolute, and may lie outside the project.
type Reach struct {
	Agent   string   // the subagent, if it is one
	Dir     string   // where its commands start
	Command string   // the line that is about to run, whole and unmasked
	Files   []string // that an edit tool writes
	Whole   bool     // the tool replaces them, whatever they hold
	// Unannounced means that no hook comes before the agent's commands, so one may follow any event.
	Unannounced bool
}

// IsPrelude reports whether an event of this kind comes before a tool call, and so only concerns the journal.
func (k Kind) IsPrelude() bool { return k == Shell || k == Editing }

// Capture truncates a text to the length that a session's record or a mirrored task keeps.
func Capture(text string) string {
	if len(text) > maxCaptured && utf8.RuneCountInString(text) > maxCaptured {
		return string([]rune(text)[:maxCaptured-1]) + "…"
	}
	return text
}

// Hear completes a hook's event from what was found in its payload.
func (e *Event) Hear(items []trail.Item, changes []ListChange) {
	e.Heard, e.Tasks = items, changes
	for _, it := range items {
		if it.Kind == format.EditEntry {
			e.Files = append(e.Files, format.File{Path: it.Path})
		}
	}
}

// Said returns the prompt, reply or command that a hook has brought, or "".
func (e Event) Said(kind format.EntryKind) string {
	for _, it := range slices.Backward(e.Heard) {
		if it.Kind == kind {
			return Capture(it.Text)
		}
	}
	return ""
}

// Rewinds reports whether the transcript shows that the user took turns back.
func (e Event) Rewinds() bool {
	return slices.ContainsFunc(e.Read, func(it trail.Item) bool { return it.Kind == trail.Rewind })
}

// Silence removes e's files and trail entries, for a redacted session. Its task changes stay.
func (e *Event) Silence() {
	e.Files, e.Paths, e.Record = nil, nil, trail.Record{Cursor: e.Cursor}
}

// ReadsTranscript reports whether the transcript should be read at an event of this kind. At a prompt, the
// transcript may have the end of a turn that fired no hook.
func (k Kind) ReadsTranscript() bool {
	return k == Prompt || k == Wake || k == Reply || k == Halt || k == Compact || k == End
}

// MCP is the host of the sessions that agents save by themselves, through bach mcp.
const MCP = "mcp"
