package antigravity

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// logsFolder is where a conversation's folder has its transcripts.
const logsFolder = "/.system_generated/logs"

// stores are the folders of the CLI, the desktop app and the editor. Each has a
// "brain", with a folder for each conversation.
var stores = []string{"antigravity-cli", "antigravity", "antigravity-ide"}

// geminiFolder is shared with Gemini CLI, but no variable moves it for Antigravity.
func geminiFolder() string { return host.FolderOf("", ".gemini") }

// isOwn reports whether a path is in one of Antigravity's stores, on any machine.
func isOwn(path string) bool { return strings.Contains(slashed(path), "/.gemini/antigravity") }

// isID reports whether a text can name a conversation's folder.
func isID(text string) bool {
	return filepath.IsLocal(text) && !strings.ContainsAny(text, `/\`)
}

// transcriptIn returns a conversation's transcript, the untruncated one if there are two.
func transcriptIn(dir string) string {
	full := filepath.Join(dir, logsFolder, "transcript_full.jsonl")
	short := filepath.Join(dir, logsFolder, "transcript.jsonl")
	if !host.Exists(full) && host.Exists(short) {
		return short
	}
	return full
}

// folderOf returns the folder of a transcript's conversation, or "" if it lies elsewhere.
func folderOf(transcript string) string {
	dir, inLogs := strings.CutSuffix(filepath.ToSlash(filepath.Dir(transcript)), logsFolder)
	if !inLogs {
		return ""
	}
	return filepath.FromSlash(dir)
}

func brainOf(transcript string) string { return filepath.Dir(folderOf(transcript)) }

// conversationOf returns the ID that a transcript's path has, or "". Its rows have none.
func conversationOf(transcript string) string {
	if dir := folderOf(transcript); dir != "" {
		return filepath.Base(dir)
	}
	return ""
}

// transcripts returns them all, as Antigravity files them by ID.
func transcripts(string) (found []host.Found, where string) {
	for _, name := range stores {
		store := filepath.Join(geminiFolder(), name)
		workspaces := workspacesIn(store)
		for _, dir := range host.Dirs(filepath.Join(store, "brain")) {
			f := host.Found{Path: transcriptIn(dir), ID: filepath.Base(dir), Dir: workspaces[filepath.Base(dir)]}
			if f.Dir == "" {
				f.Dir = workedIn(f.Path)
			}
			if f.Dir != "" && host.Exists(f.Path) {
				f.UpdatedAt = timeOf(positionOf(f.Path).time)
				found = append(found, f)
			}
		}
	}
	return found, filepath.Join(geminiFolder(), "antigravity*", "brain")
}

func timeOf(stamp string) (at format.Time) {
	at.UnmarshalText([]byte(stamp)) // a bad time stays zero
	return at
}

// workspacesIn returns the workspaces of the conversations that a store has listed. The
// CLI's history may lack one, and its cache has only the last of each workspace.
func workspacesIn(store string) map[string]string {
	const most = 16 << 20
	workspaces := map[string]string{}
	cache := readEnd(filepath.Join(store, "cache", "last_conversations.json"), most)
	for dir, id := range gjson.ParseBytes(cache).Map() {
		workspaces[id.Str] = dir
	}
	for line := range bytes.Lines(readEnd(filepath.Join(store, "history.jsonl"), most)) {
		v := host.Fields(gjson.ParseBytes(line), "conversationId", "workspace")
		workspaces[v[0].Str] = cmp.Or(v[1].Str, workspaces[v[0].Str])
	}
	return workspaces
}

// workedIn returns where a conversation first ran a command or edited a file, as a fallback when its workspace
// is not listed. It returns "" for a subagent's.
func workedIn(transcript string) string {
	for s := range firstSteps(transcript) {
		if s.parent() != "" {
			return ""
		}
		for _, raw := range s.calls.Array() {
			c := callOf(raw)
			dir := c.Arg("Cwd")
			if isEdit(c) {
				dir = filepath.Dir(pathOf(c))
			}
			if filepath.IsAbs(dir) && mayBeProject(dir) {
				return cmp.Or(worktree.Enclosing(dir), dir)
			}
		}
	}
	return ""
}

// mayBeProject reports false for ~/.gemini and what is in it, except for a repository that the agent has
// created there.
func mayBeProject(dir string) bool {
	own, dir := resolved(geminiFolder()), resolved(dir)
	if _, inside := worktree.Below(own, dir); !inside {
		return dir != own
	}
	root := worktree.Enclosing(dir)
	_, made := worktree.Below(own, root)
	return made && isOwn(root)
}

func resolved(path string) string {
	real, _ := filepath.EvalSymlinks(path) // one that is gone stays as it is
	return cmp.Or(real, path)
}
