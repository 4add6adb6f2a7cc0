// Package pi translates the pi coding agent's events and transcripts into calls of a [host.Feed]. The events
// come from an extension that bach installs.
package pi

import (
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

const milliseconds = 5000

// Host describes pi.
func Host() *host.Host {
	return &host.Host{
		Name: "pi", Title: "pi",
		Folder: folder, Launch: host.PromptLast,
		Setup: host.Setup{
			File: ".pi/extensions/bach.js", GlobalFile: "extensions/bach.js", WholeFile: extension,
			Approval: "pi loads the extension once you trust this folder; until then pi -p skips it without a word.\n" +
				"It loads a project's extensions only when it is started there, not in a subfolder.",
		},
		SessionVars: []string{"PI_SESSION_ID"},
		Hooks: []host.Hook{
			{Event: "session_start", Kind: session.Start, Timeout: milliseconds},
			{Event: "input", Kind: session.Prompt, Timeout: milliseconds},
			{Event: "tool_call", Kind: session.Shell, Timeout: milliseconds},
			{Event: "tool_call", Kind: session.Editing, Matcher: "write|edit"},
			{Event: "tool_result", Kind: session.Tool, Timeout: milliseconds},
			{Event: "agent_settled", Kind: session.Reply, Timeout: milliseconds},
			{Event: "session_before_compact", Kind: session.Compact, Timeout: milliseconds},
			{Event: "session_compact", Kind: session.Start, Timeout: milliseconds},
			{Event: "session_shutdown", Kind: session.End, Timeout: milliseconds},
			{Event: "before_agent_start", Kind: session.Tool},
		},
		Parse: parse, Hear: hear, Tool: tool,
		Transcripts: transcripts, Owns: owns,
		NewReader: func() host.Reader { return new(reader) },
	}
}

func parse(p *host.Payload) {
	event, ctx := p.Raw.Get("event"), p.Raw.Get("ctx")
	p.Session, p.Transcript, p.Dir = ctx.Get("sessionId").Str, ctx.Get("sessionFile").Str, ctx.Get("cwd").Str
	p.Event, p.Source, p.Prompt = event.Get("type").Str, event.Get("reason").Str, event.Get("text").Str
	p.Reply = host.TextOf(event.Get("message.content"))
	p.Call = host.Call{
		ID: event.Get("toolCallId").Str, Name: event.Get("toolName").Str, Input: event.Get("input"),
		Failed: event.Get("isError").Bool(), Output: host.TextOf(event.Get("content")),
	}
}

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	event, mode := p.Raw.Get("event"), p.Raw.Get("ctx.mode").Str
	f.Scripted = mode == "print" || mode == "json" // an editor that uses "rpc" has a person at it
	switch p.Event {
	case "session_start": // not Late, which would lose the news of a start: the extension keeps the briefing
		if p.Source == "new" {
			e.Occasion = session.Cleared
		}
	case "session_compact": // the others happen in a turn, which may go on
		e.Late = p.Source == "manual"
	case "input":
		if event.Get("source").Str != "extension" {
			text, _ := typed(p.Prompt)
			midTurn := event.Get("streamingBehavior").Str != ""
			f.Prompt(text, host.Mark{MidTurn: midTurn, Expands: strings.HasPrefix(p.Prompt, "/")})
		}
		p.Source, p.Prompt = p.Prompt, "" // recorded above; Source keeps it in the event's digest
	case "agent_settled":
		turnEnded(event, e, f)
	}
	return p.Event == "input" || p.Source != "reload" // reloading extensions starts or ends no session
}

func turnEnded(event gjson.Result, e *session.Event, f *host.Feed) {
	message := event.Get("message")
	f.SetTokens(tokens(message.Get("usage")))
	switch reason := message.Get("stopReason").Str; {
	case event.Get("aborted").Bool(), reason == "aborted":
		e.Kind = session.Halt
		f.Interrupt("")
	case reason == "error":
		e.Kind = session.Halt
		f.Fail(message.Get("errorMessage").Str, "")
	}
}
