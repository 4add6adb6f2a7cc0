// Package gemini translates Gemini CLI's hooks and transcripts into calls of a [host.Feed].
package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Host describes Gemini CLI.
func Host() *host.Host {
	const milliseconds = 10_000
	const editTools = "^(write_file|replace|write_todos|tracker_create_task|tracker_update_task)$"
	return &host.Host{
		Name: "gemini", Title: "Gemini CLI",
		Folder: folder, Launch: host.Interactive, Reopen: "--resume",
		Setup: host.Setup{
			File: ".gemini/settings.json", GlobalFile: "settings.json", Comments: true,
			Off: "hooksConfig.enabled=false",
			Approval: "Gemini CLI runs them once you trust this folder, after a warning the first time.\n" +
				"It loads a project's hooks only when it is started there, not in a subfolder.",
			Sandbox: "--include-directories",
		},
		ProjectVar:  "GEMINI_PROJECT_DIR",
		SessionVars: []string{"GEMINI_SESSION_ID"},
		Hooks: []host.Hook{
			{Event: "SessionStart", Kind: session.Start, Timeout: milliseconds},
			{Event: "BeforeAgent", Kind: session.Prompt, Timeout: milliseconds},
			{Event: "BeforeTool", Kind: session.Shell, Timeout: milliseconds, Matcher: "^run_shell_command$"},
			{Event: "BeforeTool", Kind: session.Editing, Timeout: milliseconds, Matcher: "^(write_file|replace)$"},
			{Event: "AfterTool", Kind: session.Tool, Timeout: milliseconds, Matcher: editTools},
			{Event: "AfterAgent", Kind: session.Reply, Timeout: milliseconds},
			{Event: "PreCompress", Kind: session.Compact, Timeout: milliseconds, Matcher: "manual"},
			{Event: "SessionEnd", Kind: session.End, Timeout: milliseconds},
		},
		Hear: hear, Tool: tool, Transcripts: transcripts,
		Owns: func(row gjson.Result) bool {
			return row.Get("projectHash").Exists() || row.Get("type").Str == "gemini"
		},
		NewReader: func() host.Reader { return new(reader) },
	}
}

func folder() string { return filepath.Join(host.FolderOf("GEMINI_CLI_HOME"), ".gemini") }

// transcripts says the working directory too, since the rows have only its hash.
func transcripts(root string) (found []host.Found, where string) {
	where = filepath.Join(folder(), "tmp")
	dirs := map[string]string{format.Sum([]byte(root)).String(): root} // as older versions name it
	// Either file may be missing: the hash, projects.json and .project_root are three ways to the same directory.
	list, _ := os.ReadFile(filepath.Join(folder(), "projects.json"))
	for dir, name := range gjson.GetBytes(list, "projects").Map() {
		dirs[name.Str] = dir
	}
	sandboxed := filepath.Join(host.FolderOf("GEMINI_CLI_HOME"), ".cache", ".gemini", "tmp")
	for _, project := range append(host.Dirs(where), host.Dirs(sandboxed)...) {
		own, _ := os.ReadFile(filepath.Join(project, ".project_root"))
		dir := cmp.Or(strings.TrimSpace(string(own)), dirs[filepath.Base(project)])
		if dir == "" {
			continue
		}
		for _, f := range host.Files(filepath.Join(project, "chats"), "session-", ".jsonl", ".json") {
			found = append(found, host.Found{Path: f.Path, Dir: dir})
		}
	}
	return found, where
}

// hear defers briefings: Gemini drops what a hook says at /clear, and has no event
// after a compression.
func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	switch e.Kind {
	case session.Tool: // the hook for its approval will not have the text
		if p.Call.Name == "write_file" && isPlanFile(p.Call.Arg("file_path")) {
			f.Plan(p.Call.Arg("content"), format.Proposed)
		}
	case session.Prompt:
		p.Prompt = typed(p.Prompt)
	case session.Start:
		e.Late = e.Occasion == session.Cleared
	case session.Reply:
		e.Late = true
		if filler(p.Reply) { // as after a usage limit
			e.Kind = session.Halt
		}
	case session.Compact:
		e.Late = true
		return p.Trigger == "manual" // "auto" fires before every request
	}
	return true
}

// filler reports whether a reply is one that Gemini CLI inserts itself, as if from the model.
func filler(text string) bool {
	return text == "[no response text]" || strings.HasPrefix(text, "[The previous response was interrupted") ||
		text == "Got it. Thanks for the additional context!" || text == "Got it. Thanks for the context!"
}
