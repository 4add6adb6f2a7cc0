// Package codex translates Codex CLI's hooks and transcripts (rollouts) into calls of a [host.Feed].
package codex

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Host describes Codex CLI.
func Host() *host.Host {
	// Codex ties its approval to each entry as written: a change here would
	// silently turn off the hooks of everyone who upgrades and installs again.
	const seconds, endSeconds = 10, 3
	return &host.Host{
		Name: "codex", Title: "Codex CLI",
		Folder: folder, Launch: host.PromptLast, Reopen: "resume",
		Setup: host.Setup{
			File: ".codex/hooks.json", GlobalFile: "hooks.json", Linked: host.MainFile,
			Approval: "Start codex, trust the folder and approve the hooks under \"Hooks need review\".\n" +
				"Until then codex exec skips them without a word.",
			Reapproval: "Codex will ask for approval again at its next start, for the new or changed entries only.",
			Sandbox:    "--add-dir or sandbox_workspace_write.writable_roots",
		},
		SessionVars: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},
		Hooks: []host.Hook{
			{Event: "SessionStart", Kind: session.Start, Timeout: seconds},
			{Event: "UserPromptSubmit", Kind: session.Prompt, Timeout: seconds},
			{Event: "PostToolUse", Kind: session.Tool, Timeout: seconds, Matcher: "apply_patch|update_plan"},
			{Event: "Stop", Kind: session.Reply, Timeout: seconds},
			{Event: "Interrupt", Kind: session.Halt, Timeout: endSeconds},
			{Event: "PreCompact", Kind: session.Compact, Timeout: seconds},
			{Event: "SessionEnd", Kind: session.End, Timeout: endSeconds},
			{Event: "PreToolUse", Kind: session.Shell, Timeout: seconds, Matcher: "Bash"},
			{Event: "PreToolUse", Kind: session.Editing, Timeout: seconds, Matcher: "apply_patch"},
		},
		Hear: func(p *host.Payload, _ *session.Event, f *host.Feed) bool {
			if p.Event == "Interrupt" {
				f.Interrupt("")
			}
			p.Reply = withoutDirectives(p.Reply)
			return true
		},
		Tool: tool, Transcripts: transcripts, DirOf: dirOf, Alive: alive,
		Process:   func() string { return "" }, // a hook's caller may be a daemon that all sessions share
		Owns:      func(row gjson.Result) bool { return row.Get("payload").IsObject() && row.Get("type").Exists() },
		NewReader: func() host.Reader { return new(reader) },
	}
}

func folder() string { return host.FolderOf("CODEX_HOME", ".codex") }

// alive reports whether Codex holds the session's lock.
func alive(id string) bool {
	path := filepath.Join(folder(), "thread-writer-locks", filepath.Base(id)+".lock")
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	lock.Close()
	return err == nil && !free
}

// transcripts returns those of all projects, as Codex files them by date. Editing an earlier message continues
// a session in a new file; only the last is returned, as it refers to the others.
func transcripts(string) (found []host.Found, where string) {
	all, last := rollouts(), map[string]string{}
	for _, file := range all {
		id, edit := nameOf(file.Path)
		last[id] = max(last[id], edit)
	}
	return slices.DeleteFunc(all, func(file host.Found) bool {
		id, edit := nameOf(file.Path)
		return edit < last[id]
	}), filepath.Join(folder(), "sessions")
}

// nameOf takes apart rollout-TIME-ID.jsonl and rollout-TIME-ID_EDIT.jsonl. The IDs of edits sort by time.
func nameOf(path string) (id, edit string) {
	name, _, _ := strings.Cut(filepath.Base(path), ".jsonl")
	id, edit, _ = strings.Cut(name[min(len(name), len("rollout-2006-01-02T15-04-05-")):], "_")
	return id, edit
}

func rollouts() (found []host.Found) {
	for _, top := range []string{"sessions", "archived_sessions"} {
		dir := filepath.Join(folder(), top) + string(filepath.Separator)
		// The callback skips what cannot be read, so the walk returns no error.
		filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && strings.HasPrefix(entry.Name(), "rollout-") &&
				strings.HasSuffix(strings.TrimSuffix(path, ".zst"), ".jsonl") {
				found = append(found, host.Found{Path: path})
			}
			return nil
		})
	}
	return found
}

func tool(f *host.Feed, c host.Call) {
	switch c.Name {
	case "update_plan":
		f.List(c.Input.Get("plan"), "step")
	case "apply_patch":
		if code, ok := strings.CutPrefix(c.Response.Str, "Exit code: "); !ok || strings.HasPrefix(code, "0") {
			f.Edited(c.ID, host.PatchedPaths(cmp.Or(c.Input.Str, c.Arg("command")))...)
		}
	case "request_user_input":
		given := gjson.Get(c.Response.Str, "answers").Map()
		for _, q := range c.Input.Get("questions").Array() {
			f.Answer(q.Get("question").Str, strings.Join(host.Keys(given[q.Get("id").Str].Get("answers")), "; "))
		}
	case "Bash": // a hook is not told the exit code
		f.Ran(c.ID, c.Arg("command"), format.Unknown, 0, c.Response.Str)
	}
}
