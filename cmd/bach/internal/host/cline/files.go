package cline

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/host"
	"bach/format"
)

// A session's folder has these files, each named by the session's ID and an ending.
const (
	manifestEnding   = ".json"
	transcriptEnding = ".messages.json"
	compactionEnding = ".compaction.json"
)

func folder() string { return host.FolderOf("CLINE_DIR", ".cline") }

func sessionsDir() string {
	data := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(folder(), "data"))
	return cmp.Or(os.Getenv("CLINE_SESSION_DATA_DIR"), filepath.Join(data, "sessions"))
}

func sessionFile(id, ending string) string { return filepath.Join(sessionsDir(), id, id+ending) }

// load returns up to limit bytes of one of a session's files. Of a file that is
// missing or unreadable it returns nothing, as the transcript makes sense without it.
func load(id, ending string, limit int64) gjson.Result {
	path := sessionFile(id, ending)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || filepath.Base(id) != id {
		return gjson.Result{}
	}
	file, err := os.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit)) // gjson reads what there is, as it does at the limit
	return gjson.ParseBytes(data)
}

// manifest says where and how a session runs, which its transcript does not.
func manifest(id string) gjson.Result { return load(id, manifestEnding, 4<<20) }

// lastCompaction returns the start of the compaction file, where the summary is. The transcript has no trace
// of a compaction.
func lastCompaction(id string) gjson.Result { return load(id, compactionEnding, 1<<20) }

func transcripts(string) (found []host.Found, where string) {
	for _, dir := range host.Dirs(sessionsDir()) {
		id := filepath.Base(dir)
		cwd, head := manifest(id).Get("cwd").Str, load(id, transcriptEnding, 256)
		if cwd == "" || !head.Exists() {
			continue
		}
		var updated format.Time
		updated.UnmarshalText([]byte(head.Get("updated_at").Str)) // without it, the file's time counts
		found = append(found, host.Found{Path: sessionFile(id, transcriptEnding), ID: id, Dir: cwd, UpdatedAt: updated})
	}
	return found, sessionsDir()
}

// subagents finds none for a transcript that has been copied out of its session's folder.
func subagents(transcript string) (paths []string) {
	dir, name := filepath.Split(transcript)
	if name != filepath.Base(dir)+transcriptEnding {
		return nil
	}
	for _, f := range host.Files(dir, "", transcriptEnding) {
		if filepath.Base(f.Path) != name {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// alive checks the process too, as one that is killed leaves its status as it was. The process may be Cline's
// hub, which carries on with a turn when its terminal is gone.
func alive(id string) bool {
	m := manifest(id)
	pid := int(m.Get("pid").Int())
	return slices.Contains([]string{"running", "pending", "idle"}, m.Get("status").Str) &&
		pid > 0 && process.Of(pid) != ""
}
