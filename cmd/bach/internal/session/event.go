package session

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// MaxCaptured is how many characters of a prompt or reply are kept.
const MaxCaptured = 2000

const maxPrompts = 3

// A Kind says what happened in a host.
type Kind string

// The kinds of event, with the fields of Event that each one uses.
const (
	Start      Kind = "start"       // Occasion, Late
	Prompt     Kind = "prompt"      // Text
	Reply      Kind = "reply"       // Text, Tokens, Late
	Edit       Kind = "edit"        // Files
	Plan       Kind = "plan"        // Items, the host's whole list
	CreateTask Kind = "create_task" // one of Items
	UpdateTask Kind = "update_task" // one of Items
	Compact    Kind = "compact"     // Late
	End        Kind = "end"
	Halt       Kind = "halt" // the turn is over without a reply
	Step       Kind = "step" // only Heard
	Save       Kind = "save" // a snapshot is owed, whose trigger is Text
)

// An Event is something that happened in an agent host, in bach's terms.
type Event struct {
	ID         string      `json:"-"` // by which it counts once
	Kind       Kind        `json:"kind"`
	At         format.Time `json:"at"`
	Host       string      `json:"host"`
	Session    string      `json:"session_id"`
	Branch     string      `json:"branch,omitempty"`
	Transcript string      `json:"transcript,omitempty"`

	Text     string        `json:"text,omitempty"`
	Tokens   *int64        `json:"token_usage,omitzero"`
	Files    []format.File `json:"files,omitempty"`
	Items    []Item        `json:"items,omitempty"`
	Occasion Occasion      `json:"occasion,omitempty"`
	// Late means the host takes no briefing now, only with the next prompt.
	Late bool `json:"late,omitzero"`

	// Digest is the same for one event, by whichever of the hook files, Via, it comes.
	Digest uint32 `json:"digest,omitzero"`
	Via    string `json:"via,omitempty"`
	// Briefed means that a prompt has brought a briefing with it.
	Briefed bool `json:"briefed,omitzero"`
	// Back means that a prompt comes after a pause, in which work may have gone on elsewhere.
	Back bool `json:"back,omitzero"`
	// Unsynced means that a start could not wait for all that the sync folder has.
	Unsynced bool `json:"unsynced,omitzero"`

	Head     string       `json:"head,omitempty"`
	Scripted bool         `json:"scripted,omitzero"`
	Heard    []trail.Item `json:"heard,omitempty"` // what it adds to the trail
	Also     []ListChange `json:"also,omitempty"`  // further changes to the task list
}

// Capture cuts a text to what a session's record or a host's task keeps of it.
func Capture(text string) string {
	if len(text) > MaxCaptured && utf8.RuneCountInString(text) > MaxCaptured {
		return string([]rune(text)[:MaxCaptured-1]) + "…"
	}
	return text
}

// Fill completes a hook's event from what was found in its payload.
func (e *Event) Fill(items []trail.Item, changes []ListChange) {
	e.Heard = items
	for _, it := range items {
		switch it.Kind {
		case format.PromptEntry, format.ReplyEntry:
			e.Text = Capture(it.Text)
		case format.EditEntry:
			e.Files = append(e.Files, format.File{Path: it.Path})
		}
	}
	if len(changes) > 0 && e.Kind == Edit {
		e.Kind, e.Items, e.Also = changes[0].Kind, changes[0].Items, changes[1:]
	} else if e.Also = changes; e.Kind == Edit && len(e.Files) == 0 {
		e.Kind = Step
	}
}

// Entries returns what e adds to the trail. An event that the first release
// spooled has only its text.
func (e Event) Entries() []trail.Item {
	kind, ok := map[Kind]format.EntryKind{Prompt: format.PromptEntry, Reply: format.ReplyEntry}[e.Kind]
	if len(e.Heard) == 0 && ok && e.Text != "" {
		return []trail.Item{{Entry: format.Entry{Kind: kind, At: e.At, Text: e.Text}}}
	}
	return e.Heard
}

// Follows reports whether the transcript is worth reading at such an event. At a
// prompt it may have the end of a turn that had no hook.
func (k Kind) Follows() bool {
	return k == Prompt || k == Reply || k == Halt || k == Compact || k == End
}

// Apply records e and returns the occasion for a briefing, if one is due now.
func (s *State) Apply(e Event) (due Occasion) {
	if s.Fired == nil {
		s.Fired = map[string]format.Time{}
	}
	s.Fired[e.Host] = e.At
	// An end is not activity: Codex ends a cleared session after its successor.
	x := s.Session(e.Session)
	if x == nil || e.Kind != End {
		x = s.Touch(e.Session, e.Host, e.Branch, e.At)
	}
	x.Transcript, x.Tokens = cmp.Or(e.Transcript, x.Transcript), cmp.Or(e.Tokens, x.Tokens)
	x.Head, x.Scripted = cmp.Or(x.Head, e.Head), e.Scripted || x.Scripted && e.Kind != Start
	switch e.Kind {
	case Start:
		if x.Owed = e.Occasion; !s.takesOver(x, e) && !e.Late {
			due, x.Owed = x.Owed, ""
		}
	case Prompt:
		if due, x.Owed = x.Owed, ""; e.Briefed {
			due, s.Handover = "", nil
		}
		s.recordPrompt(x, e.Text)
	case Reply:
		s.recordReply(x, e)
	case Edit:
		for _, f := range e.Files {
			f.Source, f.SessionID = format.Edited, x.ID
			s.AddFile(f)
		}
	case Plan, CreateTask, UpdateTask:
		s.hearChange(x, ListChange{e.Kind, e.At, e.Items})
	case Halt, Step:
		s.Recorded = s.Recorded || len(e.Heard) > 0
	case Compact:
		if x.Peak = 0; e.Late {
			x.Owed = Fresh
		}
	case End:
		x.EndedAt = cmp.Or(x.EndedAt, e.At)
	}
	for _, change := range e.Also {
		s.hearChange(x, change)
	}
	return due
}

func (s *State) recordPrompt(x *Session, text string) {
	if n := len(x.Prompts); text == "" || x.Awaiting && n > 0 && x.Prompts[n-1] == text {
		return
	}
	prompts := slices.Concat(x.Prompts, []string{text})
	x.Goal, x.Prompts = cmp.Or(x.Goal, text), prompts[max(0, len(prompts)-maxPrompts):]
	x.Awaiting, s.Recorded = true, true
}

func (s *State) recordReply(x *Session, e Event) {
	s.Recorded = s.Recorded || x.Awaiting || e.Text != "" && e.Text != x.Reply
	x.Reply, x.Awaiting = cmp.Or(e.Text, x.Reply), false
	if e.Tokens == nil {
		return
	}
	// A context only grows, so a sharp fall is a compression that had no event.
	// Gemini keeps about three tenths; a needless briefing does little harm.
	if e.Late && *e.Tokens < x.Peak/10*7 {
		x.Owed = Fresh
	}
	x.Peak = *e.Tokens
}

// Silence leaves only what e does to the task list.
func (e *Event) Silence() {
	if e.Heard, e.Files = nil, nil; e.Kind != Save {
		e.Text = ""
	}
}
