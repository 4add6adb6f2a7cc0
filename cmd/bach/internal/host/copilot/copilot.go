// Package copilot translates GitHub Copilot CLI's hooks and transcripts into calls of a [host.Feed]. Copilot
// keeps its task list in SQLite, so the package also interprets the SQL that the agent runs on it.
package copilot

import (
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

const transcriptName = "events.jsonl"

// Host describes GitHub Copilot CLI.
func Host() *host.Host {
	const seconds = 10
	h := &host.Host{
		Name: "copilot", Title: "Copilot CLI",
		Folder: folder,
		Launch: host.Interactive,
		Setup: host.Setup{
			File: ".github/hooks/bach.json", GlobalFile: "hooks/bach.json",
			SharedFile: ".github/copilot/settings.json", Off: "disableAllHooks=true",
			Approval: "Copilot CLI runs them once you trust this folder in its dialog.",
			Sandbox:  "--add-dir",
		},
		ProjectVar:  "COPILOT_PROJECT_DIR",
		SessionVars: []string{"COPILOT_AGENT_SESSION_ID"},
		// Under Claude Code's names for events, Copilot sends Claude Code's keys.
		Hooks: []host.Hook{
			{Event: "SessionStart", Kind: session.Start, Timeout: seconds},
			{Event: "UserPromptSubmit", Kind: session.Prompt, Timeout: seconds},
			{Event: "PreToolUse", Kind: session.Shell, Timeout: seconds, Matcher: "Bash|bash|powershell"},
			{Event: "PreToolUse", Kind: session.Editing, Timeout: seconds, Matcher: "Write|Edit|apply_patch|create"},
			{Event: "PostToolUse", Kind: session.Tool, Timeout: seconds, Matcher: "Write|Edit|apply_patch|sql"},
			{Event: "PostToolUseFailure", Kind: session.Tool, Timeout: seconds, Matcher: "sql"},
			{Event: "Stop", Kind: session.Reply, Timeout: seconds},
			// Only the transcript says whether a retry helped.
			{Event: "ErrorOccurred", Kind: session.Halt, Timeout: seconds},
			{Event: "PreCompact", Kind: session.Compact, Timeout: seconds},
			{Event: "SessionEnd", Kind: session.End, Timeout: seconds},
		},
		Claims: claims, Parse: parse, Hear: hear, Tool: tool, Answer: host.AnswerAs("additionalContext"),
		Transcripts: transcripts, DirOf: dirOf,
		Owns: func(row gjson.Result) bool {
			return strings.Contains(row.Get("type").Str, ".") && row.Get("data").IsObject() &&
				row.Get("parentId").Exists()
		},
		NewReader: func() host.Reader { return new(reader) },
	}
	h.WholeFile = func(c host.Calling) []byte { return hookFile(h.Registered(), c.CommandLine) }
	return h
}

func folder() string { return host.FolderOf("COPILOT_HOME", ".copilot") }

func sessions() string { return filepath.Join(folder(), "session-state") }

// sessionFile returns the path of a session's file, or "" if the ID could not name its folder.
func sessionFile(id, name string) string {
	if !filepath.IsLocal(id) || filepath.Base(id) != id {
		return ""
	}
	return filepath.Join(sessions(), id, name)
}

// transcripts returns them all, as Copilot files them by ID.
func transcripts(string) (found []host.Found, where string) {
	for _, dir := range host.Dirs(sessions()) {
		found = append(found, host.Found{Path: filepath.Join(dir, transcriptName), ID: filepath.Base(dir)})
	}
	return found, sessions()
}

func hookFile(hooks []host.Hook, commandLine string) []byte {
	type entry struct {
		Type    string `json:"type"`
		Matcher string `json:"matcher,omitempty"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	file := struct {
		Version int                `json:"version"`
		Hooks   map[string][]entry `json:"hooks"`
	}{1, map[string][]entry{}}
	for _, hk := range hooks {
		file.Hooks[hk.Event] = append(file.Hooks[hk.Event], entry{"command", hk.Matcher, commandLine, hk.Timeout})
	}
	// Plain fields always encode.
	data, _ := json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n')
}
