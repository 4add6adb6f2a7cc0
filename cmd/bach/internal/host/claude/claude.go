// Package claude translates Claude Code's hooks and transcripts into calls of a [host.Feed].
package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Host describes Claude Code.
func Host() *host.Host {
	const seconds = 10
	return &host.Host{
		Name: "claude", Title: "Claude Code",
		Folder: folder, Launch: host.PromptLast, Reopen: "--resume", WakesUp: true,
		Setup: host.Setup{
			File: ".claude/settings.local.json", Personal: true, // unlike SharedFile, it is loaded from subfolders too
			GlobalFile: "settings.json", SharedFile: ".claude/settings.json", Off: "disableAllHooks=true",
			Bash: true, Linked: host.BothFiles,
			Appended: true, // Cursor runs these files too
			Approval: "Claude Code runs them once you trust this folder in its dialog.",
			Sandbox:  "sandbox.filesystem.allowWrite",
		},
		ProjectVar:  "CLAUDE_PROJECT_DIR",
		SessionVars: []string{"CLAUDE_CODE_SESSION_ID"},
		Hooks: host.UsualHooks(seconds, "Bash|PowerShell", "Write|Edit|MultiEdit|NotebookEdit",
			"Write|Edit|MultiEdit|NotebookEdit|TodoWrite|TaskCreate|TaskUpdate"),
		Hear: hear, Tool: tool, Alive: alive,
		Process: func() string {
			pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID")) // 0 is no process
			return process.Of(pid)
		},
		Transcripts: transcripts, NamedForID: true, DirOf: host.CwdOf,
		Owns: func(row gjson.Result) bool {
			kind := row.Get("type").Str
			if kind == "file-history-snapshot" || kind == "summary" && row.Get("leafUuid").Exists() {
				return true // a file may hold no more than these
			}
			return row.Get("sessionId").Exists() && row.Get("type").Exists() &&
				!row.Get("message.parts").Exists() && !row.Get("systemPayload").Exists()
		},
		NewReader: func() host.Reader { return new(reader) },
		Subagents: func(transcript string) []string {
			dir := filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
			return host.Paths(host.Files(dir, "", ".jsonl"))
		},
	}
}

func folder() string { return host.FolderOf("CLAUDE_CONFIG_DIR", ".claude") }

func transcripts(root string) (found []host.Found, where string) {
	where = filepath.Join(folder(), "projects")
	dirs := host.Dirs(where)
	name := os.Getenv("CLAUDE_CODE_PROJECT_DIR_NAME")
	if name != "" && !slices.Contains(dirs, filepath.Join(where, name)) {
		dirs = append(dirs, filepath.Join(where, name))
	}
	for _, dir := range dirs {
		found = append(found, host.Files(dir, "", ".jsonl")...)
	}
	return found, where
}

// alive looks for the PID file that each running client keeps. A killed client leaves it behind, so the
// process and its start time are checked too.
func alive(id string) bool {
	for _, f := range host.Files(filepath.Join(folder(), "sessions"), "", ".json") {
		// An unreadable file matches no session.
		data, _ := os.ReadFile(f.Path)
		pid, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(f.Path), ".json")) // 0 is no process
		mark, started := process.Of(pid), gjson.GetBytes(data, "procStart").String()
		ticks := started != "" && strings.Trim(started, "0123456789") == "" // on some systems it is a date
		if gjson.GetBytes(data, "sessionId").Str == id && mark != "" &&
			(!ticks || strings.HasSuffix(mark, "@"+started)) {
			return true
		}
	}
	return false
}

// scripted reports a run with -p. Editors and desktop apps drive Claude Code
// through its SDK too, with a person at them.
func scripted(entrypoint string) bool { return entrypoint == "sdk-cli" }

// wakeUp matches the prompts with which Claude Code goes on after a usage limit. Nothing else tells them from typed ones.
var wakeUp = phrase.Pattern(`^(Your claude\.ai usage [^.]+|You can continue now)\. Continue the task you were working on ` +
	`when the (usage )?limit was reached; do not repeat work that is already complete\.$`)

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	entrypoint := os.Getenv("CLAUDE_CODE_ENTRYPOINT")
	f.Scripted = scripted(entrypoint) || os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
	switch p.Event {
	case "UserPromptSubmit":
		if command, _ := slashCommand(p.Prompt); command != "" {
			p.Prompt = command
		} else if len(p.Prompt) < 300 && wakeUp().MatchString(strings.TrimSpace(p.Prompt)) {
			e.Kind, p.Prompt = session.Wake, ""
		} else if strings.HasPrefix(p.Prompt, "<bash-") || strings.HasPrefix(p.Prompt, interrupted) ||
			p.Prompt == toolLoaded {
			p.Prompt = ""
		}
	case "StopFailure":
		f.Fail(p.Reply, p.Raw.Get("error").Str)
	case "PostToolUseFailure":
		p.Call.Failed, p.Call.Output = true, p.Raw.Get("error").Str
	case "PostCompact":
		f.Note(format.Entry{Kind: format.CompactionEntry, Text: summary(p.Raw.Get("compact_summary").Str)})
	}
	return true
}

// Claude Code writes these in the user's name.
const (
	interrupted = "[Request interrupted"
	toolLoaded  = "Tool loaded."
)

// slashCommand returns a command as it was typed, from the tags that stand for it.
func slashCommand(text string) (command, args string) {
	if !strings.HasPrefix(text, "<command-") {
		return "", ""
	}
	args = host.Between(text, "command-args")
	return strings.TrimSpace("/" + strings.TrimPrefix(host.Between(text, "command-name"), "/") + " " + args), args
}

// summary takes a compaction's summary out of the words that introduce it.
func summary(text string) string {
	if inside := host.Between(text, "summary"); inside != "" {
		return inside
	}
	if strings.HasPrefix(text, "This session is being continued") {
		_, text, _ = strings.Cut(text, "\n")
	}
	if _, after, found := strings.Cut(text, "\nSummary:"); found {
		text = after
	}
	closings := []string{
		"\nIf you need specific details from before",
		"\nPlease continue the conversation",
		"\nContinue the conversation from",
	}
	for _, closing := range closings {
		text, _, _ = strings.Cut(text, closing)
	}
	return host.Typed(text)
}
