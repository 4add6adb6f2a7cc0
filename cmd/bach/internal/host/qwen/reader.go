package qwen

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	Idle bool `json:"idle,omitzero"` // the last turn is over
	// These detect a headless run, the only kind that has no file_history_snapshot row between a prompt's
	// attribution_snapshot row and its answer.
	Prompted   bool `json:"prompted,omitzero"`
	Unattended bool `json:"unattended,omitzero"`
	// Shells has the call that began each command in the background, by Qwen's ID for it.
	Shells map[string]string `json:"shells,omitempty"`
}

// Besides calls, the feed holds two things whose meaning a later row settles.
const (
	heldTyped = "typed"     // what the user typed; the next prompt is Qwen's expansion of it
	heldError = "API error" // it ended the turn, unless a retry gets through
)

func (q *reader) Row(f *host.Feed, line gjson.Result) {
	r := parse(line)
	f.Clock(r.time)
	f.Identify(r.session, r.cwd, strings.TrimPrefix(r.branch, "HEAD"))
	f.Subagent = f.Subagent || r.sidechain
	switch r.kind {
	case "user":
		if !r.sidechain {
			q.user(f, r)
		}
	case "assistant":
		q.model(f, r)
	case "tool_result":
		for _, part := range r.parts.Array() {
			q.finish(f, part.Get("functionResponse"), r)
		}
	case "system":
		q.system(f, r)
	}
}

// turnRef names a turn by the row before it, which is the parent of its rewind too.
func turnRef(r row) string { return cmp.Or(r.parent, "first") }

// user leaves out the subtypes that Qwen writes itself, such as notifications.
func (q *reader) user(f *host.Feed, r row) {
	m := host.Mark{MidTurn: r.subtype == "mid_turn_user_message"}
	if !m.MidTurn {
		flushError(f)
		m.Ref, q.Prompted = turnRef(r), r.subtype == "" && r.provenance == "real_user"
	}
	q.Idle = false
	if r.subtype == "notification" {
		q.notices(f, host.TextOf(r.parts))
	}
	if r.subtype != "" && !m.MidTurn {
		return
	}
	text := typed(host.TextOf(r.parts))
	if original, held := f.End(heldTyped); held {
		text, m.Alias = original.Output, text
	}
	f.Prompt(text, m)
	for range r.parts.Get(`#(inlineData.mimeType%"image/*")#`).Array() {
		f.Picture("")
	}
}

// flushError records the held API error, if there is one: no retry has succeeded.
func flushError(f *host.Feed) {
	if failure, held := f.End(heldError); held {
		f.Fail(failure.Output, failure.Name)
	}
}

func (q *reader) model(f *host.Feed, r row) {
	f.End(heldError)
	f.End(heldTyped)
	var words strings.Builder
	q.Idle = true
	for _, part := range r.parts.Array() {
		if call := part.Get("functionCall"); call.Exists() {
			q.Idle = false
			begin(f, call, !r.sidechain)
		} else if !part.Get("thought").Bool() {
			words.WriteString(part.Get("text").Str)
		}
	}
	if r.sidechain {
		return
	}
	if q.Prompted {
		f.Scripted, q.Prompted, q.Unattended = q.Unattended, false, false
	}
	f.SetTokens(r.tokens)
	f.Say(words.String(), "")
	if q.Idle && strings.TrimSpace(words.String()) != "" {
		f.Stop(format.Finished, "")
	}
}

func (q *reader) system(f *host.Feed, r row) {
	switch r.subtype {
	case "slash_command":
		slashCommand(f, r.payload)
	case "at_command":
		if text := r.payload.Get("userText").Str; text != "" && r.payload.Get("status").Str == "success" {
			f.Begin(host.Call{ID: heldTyped, Output: text}, format.Entry{})
		}
	case "attribution_snapshot":
		q.Unattended = q.Prompted
	case "file_history_snapshot":
		q.Unattended = false
	case "rewind":
		f.Rewind(turnRef(r))
	case "chat_compression":
		if r.payload.Get("info.triggerReason").Str == "manual" {
			flushError(f)
		}
		// One that only drops tool output has no summary.
		if text := host.TextOf(r.payload.Get("compressedHistory.0.parts")); strings.Contains(text, afterSummary) {
			f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary(text)})
		}
	case "turn_result": // only editors' sessions have it
		if r.payload.Get("state").Str == "cancelled" {
			f.Interrupt("")
		}
	case "ui_telemetry":
		if event := r.payload.Get("uiEvent"); !q.Idle && event.Get(`event\.name`).Str == "qwen-code.api_error" {
			apiError(f, event)
		}
	}
}

func slashCommand(f *host.Feed, payload gjson.Result) {
	command := strings.TrimSpace(payload.Get("rawCommand").Str)
	switch {
	case payload.Get("phase").Str != "invocation" || payload.Get("hiddenInvocation").Bool():
	case payload.Get("sentToModel").Bool():
		f.Begin(host.Call{ID: heldTyped, Output: command}, format.Entry{})
	case strings.Contains(command, " "):
		f.Note(format.Entry{Kind: format.HostEntry, Text: command})
	}
}

func apiError(f *host.Feed, event gjson.Result) {
	// Subagents and side requests have other IDs.
	if !strings.Contains(event.Get("prompt_id").Str, "########") || event.Get("subagent_name").Str != "" {
		return
	}
	message, code := event.Get("error_message").Str, event.Get("status_code").String()
	f.Begin(host.Call{ID: heldError, Name: code, Output: message}, host.Failure(message, code))
}

func begin(f *host.Feed, call gjson.Result, own bool) {
	c := host.Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Input: call.Get("args")}
	if c.Name == "tool_call" { // the way to a tool that was found by searching
		c.Name, c.Input = c.Arg("name"), c.Input.Get("arguments")
	}
	if own && c.Input.Get("is_background").Bool() {
		f.Keep(host.Call{ID: heldShell + c.ID, Input: c.Input}, format.Entry{})
	}
	if own {
		f.Begin(c, tools.Meanwhile(c))
	} else {
		f.Begin(c, format.Entry{})
	}
}

func (q *reader) finish(f *host.Feed, response gjson.Result, r row) {
	if !response.Exists() {
		return
	}
	c, held := f.End(cmp.Or(response.Get("id").Str, r.result.Get("callId").Str))
	if !held {
		return
	}
	status, failure := r.result.Get("status").Str, response.Get("response.error").Str
	c.Response, c.Failed = r.result.Get("resultDisplay"), failure != "" || status == "error"
	c.Output = cmp.Or(failure, response.Get("response.output").Str)
	q.trackShell(f, c)
	if !r.sidechain {
		defer f.WithinCall(c)()
	}
	switch {
	case strings.Contains(failure, "User did not allow"):
		f.Note(format.Entry{Kind: format.RejectionEntry, About: tools.Describe(c)})
	case r.result.Get("executionStatus").Str == "not_started":
	case status == "cancelled":
		f.Interrupt(tools.Describe(c))
	default:
		tool(f, c)
	}
}
