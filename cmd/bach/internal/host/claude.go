package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/session"
)

const claudeTools = "Write|Edit|MultiEdit|NotebookEdit|TodoWrite|TaskCreate|TaskUpdate"

func claude() *Host {
	const seconds = 10
	return &Host{
		Name: "claude", Title: "Claude Code",
		Approval:    "Claude Code runs them once you trust this folder in its dialog.",
		ProjectVar:  "CLAUDE_PROJECT_DIR",
		settings:    ".claude/settings.local.json", // personal, and loaded from subfolders too
		sessionVars: []string{"CLAUDE_CODE_SESSION_ID"},
		hooks: []hook{
			{"SessionStart", session.Start, "", seconds},
			{"UserPromptSubmit", session.Prompt, "", seconds},
			{"PostToolUse", session.Edit, claudeTools, seconds},
			{"Stop", session.Reply, "", seconds},
			{"PreCompact", session.Compact, "", seconds},
			{"SessionEnd", session.End, "", seconds},
		},
		refine: func(e *session.Event, p payload) bool { return e.Kind != session.Prompt || !claudeMade(p.prompt) },
		tool:   claudeTool,
		owns:   func(row gjson.Result) bool { return row.Get("sessionId").Exists() && row.Get("type").Exists() },
		reader: func(t *transcript) func(gjson.Result) step { return (&claudeReader{transcript: t}).read },
		tokens: func(row gjson.Result) int64 {
			if row.Get("type").Str != "assistant" || row.Get("isSidechain").Bool() {
				return 0
			}
			return claudeTokens(row.Get("message.usage"))
		},
	}
}

// claudeMade reports whether text in the user's place came from Claude Code itself.
func claudeMade(text string) bool {
	return slices.ContainsFunc([]string{"<command-", "<local-command-", "<task-notification>", "<bash-", "[Request interrupted"},
		func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func claudeTokens(usage gjson.Result) (sum int64) {
	usage.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens":
			sum += value.Int()
		}
		return true
	})
	return sum
}

func claudeTool(c call) (session.Event, bool) {
	switch c.name {
	case "Write", "Edit", "MultiEdit":
		return edited(c.input.Get("file_path").Str)
	case "NotebookEdit":
		return edited(c.input.Get("notebook_path").Str)
	case "TodoWrite":
		return plan(c.input.Get("todos"), "content")
	case "TaskCreate":
		return keyed(session.CreateTask, c.response.Get("task.id").String(), c.input, "subject")
	case "TaskUpdate":
		e, ok := keyed(session.UpdateTask, c.input.Get("taskId").String(), c.input, "subject")
		e.Items[0].From = statusOf(c.response.Get("statusChange.from").Str)
		return e, ok && c.response.Get("success").Type != gjson.False
	}
	return session.Event{}, false
}

// A claudeRow holds the fields of a transcript row that matter.
type claudeRow struct {
	kind, session, cwd, branch, time string
	sidechain, synthetic             bool
	message, result                  gjson.Result
}

func parseClaudeRow(row gjson.Result) (r claudeRow) {
	row.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
			return r.kind == "user" || r.kind == "assistant"
		case "sessionId":
			r.session = value.Str
		case "cwd":
			r.cwd = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "timestamp":
			r.time = value.Str
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isMeta", "isCompactSummary", "isApiErrorMessage":
			r.synthetic = r.synthetic || value.Bool()
		case "message":
			r.message = value
		case "toolUseResult":
			r.result = value
		}
		return true
	})
	return r
}

type claudeReader struct {
	*transcript
	started  bool
	subagent bool // the whole file is a subagent's
}

func (c *claudeReader) read(row gjson.Result) step {
	r := parseClaudeRow(row)
	if r.kind != "user" && r.kind != "assistant" || r.synthetic {
		return nil
	}
	return func() { c.message(r) }
}

func (c *claudeReader) message(r claudeRow) {
	if !c.started {
		c.started, c.subagent = true, r.sidechain
	}
	c.identify(r.session, r.cwd)
	c.branch = cmp.Or(r.branch, c.branch)
	c.clock(r.time)
	content, own := r.message.Get("content"), r.sidechain == c.subagent
	var text string
	if content.Type == gjson.String {
		text = content.Str
	}
	results := false
	content.ForEach(func(_, block gjson.Result) bool {
		switch block.Get("type").Str {
		case "text":
			if part := block.Get("text").Str; !strings.HasPrefix(part, "<system-reminder>") && !strings.HasPrefix(part, "<ide_") {
				text += part + "\n"
			}
		case "tool_use":
			if name := block.Get("name").Str; follows(claudeTools, name) && (own || name != "TodoWrite") {
				c.begin(block.Get("id").Str, call{name: name, input: block.Get("input")})
			}
			c.busy = true
		case "tool_result":
			results = true
			c.finish(block.Get("tool_use_id").Str, r.result, func() bool { return !block.Get("is_error").Bool() })
		}
		return true
	})
	switch {
	case r.kind == "assistant" && own:
		c.reply(text)
		c.count(claudeTokens(r.message.Get("usage")))
	case r.kind == "user" && !r.sidechain && !results && !claudeMade(text):
		c.prompt(text)
	}
}
