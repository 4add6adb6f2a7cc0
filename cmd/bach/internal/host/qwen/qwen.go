// Package qwen translates Qwen Code's hooks and transcripts into calls of a [host.Feed].
package qwen

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Host describes Qwen Code.
func Host() *host.Host {
	// Newer versions count in seconds, but still take 1000 or more for milliseconds.
	const milliseconds = 10_000
	const editTools = "^(write_file|edit|notebook_edit|todo_write|task_create|task_update)$"
	return &host.Host{
		Name: "qwen", Title: "Qwen Code",
		Folder: folder, Launch: host.Interactive,
		Setup: host.Setup{
			File: ".qwen/settings.json", GlobalFile: "settings.json", Comments: true, Off: "disableAllHooks=true",
			Approval: "Qwen Code runs them from its next start; if it asks, trust this folder.\n" +
				"It loads a project's hooks only when it is started there, not in a subfolder.",
			Sandbox: "--include-directories",
		},
		ProjectVar:  "QWEN_PROJECT_DIR",
		SessionVars: []string{"QWEN_CODE_SESSION_ID"},
		Hooks:       host.UsualHooks(milliseconds, "^run_shell_command$", "^(write_file|edit|notebook_edit)$", editTools),
		Hear:        hear, Tool: tool,
		Transcripts: transcripts, NamedForID: true, DirOf: host.CwdOf, Subagents: subagents,
		Owns: func(row gjson.Result) bool {
			return row.Get("sessionId").Exists() && row.Get("uuid").Exists() &&
				(row.Get("message.parts").Exists() || row.Get("systemPayload").Exists())
		},
		NewReader: func() host.Reader { return new(reader) },
	}
}

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	switch p.Event {
	case "UserPromptSubmit":
		submitted := p.Raw.Get("submitted_prompt").Str
		f.Scripted = submitted != "" && headless(p.Transcript)
		// The text must match the transcript's, which has pastes in full and, for a headless run, only the
		// expansion of a slash command.
		p.Prompt = typed(p.Prompt)
		if submitted != "" && !strings.Contains(submitted, "[Pasted Content") && !f.Scripted {
			p.Prompt = submitted
		}
		return p.Prompt != "" // it fires after each tool too
	case "PostToolUse", "PostToolUseFailure":
		p.Call.ID = cmp.Or(p.Raw.Get("tool_call_id").Str, p.Call.ID) // as in the transcript
		p.Call.Failed = p.Event == "PostToolUseFailure"
		p.Call.Output = cmp.Or(p.Raw.Get("error").Str, host.TextOf(p.Call.Response.Get("llmContent")))
		p.Call.Response = p.Call.Response.Get("returnDisplay")
		if p.Raw.Get("is_interrupt").Bool() {
			f.Interrupt(tools.Describe(p.Call))
			p.Call = host.Call{}
		}
	case "Stop":
		f.SetTokens(p.Raw.Get("input_tokens").Int())
		if p.Reply == "[no response text]" {
			e.Kind = session.Halt
		}
	case "StopFailure":
		f.Fail(cmp.Or(p.Raw.Get("error_details").Str, p.Reply), p.Raw.Get("error").Str)
	case "PostCompact":
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary(p.Raw.Get("compact_summary").Str)})
	}
	return true
}

// headless reports whether a submitted prompt came by -p. The terminal interface keeps a file beside the
// transcript, and editors send no submitted_prompt.
func headless(transcript string) bool {
	name, recorded := strings.CutSuffix(transcript, ".jsonl")
	_, err := os.Stat(name + ".runtime.json")
	return recorded && errors.Is(err, fs.ErrNotExist) && os.Getenv("QWEN_CODE_SERVE") == ""
}

// typed takes off a prompt what Qwen adds to it.
func typed(text string) string {
	for _, added := range []string{"\n--- Content from referenced files ---", "\n<qwen:user-prompt-submit-context>"} {
		text, _, _ = strings.Cut(text, added)
	}
	return host.Typed(strings.ReplaceAll(text, "[User message received during tool execution]: ", ""))
}

const afterSummary = "\n\nResume the prior task using the summary above."

// summary takes a compaction's summary out of the words around it.
func summary(text string) string {
	text, _, _ = strings.Cut(text, afterSummary)
	return cmp.Or(host.Between(text, "state_snapshot"), text)
}
