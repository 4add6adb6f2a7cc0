package edits

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A stash is a commit of git's, with the one that it was made on and the one that holds its untracked files, if any.
type stash struct{ id, on, untracked string }

// stashedSince returns the files that have been put aside since then: in a stash, or in a commit on another branch.
func (w *Workspace) stashedSince(since format.Time) map[string]bool {
	var paths []string
	for _, s := range w.stashes(since) {
		paths = append(paths, w.filesOf(s)...)
	}
	if second := since / 1000; w.Moved()/1000 >= second {
		out, _ := w.git("", "log", "-z", "--format=", "--name-only", "--no-renames",
			fmt.Sprint("--max-age=", int64(second)),
			"--branches", "--not", "HEAD", "--") // there may be no commit
		paths = append(paths, nulSplit(out)...)
	}
	return setOf(paths)
}

// blobsOnOtherBranches returns git's IDs of the contents that the latest commits of other branches have written.
func (w *Workspace) blobsOnOtherBranches() map[string]bool {
	out, _ := w.git("", "log", "-n", "500", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d",
		"--branches", "--not", "HEAD", "--") // there may be no commit
	blobs := map[string]bool{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) > 3 { // the modes, the IDs before and after, and more
			blobs[fields[3]] = true
		}
	}
	return blobs
}

// stashes returns those that are no older than since, newest first. git dates them to the second.
func (w *Workspace) stashes(since format.Time) (all []stash) {
	const tick = 10 // milliseconds that a file's time may lag
	log, err := os.Stat(filepath.Join(worktree.CommonDir(w.Root), "logs", "refs", "stash"))
	logged := err == nil && format.At(log.ModTime()) >= since-tick
	if !logged && !w.HasRefTable() {
		return nil
	}
	out, _ := w.git("", "log", "-g", "-n", "20", "--no-show-signature", "--format=%ct %H %P", "refs/stash", "--") // there may be none
	for line := range strings.Lines(out) {
		fields := strings.Fields(line) // the time, the stash, and its parents: HEAD, the index, the untracked files
		seconds, _ := strconv.ParseInt(fields[0], 10, 64)
		if len(fields) < 3 || seconds < int64(since-tick)/1000 {
			continue
		}
		s := stash{id: fields[1], on: fields[2]}
		if len(fields) > 4 {
			s.untracked = fields[4]
		}
		all = append(all, s)
	}
	return all
}

// filesOf counts a file that git cannot list as not stashed.
func (w *Workspace) filesOf(s stash) []string {
	changed, _ := w.Differing(s.on, s.id)
	untracked, _ := w.Differing("", s.untracked)
	return append(changed, untracked...)
}
