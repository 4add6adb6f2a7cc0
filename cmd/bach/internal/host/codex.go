package host

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
)

const codexTools = "apply_patch|update_plan"

func codex() *Host {
	// Codex ties its approval to each entry as written: a change here would
	// silently turn off the hooks of everyone who upgrades and installs again.
	const seconds, endSeconds = 10, 3
	return &Host{
		Name: "codex", Title: "Codex CLI",
		Approval: "Start codex, trust the folder and approve the hooks under \"Hooks need review\".\n" +
			"Until then codex exec skips them without a word.",
		settings:    ".codex/hooks.json",
		sessionVars: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},
		hooks: []hook{
			{"SessionStart", session.Start, "", seconds},
			{"UserPromptSubmit", session.Prompt, "", seconds},
			{"PostToolUse", session.Edit, codexTools, seconds},
			{"Stop", session.Reply, "", seconds},
			{"PreCompact", session.Compact, "", seconds},
			{"SessionEnd", session.End, "", endSeconds},
		},
		tool:   codexTool,
		owns:   func(row gjson.Result) bool { return row.Get("payload").IsObject() && row.Get("type").Exists() },
		reader: func(t *transcript) func(gjson.Result) step { return codexReader{t}.read },
		tokens: func(row gjson.Result) int64 { return codexTokens(row.Get("payload")) },
	}
}

// codexTokens is 0 right after a compaction, when no request has been made.
func codexTokens(payload gjson.Result) int64 {
	return payload.Get("info.last_token_usage.input_tokens").Int()
}

func codexTool(c call) (session.Event, bool) {
	switch c.name {
	case "update_plan":
		return plan(c.input.Get("plan"), "step")
	case "apply_patch":
		if code, ok := strings.CutPrefix(c.response.Str, "Exit code: "); !ok || strings.HasPrefix(code, "0") {
			return edited(patchedPaths(cmp.Or(c.input.Str, c.input.Get("command").Str))...)
		}
	}
	return session.Event{}, false
}

// patchedPaths reads the headers of a patch. Lines of content cannot pass for
// one, as they start with a space, a plus or a minus.
func patchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		if header, ok := strings.CutPrefix(line, "*** "); ok {
			switch verb, path, _ := strings.Cut(header, ": "); verb {
			case "Add File", "Update File", "Delete File", "Move to":
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

type codexReader struct{ *transcript }

func (c codexReader) read(row gjson.Result) step {
	switch row.Get("type").Str {
	case "session_meta":
		p := row.Get("payload")
		return func() {
			c.identify(cmp.Or(p.Get("session_id").Str, p.Get("id").Str), p.Get("cwd").Str)
			c.branch = cmp.Or(c.branch, p.Get("git.branch").Str)
		}
	case "event_msg":
		stamp, p := row.Get("timestamp").Str, row.Get("payload")
		return func() {
			c.clock(stamp)
			c.event(p)
		}
	case "response_item":
		p := row.Get("payload")
		return func() { c.response(p) }
	}
	return nil
}

func (c codexReader) event(p gjson.Result) {
	switch p.Get("type").Str {
	case "token_count":
		c.count(codexTokens(p))
	case "user_message": // older versions
		c.prompt(p.Get("message").Str)
	case "agent_message":
		c.reply(p.Get("message").Str)
	case "task_complete":
		c.reply(p.Get("last_agent_message").Str)
	case "item_completed":
		c.item(p.Get("item"))
	}
}

func (c codexReader) item(item gjson.Result) {
	switch item.Get("type").Str {
	case "UserMessage":
		c.prompt(textOf(item.Get("content")))
	case "AgentMessage":
		c.reply(textOf(item.Get("content")))
	case "FileChange": // the only trace of an edit made in code mode
		if item.Get("status").Str == "completed" {
			item.Get("changes").ForEach(func(path, change gjson.Result) bool {
				c.apply(edited(path.Str, change.Get("move_path").Str))
				return true
			})
		}
	}
}

func (c codexReader) response(p gjson.Result) {
	switch p.Get("type").Str {
	case "function_call", "custom_tool_call":
		c.busy = true
		if name := p.Get("name").Str; follows(codexTools, name) {
			input := p.Get("input")
			if !input.Exists() {
				input = gjson.Parse(p.Get("arguments").Str)
			}
			c.begin(p.Get("call_id").Str, call{name: name, input: input})
		}
	case "function_call_output", "custom_tool_call_output":
		c.finish(p.Get("call_id").Str, gjson.Result{}, func() bool {
			output := p.Get("output").Raw
			return strings.Contains(output, "Plan updated") || strings.Contains(output, "Success. Updated")
		})
	}
}
