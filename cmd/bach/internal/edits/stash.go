package edits

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Stashed returns the newest stash and its files, if it was made on the given commit
// no earlier than since.
func (w *Work) Stashed(on string, since format.Time) (stash string, paths map[string]bool) {
	if stashes := w.stashes(since); len(stashes) > 0 && stashes[0][1] == on {
		return stashes[0][0], setOf(w.filesOf(stashes[0]))
	}
	return "", nil
}

// stashedSince returns the files of all stashes that are no older than since.
func (w *Work) stashedSince(since format.Time) map[string]bool {
	var paths []string
	for _, stash := range w.stashes(since) {
		paths = append(paths, w.filesOf(stash)...)
	}
	return setOf(paths)
}

// stashes returns the commit and the parents of each, newest first. git dates them to the second.
func (w *Work) stashes(since format.Time) (all [][]string) {
	common := worktree.CommonDir(w.Root)
	log, err := os.Stat(filepath.Join(common, "logs", "refs", "stash"))
	const tick = 10 // milliseconds that a file's time may lag
	if _, noTable := os.Stat(filepath.Join(common, "reftable")); noTable != nil && (err != nil || format.At(log.ModTime()) < since-tick) {
		return nil
	}
	out, _ := w.git("", "log", "-g", "-n", "20", "--no-show-signature", "--format=%ct %H %P", "refs/stash", "--") // there may be none
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if seconds, _ := strconv.ParseInt(fields[0], 10, 64); len(fields) > 2 && seconds >= int64(since-tick)/1000 {
			all = append(all, fields[1:])
		}
	}
	return all
}

// filesOf counts a file that git cannot list as not stashed.
func (w *Work) filesOf(stash []string) []string {
	changed, _ := w.Differing(stash[1], stash[0])
	if len(stash) > 3 {
		untracked, _ := w.Differing("", stash[3])
		changed = append(changed, untracked...)
	}
	return changed
}
