package edits

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/tree/worktree"
)

// IndexTime returns when git last wrote its index, in microseconds, or 0.
func (w *Workspace) IndexTime() int64 {
	info, err := os.Stat(filepath.Join(worktree.GitDir(w.Root), "index"))
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMicro()
}

// ResetSince returns those of the paths that have been as in a commit at some moment since
// an earlier IndexTime, whatever they hold now. The index tells, as it keeps the time
// that each file had when git last wrote it.
func (w *Workspace) ResetSince(indexTime int64, commit string, paths []string) ([]string, error) {
	now := w.IndexTime()
	if indexTime == 0 || indexTime == now || len(paths) == 0 {
		return nil, nil
	}
	out, err := w.git("", naming(paths, "ls-files", "--stage", "--debug", "-z")...)
	if err != nil {
		return nil, err
	}
	// Each entry ends in a NUL, and is followed by five lines of which the second has that time.
	var recent []string
	for out != "" {
		listed, rest, _ := strings.Cut(out, "\x00")
		lines := strings.SplitN(rest, "\n", 6)
		var seconds, nanos int64
		if len(lines) < 6 {
			return nil, fmt.Errorf("git's index entry %q is cut short", listed)
		}
		if _, err := fmt.Sscanf(lines[1], " mtime: %d:%d", &seconds, &nanos); err != nil {
			return nil, fmt.Errorf("read git's index entry %q: %w", listed, err)
		}
		if written := time.Unix(seconds, nanos).UnixMicro(); indexTime < written && written <= now {
			recent = append(recent, listed)
		}
		out = lines[5]
	}
	staged := parseEntries(nulJoined(recent), 1, paths)
	reset := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return staged[name].mode == "" })
	committed, err := w.entriesIn(commit, reset)
	return slices.DeleteFunc(reset, func(name string) bool { return staged[name] != committed[name] }), err
}

// Unwatched returns the files that git has been told to take as unchanged, so that its status never lists them.
func (w *Workspace) Unwatched() (paths []string, err error) {
	out, err := w.git("", "ls-files", "-v", "-z")
	sparse := w.isSparse()
	for line := range strings.SplitSeq(out, "\x00") {
		if tag, name, _ := strings.Cut(line, " "); tag == "h" || (tag == "S" || tag == "s") && !sparse {
			paths = append(paths, name)
		}
	}
	return paths, err
}

// hidden returns the paths whose changes git has been told not to see, as outside a sparse cone.
func (w *Workspace) hidden(paths []string) map[string]bool {
	if len(paths) == 0 {
		return nil
	}
	out, err := w.git("", naming(paths, "ls-files", "-v", "-z")...)
	if err != nil {
		return setOf(paths)
	}
	hidden := map[string]bool{}
	for _, line := range nulSplit(out) {
		tag, name, _ := strings.Cut(line, " ")
		hidden[name] = tag == "S" || tag != strings.ToUpper(tag)
	}
	return hidden
}

// OutsideSparseCone returns those of the paths that a sparse checkout leaves out. A git
// before 2.42 can only tell that of the files in its index.
func (w *Workspace) OutsideSparseCone(paths []string) map[string]bool {
	if len(paths) == 0 || !w.isSparse() {
		return nil
	}
	outside := setOf(paths)
	if inside, err := w.git(nulJoined(paths), "sparse-checkout", "check-rules", "-z"); err == nil {
		for _, name := range nulSplit(inside) {
			delete(outside, name)
		}
		return outside
	}
	hidden := w.hidden(paths)
	maps.DeleteFunc(outside, func(name string, _ bool) bool { return !hidden[name] })
	return outside
}

func (w *Workspace) isSparse() bool { return w.Settings().IsTrue("core.sparsecheckout") }
