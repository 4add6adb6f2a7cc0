package opencode

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// A reader needs no state: an export is one row that holds the whole session.
type reader struct{}

func (*reader) Row(f *host.Feed, row gjson.Result) {
	info := row.Get("info")
	id := info.Get("id").Str
	if id == "" {
		return
	}
	f.Identify(id, info.Get("directory").Str, "")
	f.Subagent, f.Scripted = info.Get("parentID").Str != "", scripted(info)
	var busyUntil int64
	row.Get("messages").ForEach(func(_, m gjson.Result) bool {
		message, parts := m.Get("info"), m.Get("parts")
		created := message.Get("time.created").Int()
		f.ClockAt(created)
		switch {
		case cmp.Or(message.Get("sessionID").Str, id) != id:
			subagent(f, parts)
		case message.Get("role").Str == "user":
			key := message.Get("id").Str
			user(f, parts, host.Mark{Ref: key, Turn: key, MidTurn: created < busyUntil})
		case message.Get("role").Str == "assistant":
			assistant(f, message, parts)
			busyUntil = message.Get("time.completed").Int()
		}
		return true
	})
	revert(f, info)
}

// scripted recognizes a session of opencode run, which is denied the question tool.
func scripted(info gjson.Result) bool {
	return info.Get(`permission.#(permission=="question").action`).Str == "deny"
}

// revert rewinds the turns that the user has undone. They stay in the session
// until the next prompt.
func revert(f *host.Feed, info gjson.Result) {
	if from := info.Get("revert.messageID").Str; from != "" {
		f.Rewind(from)
	}
}

func assistant(f *host.Feed, message, parts gjson.Result) {
	all := parts.Array()
	delegated := slices.ContainsFunc(all, func(part gjson.Result) bool { return part.Get("tool").Str == "task" })
	for _, part := range all {
		clock(f, part)
		step(f, message, part)
		// All that opencode export has of a subagent's edits is what changed during the step.
		if delegated && part.Get("type").Str == "patch" {
			f.Edited("", host.Keys(part.Get("files"))...)
		}
	}
	f.ClockAt(message.Get("time.completed").Int())
	fail(f, message.Get("error"))
	if answered(message) {
		f.Stop(format.Finished, "")
	}
}

func subagent(f *host.Feed, parts gjson.Result) {
	for _, part := range parts.Array() {
		clock(f, part)
		if part.Get("state.status").Str == "completed" {
			edit(f, callOf(part))
		}
	}
}

func clock(f *host.Feed, part gjson.Result) {
	f.ClockAt(cmp.Or(part.Get("time.end").Int(), part.Get("state.time.end").Int(), part.Get("state.time.start").Int()))
}

// step records one part of an assistant's message.
func step(f *host.Feed, message, part gjson.Result) {
	switch kind, summary := part.Get("type").Str, message.Get("summary").Bool(); {
	case kind == "text" && summary:
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: part.Get("text").Str})
	case kind == "text" && !part.Get("synthetic").Bool():
		f.Say(part.Get("text").Str, part.Get("id").Str)
	case kind == "tool":
		call(f, callOf(part))
	case kind == "step-finish" && !summary:
		tokens := part.Get("tokens")
		f.SetTokens(tokens.Get("input").Int() + tokens.Get("cache.read").Int() + tokens.Get("cache.write").Int())
	}
}

// answered reports whether an assistant's message ends its turn in the ordinary way.
func answered(message gjson.Result) bool {
	finish := message.Get("finish").Str
	return finish != "" && finish != "tool-calls" && finish != "unknown" &&
		!message.Get("summary").Bool() && !message.Get("error").IsObject()
}

func fail(f *host.Feed, failure gjson.Result) {
	switch kind := failure.Get("name").Str; kind {
	case "":
	case "MessageAbortedError":
		f.Interrupt("")
	default:
		f.Fail(failure.Get("data.message").Str, cmp.Or(failure.Get("data.statusCode").String(), kind))
	}
}
