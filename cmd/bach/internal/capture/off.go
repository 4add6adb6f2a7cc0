package capture

import (
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
	"bach/format"
)

// A session that a hook has seen under BACH_OFF has an empty file among the user's own. Its
// transcript has what was said then, so it is never read, in any project.

func offMark(stateDir string, d *disk.Disk, id string) disk.File {
	return d.Dir(disk.User, stateDir).File(disk.Off, format.Sum([]byte(id)).String())
}

// MarkOff keeps a session's transcript from being read.
func MarkOff(stateDir, id string) error {
	if stateDir == "" || id == "" {
		return nil
	}
	if mark := offMark(stateDir, disk.New(disk.Options{}), id); !mark.Exists() {
		return mark.Write(nil)
	}
	return nil
}

// sessionKeys finds the sessions that a transcript names, as a fork does the one whose rows it has copied.
var sessionKeys = phrase.Pattern(`"(?:sessionId|session_id|forked_from_id|parentSession|parentID)": ?"([^"]{1,300})"`)

// IsOff reports whether a transcript may hold what was said under BACH_OFF.
func IsOff(p *project.Project, id, transcript string) bool {
	if p.Options.StateDir == "" || !p.Disk().Dir(disk.User, p.Options.StateDir).File(disk.Off).Exists() {
		return p.Disk().Err() != nil
	}
	ids := []string{id}
	for _, match := range sessionKeys().FindAllSubmatch(host.Start(transcript), -1) {
		name := strings.TrimSuffix(path.Base(string(match[1])), ".jsonl") // Pi names the parent's file, TIME_ID.jsonl
		ids = append(ids, string(match[1]), name[strings.LastIndexByte(name, '_')+1:])
	}
	slices.Sort(ids)
	marked := slices.ContainsFunc(slices.Compact(ids), func(id string) bool { return offMark(p.Options.StateDir, p.Disk(), id).Exists() })
	return marked || p.Disk().Err() != nil
}
