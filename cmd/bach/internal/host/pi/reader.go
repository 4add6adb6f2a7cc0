package pi

import (
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	Branch branch      `json:"branch,omitempty"`
	Worked format.Time `json:"worked,omitzero"` // the time of the agent's last row
}

func owns(row gjson.Result) bool {
	switch row.Get("type").Str {
	case "session":
		return row.Get("id").Str != "" && row.Get("cwd").Exists()
	case "message":
		return row.Get("parentId").Exists() && row.Get("message.role").Exists()
	}
	return false
}

func (c *reader) Row(f *host.Feed, row gjson.Result) {
	var kind, id, stamp string
	var parent, message gjson.Result
	row.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			kind = value.Str
		case "id":
			id = value.Str
		case "parentId":
			parent = value
		case "timestamp":
			stamp = value.Str
		case "message":
			message = value
		}
		return true
	})
	f.Clock(stamp)
	if parent.Exists() {
		if abandoned := c.Branch.moveTo(parent.Str); abandoned != "" {
			f.Rewind(abandoned)
		}
	}
	switch kind {
	case "session":
		f.Identify(id, row.Get("cwd").Str, "")
	case "compaction":
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: row.Get("summary").Str})
	case "custom_message":
		if row.Get("customType").Str == "subagent-notify" { // of one that ran in the background
			heading, report, _ := strings.Cut(host.TextOf(row.Get("content")), "\n\n")
			f.Report(id, strings.ReplaceAll(heading, "**", ""), report)
		}
	case "message":
		c.message(f, id, stamp, message)
	}
	if parent.Exists() {
		c.Branch.add(id)
	}
}

func (c *reader) message(f *host.Feed, id, stamp string, m gjson.Result) {
	switch m.Get("role").Str {
	case "user":
		// A message is dated when it is typed, and gets its row when the model is to have it.
		typedAt := format.Time(m.Get("timestamp").Int())
		content := m.Get("content")
		text, skill := typed(host.TextOf(content))
		if f.Prompt(text, host.Mark{Ref: id, MidTurn: typedAt > 0 && typedAt < c.Worked}) {
			c.Branch.open(id)
		}
		f.Skill(skill)
		for range content.Get(`#(type=="image")#`).Array() {
			f.Picture("")
		}
		return
	case "assistant":
		reply(f, m)
	case "toolResult":
		result(f, m)
	case "bashExecution":
		if !m.Get("excludeFromContext").Bool() { // !! keeps a command from the model
			f.Note(format.Entry{Kind: format.HostEntry, Text: "! " + m.Get("command").Str})
		}
		return
	default:
		return
	}
	c.Worked.UnmarshalText([]byte(stamp)) // a bad time only affects whether the next prompt counts as mid-turn
}

func reply(f *host.Feed, m gjson.Result) {
	fields := host.Fields(m, "content", "usage", "stopReason")
	content := fields[0]
	f.SetTokens(tokens(fields[1]))
	f.Say(host.TextOf(content), "")
	switch fields[2].Str {
	case "aborted":
		f.Interrupt("")
		return
	case "error":
		f.Fail(m.Get("errorMessage").Str, "")
		return
	}
	calls := 0
	content.ForEach(func(_, block gjson.Result) bool {
		if b := host.Fields(block, "type", "id", "name", "arguments"); b[0].Str == "toolCall" {
			call := host.Call{ID: b[1].Str, Name: b[2].Str, Input: b[3]}
			f.Begin(call, placeholder(call))
			calls++
		}
		return true
	})
	if calls == 0 {
		f.Stop(format.Finished, "")
	}
}

func result(f *host.Feed, m gjson.Result) {
	call, held := f.End(m.Get("toolCallId").Str)
	if !held {
		return
	}
	call.Failed = m.Get("isError").Bool()
	if call.Name != "read" && call.Name != "edit" || call.Failed || f.WantsOutput() { // these have only the file's text
		call.Output, call.Response = host.TextOf(m.Get("content")), m.Get("details")
	}
	nested(f, m.Get("nestedCalls.calls"))
	defer f.WithinCall(call)()
	tool(f, call)
}

// tokens returns the size of the request that a reply with this usage answers.
func tokens(usage gjson.Result) int64 {
	parts := host.Fields(usage, "input", "cacheRead", "cacheWrite")
	return parts[0].Int() + parts[1].Int() + parts[2].Int()
}
