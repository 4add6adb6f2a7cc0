package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	Own     bool              `json:"own,omitzero"`      // a fork's own header has been read
	Turns   int               `json:"turns,omitzero"`    // not counting undone ones; a prompt's ref is its number
	Turn    string            `json:"turn,omitempty"`    // the one that is running
	Open    bool              `json:"open,omitzero"`     // the turn has had its prompt and has not ended
	Aborted []string          `json:"aborted,omitempty"` // the last calls that the user stopped
	Resets  int64             `json:"resets,omitzero"`   // when the usage limit resets, in Unix seconds
	Spoke   bool              `json:"spoke,omitzero"`    // the turn has had a reply, which task_complete repeats
	Items   bool              `json:"items,omitzero"`    // this version has an item for each command, even a script's
	Jobs    []job             `json:"jobs,omitempty"`    // commands and scripts that are left running
	Agents  map[string]string `json:"agents,omitempty"`  // the call that started each subagent at work
	Origin  origin            `json:"origin,omitzero"`   // of a file whose earlier history is yet to be read
	stopped string            // the command that the running turn was stopped in
}

func (c *reader) Row(f *host.Feed, row gjson.Result) {
	// Earlier files are read at the row after the header, because a search for sessions reads only the header.
	if from := c.Origin; from.Base != "" {
		c.Origin = origin{}
		(&history{reader: c, feed: f, unread: rollouts()}).readBefore(from)
	}
	var kind, stamp string
	var p gjson.Result
	row.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "timestamp":
			stamp = value.Str
		case "type":
			kind = value.Str
			return kind == "event_msg" || kind == "response_item" || kind == "session_meta" || kind == "compacted"
		case "payload":
			p = value
		}
		return true
	})
	f.Clock(stamp)
	switch kind {
	case "session_meta":
		if !c.Own { // a fork may go on with a copy of its parent's
			f.Identify(sessionOf(p), p.Get("cwd").Str, p.Get("git.branch").Str)
			f.Subagent, c.Origin = isSubagent(p), originOf(p)
			f.Scripted, c.Own = p.Get("originator").Str == "codex_exec", p.Get("forked_from_id").Str != ""
		}
	case "event_msg":
		c.event(f, p)
	case "response_item":
		c.response(f, p)
	case "compacted":
		text := p.Get("message").Str
		if strings.HasPrefix(text, "Another language model started") {
			_, text, _ = strings.Cut(text, "\n")
		}
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: text})
	}
}

func isSubagent(header gjson.Result) bool {
	return header.Get("thread_source").Str == "subagent" || header.Get("source.subagent").Exists()
}

func sessionOf(header gjson.Result) string {
	own, shared := header.Get("id").Str, header.Get("session_id").Str
	if isSubagent(header) {
		return cmp.Or(shared, own)
	}
	return cmp.Or(own, shared)
}

func (c *reader) event(f *host.Feed, p gjson.Result) {
	switch p.Get("type").Str {
	case "token_count": // 0 right after a compaction, when no request has been made
		f.SetTokens(p.Get("info.last_token_usage.input_tokens").Int())
		c.Resets = 0
		for _, window := range []string{"rate_limits.primary", "rate_limits.secondary"} {
			if limit := p.Get(window); limit.Get("used_percent").Num >= 100 {
				c.Resets = max(c.Resets, limit.Get("resets_at").Int())
			}
		}
	case "user_message": // older versions
		c.prompt(f, p.Get("message").Str, "")
		for _, file := range p.Get("local_images").Array() {
			f.Picture(file.Str)
		}
		for range p.Get("images").Array() {
			f.Picture("")
		}
	case "exec_command_end":
		if id := p.Get("call_id").Str; awaited(f, id) {
			c.command(f, id, p)
		}
	case "patch_apply_end":
		f.End(p.Get("call_id").Str)
		patched(f, p.Get("call_id").Str, p, p.Get("success").Bool())
	case "web_search_end":
		searched(f, p.Get("call_id").Str, p)
	case "mcp_tool_call_end":
		external(f, p.Get("call_id").Str, p.Get("invocation"), p.Get("result.Ok"))
	case "error":
		if c.Open {
			c.fail(f, p)
		}
	case "agent_message":
		c.say(f, p.Get("message").Str)
	case "item_completed":
		c.item(f, p.Get("item"), p.Get("turn_id").Str)
	case "task_complete":
		c.complete(f, p)
	case "turn_aborted":
		f.Interrupt(c.stopped)
		c.Open, c.stopped = false, ""
	case "thread_rolled_back":
		c.rewind(f, int(p.Get("num_turns").Int()))
	}
}

// rewind undoes the turns one by one, as one that was only a picture has no ref to go back to.
func (c *reader) rewind(f *host.Feed, turns int) {
	for range min(turns, c.Turns) {
		f.Rewind(strconv.Itoa(c.Turns))
		c.Turns, c.Open = c.Turns-1, false
	}
}

func (c *reader) prompt(f *host.Feed, text, turn string) {
	m := host.Mark{Turn: turn, MidTurn: c.Open && turn != "" && turn == c.Turn}
	if !m.MidTurn {
		c.Turns++
		m.Ref = strconv.Itoa(c.Turns)
	}
	c.Turn, c.Open, c.Spoke = strings.Clone(turn), true, false
	f.Prompt(text, m)
}

func (c *reader) say(f *host.Feed, text string) {
	f.Say(withoutDirectives(text), "")
	c.Spoke = true
}

