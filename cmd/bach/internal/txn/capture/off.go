package capture

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A session that a hook has seen while bach was off has a mark, which is an empty file. Its
// transcript has what was said then, so it is never read, in any project.
//
// The mark is kept in the user's state folder, and again in git's directory, as a host and a shell
// may not agree on where the state folder is.
func offMarks(p *project.Project) (marks []func(names ...string) disk.File) {
	in := func(dir disk.Dir, kind *disk.Kind) {
		marks = append(marks, func(names ...string) disk.File { return dir.File(kind, names...) })
	}
	if p.Options.StateDir != "" {
		in(p.Disk().Dir(disk.User, p.Options.StateDir), disk.Off)
	}
	if p.GitRoot != "" {
		in(p.Disk().Dir(disk.Clone, worktree.CommonDir(p.GitRoot)), disk.OffHere)
	}
	return marks
}

func markName(id string) string { return format.Sum([]byte(id)).String() }

// MarkOff keeps a session's transcript from being read, and any that begins with a copy of its rows.
func MarkOff(p *project.Project, id, transcript string) (err error) {
	ids := []string{id}
	if first := firstRow().FindSubmatch(host.Start(transcript)); first != nil {
		ids = append(ids, string(first[1]))
	}
	for _, mark := range offMarks(p.Independent()) {
		for _, id := range ids {
			if file := mark(markName(id)); id != "" && !file.Exists() {
				err = errors.Join(err, file.Write(nil))
			}
		}
	}
	return err
}

// A fork names the session that it comes from, or keeps the IDs of the rows that it has copied.
var (
	namedSessions = phrase.Pattern(`"(?:sessionId|session_id|forked_from_id|parentSession|parentID)": ?"([^"]{1,300})"`)
	firstRow      = phrase.Pattern(`"uuid": ?"([0-9a-f-]{36})"`)
)

// IsOff reports whether a transcript may hold what was said while bach was off.
func IsOff(p *project.Project, id, transcript string) bool {
	ids := sync.OnceValue(func() []string {
		start, ids := host.Start(transcript), []string{id}
		matches := append(namedSessions().FindAllSubmatch(start, -1), firstRow().FindAllSubmatch(start, 1)...)
		for _, match := range matches {
			// Pi names the parent's file, TIME_ID.jsonl.
			name := strings.TrimSuffix(path.Base(string(match[1])), ".jsonl")
			ids = append(ids, string(match[1]), name[strings.LastIndexByte(name, '_')+1:])
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	})
	for _, mark := range offMarks(p) {
		if mark().Exists() && slices.ContainsFunc(ids(), func(id string) bool { return mark(markName(id)).Exists() }) {
			return true
		}
	}
	return p.Disk().Err() != nil
}
