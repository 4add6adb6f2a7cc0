package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

func folder() string { return resolve(host.FolderOf("QWEN_HOME", ".qwen"), ".") }

// resolve reads the name of a folder as Qwen does when it is started in dir.
func resolve(name, dir string) string {
	if first, rest, _ := strings.Cut(filepath.ToSlash(name), "/"); first == "~" {
		return filepath.Join(host.Home(), rest)
	}
	if !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(dir, name)) // fails only if the working directory is gone
	}
	return name
}

// runtimeFolder returns where the sessions that start in root are kept.
func runtimeFolder(root string) string {
	setIn := func(dir string) string {
		data, _ := os.ReadFile(filepath.Join(dir, "settings.json")) // without the file there is no such setting
		// On an error gjson reads what it can of the original.
		data, _ = hujson.Standardize(data)
		return os.ExpandEnv(gjson.GetBytes(data, "advanced.runtimeOutputDir").Str)
	}
	name := cmp.Or(os.Getenv("QWEN_RUNTIME_DIR"), setIn(filepath.Join(root, ".qwen")), setIn(folder()), folder())
	return resolve(name, root)
}

func transcripts(root string) (found []host.Found, where string) {
	where = filepath.Join(runtimeFolder(root), "projects")
	for _, dir := range host.Dirs(where) {
		for _, f := range host.Files(filepath.Join(dir, "chats"), "", ".jsonl") {
			if strings.Count(filepath.Base(f.Path), ".") == 1 { // not ID.ledger.jsonl
				found = append(found, f)
			}
		}
	}
	return found, where
}

func subagents(transcript string) []string {
	chats, name := filepath.Split(transcript)
	dir := filepath.Join(chats, "..", "subagents", strings.TrimSuffix(name, ".jsonl"))
	return host.Paths(host.Files(dir, "agent-", ".jsonl"))
}
