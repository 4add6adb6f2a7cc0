// Package antigravity translates the hooks and transcripts of Google's Antigravity (its CLI, agy, and its
// editors) into calls of a [host.Feed].
package antigravity

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

// Host describes Antigravity.
func Host() *host.Host {
	const seconds = 10
	editTools := strings.Join(slices.Concat(writeTools, replaceTools), "|")
	return &host.Host{
		Name: "antigravity", Title: "Antigravity", Executable: "agy",
		Folder: func() string { return filepath.Join(geminiFolder(), "config") },
		Launch: host.Interactive,
		Setup: host.Setup{
			File: projectFolder + "/hooks.json", GlobalFile: "hooks.json", Section: "bach", Off: "bach.enabled=false",
			Approval: "Antigravity runs them once you trust this folder; agy -p also needs --add-dir with its path.",
			Sandbox:  "--add-dir",
		},
		SessionVars: []string{"ANTIGRAVITY_CONVERSATION_ID"},
		// PreToolUse is left out: it must give a decision, and {} denies the call.
		Hooks: []host.Hook{
			{Event: beforeModel, Kind: session.Prompt, Timeout: seconds, Flat: true},
			{Event: afterTool, Kind: session.Tool, Timeout: seconds, Matcher: editTools},
			{Event: stop, Kind: session.Reply, Timeout: seconds, Flat: true},
		},
		Parse: parse, Hear: hear, Tool: heardEdit, Answer: answer,
		Transcripts: transcripts, SessionOf: conversationOf, Subagents: subagentTranscripts,
		Owns:      func(row gjson.Result) bool { return row.Get("step_index").Exists() && row.Get("source").Exists() },
		NewReader: func() host.Reader { return new(reader) },
	}
}