func (c *reader) complete(f *host.Feed, p gjson.Result) {
	c.dropUnanswered(f)
	if failure := p.Get("error"); failure.IsObject() {
		c.fail(f, failure)
	} else if c.Open || p.Get("last_agent_message").Str != "" { // a compaction is a turn too
		if !c.Spoke {
			c.say(f, p.Get("last_agent_message").Str)
		}
		f.Stop(format.Finished, "")
	}
	c.Open = false
}

func (c *reader) fail(f *host.Feed, failure gjson.Result) {
	message := failure.Get("message").Str
	f.Fail(message, failure.Get("codex_error_info").String())
	f.Resets(format.Time(c.Resets * 1000))
	c.Open = false
}

func (c *reader) item(f *host.Feed, item gjson.Result, turn string) {
	switch id := item.Get("id").Str; item.Get("type").Str {
	case "UserMessage":
		c.prompt(f, host.TextOf(item.Get("content")), turn)
		c.Items = true
		for _, part := range item.Get("content").Array() {
			if kind := part.Get("type").Str; kind == "image" || kind == "local_image" {
				f.Picture(part.Get("path").Str)
			}
		}
	case "McpToolCall":
		external(f, id, item, item.Get("result"))
	case "WebSearch":
		searched(f, id, item)
	case "AgentMessage":
		c.say(f, host.TextOf(item.Get("content")))
	case "Plan":
		f.Plan(item.Get("text").Str, format.Proposed)
	case "CommandExecution":
		c.command(f, id, item)
	case "FileChange": // the only trace of an edit made in code mode
		f.End(id)
		changes := item.Get("changes")
		switch item.Get("status").Str {
		case "completed", "failed":
			patched(f, id, item, item.Get("status").Str == "completed")
		case "declined":
			files := strings.Join(host.Keys(changes.Get("@keys")), " ")
			f.Note(format.Entry{Kind: format.RejectionEntry, About: "apply_patch " + files})
		}
	}
}

// patched records the end of a patch, whose changes are listed by file.
func patched(f *host.Feed, id string, end gjson.Result, succeeded bool) {
	changes := end.Get("changes")
	call := host.Call{ID: id, Name: "apply_patch", Failed: !succeeded,
		Output: end.Get("stdout").Str + end.Get("stderr").Str}
	call.Input = gjson.Parse(`{"path":` + cmp.Or(changes.Get("@keys|0").Raw, `""`) + "}")
	defer f.WithinCall(call)()
	if !succeeded {
		return
	}
	changes.ForEach(func(path, change gjson.Result) bool {
		switch lines := host.CountLines(change.Get("content").Str); change.Get("type").Str {
		case "add":
			call.Stat = &host.DiffStat{Added: lines}
		case "delete":
			call.Stat = &host.DiffStat{Removed: lines}
		default:
			call.Stat = new(host.DiffStatOf(change.Get("unified_diff").Str))
		}
		defer f.WithinCall(call)()
		f.Edited(id, path.Str, change.Get("move_path").Str)
		return true
	})
}

// searched records a search of the web, which Codex may write twice.
func searched(f *host.Feed, id string, search gjson.Result) {
	if n := len(f.Items); n == 0 || f.Items[n-1].About != "web_search" ||
		!strings.HasPrefix(search.Get("query").Str, f.Items[n-1].Text) {
		f.RecordCall(host.Call{ID: id, Name: "web_search", Input: search.Get("{query,url}")})
	}
}

// external records the call of an MCP server's tool.
func external(f *host.Feed, id string, call, result gjson.Result) {
	server, tool, input := call.Get("server").Str, call.Get("tool").Str, call.Get("arguments")
	output := strings.TrimSpace(host.TextOf(result.Get("content")) + "\n" + result.Get("structuredContent.url").Str)
	failed := !result.IsObject() || result.Get("isError").Bool() || call.Get("status").Str == "failed"
	f.End(id)
	defer f.WithinCall(host.Call{ID: id, Name: server + " " + tool, Input: input, Output: output, Failed: failed})()
	if !failed {
		f.External(id, server, tool, input, output)
	}
}

// response reads what passed between Codex and the model.
func (c *reader) response(f *host.Feed, p gjson.Result) {
	switch p.Get("type").Str {
	case "function_call", "custom_tool_call":
		call := host.Call{ID: p.Get("call_id").Str, Name: p.Get("name").Str, Input: p.Get("input")}
		if !call.Input.Exists() {
			call.Input = gjson.Parse(p.Get("arguments").Str)
		}
		begin(f, call)
	case "function_call_output", "custom_tool_call_output":
		if call, held := peek(f, p.Get("call_id").Str); held {
			call.Response = p.Get("output")
			c.end(f, call)
		}
	case "web_search_call":
		searched(f, "", p.Get("action"))
	case "agent_message":
		header, report, _ := strings.Cut(host.TextOf(p.Get("content")), "Payload:\n")
		if strings.Contains(header, "FINAL_ANSWER") {
			c.report(f, p.Get("author").Str, report)
		}
	case "message":
		if p.Get("role").Str == "user" {
			c.notice(f, p.Get("content.0.text").Str)
		}
	}
}

// notice reads a user-role message that Codex wrote itself.
func (c *reader) notice(f *host.Feed, text string) {
	switch {
	case strings.HasPrefix(text, "<skill>"):
		f.Skill(host.Between(text, "name"))
	case strings.HasPrefix(text, "<subagent_notification>"):
		news := gjson.Parse(strings.TrimPrefix(text, "<subagent_notification>"))
		c.status(f, cmp.Or(news.Get("agent_path").Str, news.Get("agent_id").Str), news.Get("status"))
	}
}

func dirOf(row gjson.Result) string {
	if row.Get("type").Str != "turn_context" {
		return ""
	}
	return row.Get("payload.cwd").Str
}
