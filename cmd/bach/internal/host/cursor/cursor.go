// Package cursor translates the hooks and transcripts of Cursor (its editor, CLI and SDK) into calls of a [host.Feed].
//
// Its transcripts have calls but no results, so how a command went is known only from hooks.
package cursor

import (
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

// Host describes Cursor.
func Host() *host.Host {
	// One name here that Cursor does not know would switch the whole file off.
	hook := func(event string, kind session.Kind, matcher string) host.Hook {
		const seconds = 10
		return host.Hook{Event: event, Kind: kind, Matcher: matcher, Timeout: seconds, Flat: true}
	}
	return &host.Host{
		Name: "cursor", Title: "Cursor", Executable: "cursor-agent",
		Folder: folder, Launch: host.PromptLast, Reopen: "--resume",
		Setup: host.Setup{
			File: ".cursor/hooks.json", GlobalFile: "hooks.json", Versioned: true, Comments: true, Appended: true,
			Approval: "Cursor runs them in each new chat, once you trust this folder.",
		},
		ProjectVar:  "CURSOR_PROJECT_DIR",
		SessionVars: []string{"CURSOR_CONVERSATION_ID"},
		Hooks: []host.Hook{
			hook("sessionStart", session.Start, ""),
			hook("beforeSubmitPrompt", session.Prompt, ""),
			hook("preToolUse", session.Shell, "^Shell$"),
			hook("preToolUse", session.Editing, "^(Write|Delete)$"),
			hook("postToolUse", session.Tool, "^(Shell|Write|Delete)$"),
			hook("postToolUseFailure", session.Tool, "^Shell$"),
			hook("afterAgentResponse", session.Tool, ""),
			hook("subagentStop", session.Tool, ""),
			hook("stop", session.Reply, ""),
			hook("preCompact", session.Compact, ""),
			hook("sessionEnd", session.End, ""),
			{Event: "afterFileEdit", Kind: session.Tool},
			{Event: "beforeShellExecution", Kind: session.Shell},
		},
		Claims: func(p *host.Payload) bool {
			return p.Raw.Get("cursor_version").Exists() && p.Raw.Get("conversation_id").Exists()
		},
		Parse: parse, Hear: hear, Tool: finished, Answer: host.AnswerAs("additional_context"),

		Transcripts: transcripts, SessionOf: sessionOf, Subagents: subagents, Terse: true,
		Owns: func(row gjson.Result) bool {
			kind := row.Get("type")
			return kind.Str == "turn_ended" ||
				!kind.Exists() && row.Get("role").Exists() && row.Get("message.content").IsArray()
		},
		NewReader: func() host.Reader { return new(reader) },
	}
}
