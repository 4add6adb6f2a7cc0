package pi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

func folder() string { return expand(host.FolderOf("PI_CODING_AGENT_DIR", ".pi", "agent")) }

// expand reads a leading ~ as pi does.
func expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(host.Home(), rest)
	}
	return path
}

// transcripts looks in the usual place and in those that the user has chosen,
// which have no folder for each project.
func transcripts(root string) (found []host.Found, where string) {
	places := []string{filepath.Join(folder(), "sessions")}
	dirs := host.Dirs(places[0])
	chosen := []string{
		os.Getenv("PI_CODING_AGENT_SESSION_DIR"), sessionDir(filepath.Join(root, ".pi")), sessionDir(folder()),
	}
	for _, dir := range chosen {
		if dir == "" {
			continue
		}
		dir = filepath.Clean(expand(dir))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
		if !slices.Contains(dirs, dir) {
			dirs, places = append(dirs, dir), append(places, dir)
		}
	}
	for _, dir := range dirs {
		found = append(found, host.Files(dir, "", ".jsonl")...)
	}
	return found, strings.Join(places, ", ")
}

func sessionDir(settingsFolder string) string {
	// Without the file there is no such setting.
	settings, _ := os.ReadFile(filepath.Join(settingsFolder, "settings.json"))
	return gjson.GetBytes(settings, "sessionDir").Str
}
