package codex

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	Own     bool     `json:"own,omitzero"`      // the session's own header has been read
	Turns   int      `json:"turns,omitzero"`    // that stand; a prompt's ref is its number
	Turn    string   `json:"turn,omitempty"`    // the one that is running
	Open    bool     `json:"open,omitzero"`     // it has had its prompt and has not ended
	Aborted []string `json:"aborted,omitempty"` // the last calls that the user stopped
	Resets  int64    `json:"resets,omitzero"`   // when the usage limit does, in seconds
	Spoke   bool     `json:"spoke,omitzero"`    // it has had a reply, which its end repeats
	stopped string   // the command that the running turn was stopped in
}

func (c *reader) Row(f *host.Feed, row gjson.Result) {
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
			f.Subagent = isSubagent(p)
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
		f.Count(p.Get("info.last_token_usage.input_tokens").Int())
		c.Resets = 0
		for _, window := range []string{"rate_limits.primary", "rate_limits.secondary"} {
			if limit := p.Get(window); limit.Get("used_percent").Num >= 100 {
				c.Resets = max(c.Resets, limit.Get("resets_at").Int())
			}
		}
	case "user_message": // older versions
		c.prompt(f, p.Get("message").Str, "")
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
		if n := int(p.Get("num_turns").Int()); n > 0 && c.Turns > 0 {
			c.Turns, c.Open = max(0, c.Turns-n), false
			f.Rewind(strconv.Itoa(c.Turns + 1))
		}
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
	f.Say(text, "")
	c.Spoke = true
}

func (c *reader) complete(f *host.Feed, p gjson.Result) {
	if failure := p.Get("error"); failure.IsObject() {
		message := failure.Get("message").Str
		if c.Resets > 0 { // Codex's own words have only a local time of day
			message += " (resets " + time.Unix(c.Resets, 0).UTC().Format("2006-01-02 15:04 UTC") + ")"
		}
		f.Fail(message, failure.Get("codex_error_info").String())
	} else if c.Open || p.Get("last_agent_message").Str != "" { // a compaction is a turn too
		if !c.Spoke {
			c.say(f, p.Get("last_agent_message").Str)
		}
		f.Stop(format.Finished, "")
	}
	c.Open = false
}

func (c *reader) item(f *host.Feed, item gjson.Result, turn string) {
	switch id := item.Get("id").Str; item.Get("type").Str {
	case "UserMessage":
		c.prompt(f, host.TextOf(item.Get("content")), turn)
	case "AgentMessage":
		c.say(f, host.TextOf(item.Get("content")))
	case "Plan":
		f.Plan(item.Get("text").Str, format.Proposed)
	case "CommandExecution":
		f.End(id)
		c.command(f, id, item)
	case "FileChange": // the only trace of an edit made in code mode
		f.End(id)
		changes := item.Get("changes")
		switch item.Get("status").Str {
		case "completed":
			changes.ForEach(func(path, change gjson.Result) bool {
				f.Edited(id, path.Str, change.Get("move_path").Str)
				return true
			})
		case "declined":
			f.Note(format.Entry{Kind: format.RejectionEntry, About: "apply_patch " + strings.Join(host.Keys(changes.Get("@keys")), " ")})
		}
	}
}

func (c *reader) command(f *host.Feed, id string, item gjson.Result) {
	command, parsed := commandLine(item.Get("command")), item.Get("parsed_cmd").Array()
	exit := int(item.Get("exit_code").Int())
	switch {
	case item.Get("status").Str == "declined":
		f.Note(format.Entry{Kind: format.RejectionEntry, About: command})
	case slices.Contains(c.Aborted, id): // it ran on, and ends turns later
	case exit == 0 && len(parsed) > 0 && !slices.ContainsFunc(parsed, func(part gjson.Result) bool { return part.Get("type").Str != "read" }):
		for _, part := range parsed {
			file := part.Get("path").Str
			if dir := strings.TrimPrefix(item.Get("cwd").Str, "file://"); !path.IsAbs(file) && path.IsAbs(dir) && !strings.ContainsAny(dir, "%:") {
				file = path.Join(dir, file)
			}
			f.Viewed(id, file)
		}
	default:
		f.Ran(id, command, host.Exited(exit), exit, item.Get("aggregated_output").Str)
	}
}

// commandLine leaves out the shell that a command was given to.
func commandLine(command gjson.Result) string {
	words := host.Keys(command)
	if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c" || words[1] == "-Command") {
		return words[2]
	}
	return strings.Join(words, " ")
}

func shellCommand(c host.Call) string {
	if c.Name != "exec_command" && c.Name != "shell" && c.Name != "shell_command" {
		return ""
	}
	return cmp.Or(c.Input.Get("cmd").Str, commandLine(c.Input.Get("command")))
}

// response follows calls. In newer versions an item has told of most before their output comes.
func (c *reader) response(f *host.Feed, p gjson.Result) {
	switch p.Get("type").Str {
	case "function_call", "custom_tool_call":
		call := host.Call{ID: p.Get("call_id").Str, Name: p.Get("name").Str, Input: p.Get("input")}
		if !call.Input.Exists() {
			call.Input = gjson.Parse(p.Get("arguments").Str)
		}
		f.Begin(call, host.Running(shellCommand(call)))
	case "function_call_output", "custom_tool_call_output":
		call, held := f.End(p.Get("call_id").Str)
		if !held {
			return
		}
		call.Response = p.Get("output")
		switch output, command := host.TextOf(call.Response), shellCommand(call); {
		case command != "" && strings.Contains(output[:min(len(output), 80)], "aborted by user"):
			c.Aborted, c.stopped = append(c.Aborted[max(0, len(c.Aborted)-8):], strings.Clone(call.ID)), command
		case command != "":
			olderCommand(f, call.ID, command, output)
		case call.Name == "request_user_input", strings.Contains(output, "Plan updated"), strings.Contains(output, "Success. Updated"):
			tool(f, call)
		}
	}
}

// olderCommand reads an exit code from what the model was told. A command that is
// still running has none.
func olderCommand(f *host.Feed, id, command, output string) {
	if code := gjson.Get(output, "metadata.exit_code"); strings.HasPrefix(output, "{") && code.Exists() {
		f.Ran(id, command, host.Exited(int(code.Int())), int(code.Int()), gjson.Get(output, "output").Str)
		return
	}
	header, printed, _ := strings.Cut(output, "Output:\n")
	for line := range strings.Lines(header) {
		code := strings.TrimPrefix(strings.TrimPrefix(line, "Exit code: "), "Process exited with code ")
		if exit, err := strconv.Atoi(strings.TrimSpace(code)); err == nil {
			f.Ran(id, command, host.Exited(exit), exit, printed)
			return
		}
	}
}
