package session

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bach/format"
)

// An OwedSave is a save that an event requested and that has not been made yet.
type OwedSave struct {
	Session string         `json:"session_id"`
	Trigger format.Trigger `json:"trigger"`
}

// A Handover says that bach is starting a host with the briefing in its first prompt.
type Handover struct {
	Host    string      `json:"host"`
	Session string      `json:"session_id"` // the session that the briefing describes
	At      format.Time `json:"at"`
}

// NoteReplayed records that a log has been replayed up to the record whose [Event.Order] is order.
func (s *State) NoteReplayed(name Log, order int64) {
	if s.Replayed == nil {
		s.Replayed = map[Log]int64{}
	}
	s.Replayed[name] = order
}

// ResetReplayed replaces the replay positions of all logs.
func (s *State) ResetReplayed(orders map[Log]int64) { s.Replayed = orders }

// ForgetLogsBut drops the replay positions of the logs that are no longer in use.
func (s *State) ForgetLogsBut(inUse []Log) {
	maps.DeleteFunc(s.Replayed, func(name Log, _ int64) bool { return !slices.Contains(inUse, name) })
}

// ExpectHandover records that bach is about to start a host.
func (s *State) ExpectHandover(h Handover) { s.Handover = &h }

// Apply is the only way in which a host's event changes the state. If the event calls for a briefing or a
// snapshot, Apply only marks that as owed.
func (s *State) Apply(e Event) {
	switch e.Kind {
	case "", Echo, Retired, Wake:
	case Read:
		s.applyReading(e)
	case Wrote:
		if x := s.Session(e.Session); x != nil {
			x.NoteChange(FileChange{At: e.At, Branch: e.Branch, Paths: e.Paths})
			s.Recorded = true
		}
	case Told:
		if x := s.Session(e.Session); x != nil {
			x.Owed, x.Continues = "", cmp.Or(e.Continues, x.Continues)
		}
	default:
		s.applyHook(e)
	}
}

func (s *State) applyHook(e Event) {
	if s.Fired == nil {
		s.Fired = map[string]format.Time{}
	}
	if e.Host != MCP {
		s.Fired[e.Host] = e.At
	}
	// An end is not activity: Codex ends a cleared session after its successor.
	x := s.Session(e.Session)
	if x == nil || e.Kind != End {
		x = s.Touch(e.Session, e.Host, e.Branch, e.At)
	}
	x.Transcript, x.Tokens = cmp.Or(e.Transcript, x.Transcript), cmp.Or(e.Tokens, x.Tokens)
	x.Head, x.Scripted = cmp.Or(x.Head, e.Head), e.Scripted || x.Scripted && e.Kind != Start
	x.Process, x.Folder = cmp.Or(e.Process, x.Process), cmp.Or(x.Folder, e.Folder)
	for _, it := range e.Heard {
		x.noteStop(it.Entry)
		if c, ok := changeOf(it.Entry, e.Branch); ok {
			x.NoteChange(c)
		}
	}
	x.Hooked = true
	switch e.Kind {
	case Start:
		x.Cleared = e.Occasion == Cleared
		x.Owed, x.PickUp = e.Occasion, true
		handedOver := s.takeHandover(x, e)
		x.Late = handedOver || e.Late
	case Prompt:
		if e.Briefed {
			x.Owed, x.Resumed = "", true
			if h := s.Handover; h != nil {
				x.Continues, s.Handover = h.Session, nil
			}
		}
		s.recordPrompt(x, e.Said(format.PromptEntry))
	case Woken:
		x.Stop, x.StopAt, x.ResetsAt = "", e.At, 0
	case Reply:
		s.recordReply(x, e.Said(format.ReplyEntry))
		x.noteContext(e)
	case Tool, Halt:
		s.Recorded = s.Recorded || len(e.Heard) > 0
	case Compact:
		x.Peak, s.SaveOwed = 0, &OwedSave{x.ID, format.OnCompact}
		if e.Late {
			x.Owed = Fresh
		}
	case End:
		x.EndedAt, s.SaveOwed = cmp.Or(x.EndedAt, e.At), &OwedSave{x.ID, format.OnShutdown}
	}
	if e.Sends && (e.Kind == Reply || e.Kind == Halt || e.Kind == Prompt || e.Kind == Tool) {
		s.SaveOwed = &OwedSave{x.ID, format.OnCreate}
	}
	for _, f := range e.Files {
		f.Source, f.SessionID = format.Edited, x.ID
		s.AddFile(f)
	}
	for _, change := range e.Tasks {
		s.applyHookChange(x, change)
	}
}

// takeHandover gives x the pending handover if the start event e may be the one that bach launched, and
// reports whether it did. If the first prompt turns out to have no briefing, the session is briefed then.
func (s *State) takeHandover(x *Session, e Event) bool {
	h := s.Handover
	if h == nil || h.Host != e.Host || x.Goal != "" || e.At.Sub(h.At) > time.Hour {
		return false
	}
	x.Continues, x.Resumed, s.Handover = h.Session, true, nil
	return true
}

func (s *State) recordPrompt(x *Session, text string) {
	if n := len(x.Prompts); text == "" || x.Awaiting && n > 0 && x.Prompts[n-1] == text {
		return
	}
	prompts := slices.Concat(x.Prompts, []string{text})
	x.Goal, x.Prompts = cmp.Or(x.Goal, text), prompts[max(0, len(prompts)-maxPrompts):]
	x.Awaiting, s.Recorded = true, true
}

func (s *State) recordReply(x *Session, text string) {
	s.Recorded = s.Recorded || x.Awaiting || text != "" && text != x.Reply
	x.Reply, x.Awaiting = cmp.Or(text, x.Reply), false
}

// noteContext records the context's token count at the end of a turn. The count otherwise only grows, so a
// sharp fall is a compaction that had no event: Gemini keeps about three tenths.
func (x *Session) noteContext(e Event) {
	if e.Tokens == nil {
		return
	}
	if e.Late && *e.Tokens < x.Peak/10*7 {
		x.Owed = Fresh
	}
	x.Peak = *e.Tokens
}
