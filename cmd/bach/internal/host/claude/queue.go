package claude

import (
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// queue follows messages typed during a turn. One that is dequeued starts a turn
// and gets a row. One that is removed went to the running turn, and in older
// versions has no other trace.
func queue(f *host.Feed, line gjson.Result) {
	const name = "queue"
	content := line.Get("content")
	next := func(c host.Call) bool { return c.Name == name && (!content.Exists() || c.Input.Raw == content.Raw) }
	words := func(content gjson.Result) string {
		text := host.Typed(host.TextOf(content))
		if gjson.Valid(text) && gjson.Get(text, "task_id").Exists() { // the notice of a background task
			return ""
		}
		return text
	}
	switch line.Get("operation").Str {
	case "enqueue":
		notices(f, host.TextOf(content))
		var waiting format.Entry
		if text := words(content); text != "" {
			waiting = format.Entry{Kind: format.PromptEntry, Text: text, MidTurn: true}
		}
		f.Keep(host.Call{ID: name + line.Get("timestamp").Str + content.Raw, Name: name, Input: content}, waiting)
	case "dequeue":
		f.EndFirst(next)
	case "remove":
		// Those versions do not say which one, and leave notices in the queue for good.
		call, held := f.EndFirst(func(c host.Call) bool { return next(c) && words(c.Input) != "" })
		if !held {
			call, held = f.EndFirst(next)
		}
		if !held {
			call.Input = content
		}
		if !line.Get("reason").Exists() {
			f.Prompt(words(call.Input), host.Mark{MidTurn: true})
		}
	case "popAll":
		for held := true; held; {
			_, held = f.EndFirst(func(c host.Call) bool { return c.Name == name })
		}
	}
}
