package opencode

import (
	"cmp"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// parse reads the arguments of a plugin's hook. The plugin adds session_id, which
// for a subagent is that of the user's session, and under "seen" what it last saw.
func (v variant) parse(p *host.Payload) {
	input, output := p.Raw.Get("input"), p.Raw.Get("output")
	p.Event = p.Raw.Get("hook").Str
	if p.Event == "event" {
		event := p.Raw.Get("event")
		p.Event, p.Turn, input = event.Get("type").Str, event.Get("id").Str, event.Get("properties")
	} else {
		p.Turn, p.Prompt = output.Get("message.id").Str, written(output.Get("parts"))
		p.Call = host.Call{
			ID: input.Get("callID").Str, Name: input.Get("tool").Str, Input: input.Get("args"), Response: output,
		}
	}
	own := input.Get("sessionID").Str
	p.Session = cmp.Or(p.Session, input.Get("info.parentID").Str, own)
	if p.Session != own {
		p.Agent = own
	}
	p.Transcript = transcriptPath(v.database(), p.Session)
}

// hear builds the whole trail from events, as reading the database is too slow for a hook.
func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	about, seen := p.Raw.Get("event.properties"), p.Raw.Get("seen")
	message := seen.Get("message")
	f.Scripted = p.Agent == "" && scripted(seen.Get("info"))
	switch p.Event {
	case "start": // a late briefing is dropped if the prompt has one
		e.Late = strings.Contains(p.Prompt, strings.TrimSpace(phrase.BriefingTitle))
	case "session.created":
		e.Late = true
	case "chat.message":
		user(f, p.Raw.Get("output.parts"), host.Mark{Ref: p.Turn, Turn: p.Turn, MidTurn: seen.Get("busy").Bool()})
		p.Prompt = ""
		return len(f.Items) > 0
	case "message.part.updated":
		if part := about.Get("part"); part.Get("tool").Str == "task" && part.Get("state.status").Str == "running" {
			f.Note(host.Delegating(part.Get("state.input.description").Str))
		} else if part.Get("type").Str != "text" || part.Get("messageID").Str == message.Get("id").Str {
			step(f, message, part)
		}
	case "message.removed": // a revert becomes final at the next prompt
		f.Rewind(about.Get("messageID").Str)
	case "dispose":
		revert(f, seen.Get("info"))
	case "session.status": // it tries again for as long as a limit lasts, and reports no error
		f.Fail(about.Get("status.message").Str, "")
		f.Resets(format.Time(about.Get("status.next").Int()))
		return f.Items[0].Outcome == format.UsageLimit
	case "session.error":
		if failure := about.Get("error"); failure.Get("name").Str != "ContextOverflowError" { // a compaction follows
			fail(f, failure)
		}
	case "session.idle":
		if message.Exists() && !answered(message) {
			e.Kind = session.Halt
		} else if text := seen.Get("text"); text.Get("messageID").Str == message.Get("id").Str {
			p.Reply = text.Get("text").Str
		}
	}
	return true
}
