// Package worktree looks at the project's own files: what git says of them,
// their fingerprints, and how they have drifted from a snapshot.
//
// It writes nothing, and reads no file outside the project whatever path or
// symbolic link a snapshot names. No git, or no repository, is not an error.
package worktree

import (
	"path/filepath"
	"strings"
	"time"
)

// A Tree is a project's directory.
type Tree struct {
	Root    string // absolute, without symbolic links
	GitRoot string // the work tree that Root lies in, or empty
	// NotWork are files whose changes are bach's own doing.
	NotWork []string
	// Settings are other files that can make a host run commands.
	Settings []string
	// Deadline, if set, is when hashing stops. Files that are left are known by
	// size and time, so that a folder of large ones cannot cost a hook its answer.
	Deadline time.Time
}

// Rel returns an absolute path as bach stores it. It reports false for a path
// that can never be an active file, being outside the project or in .bach.
func (t Tree) Rel(path string) (string, bool) {
	if rel, ok := Below(t.Root, path); ok {
		return rel, true
	}
	return Below(t.Root, resolveDir(path))
}

// Below is [Tree.Rel] for any directory, by the text of the paths alone.
func Below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	rel = filepath.ToSlash(rel)
	return rel, err == nil && rel != "." && filepath.IsLocal(rel) && !inBach(rel)
}

func inBach(rel string) bool { return strings.Contains("/"+rel+"/", "/.bach/") }

// resolveDir follows the symbolic links in as much of path's directory as exists.
func resolveDir(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = resolveDir(dir)
	}
	return filepath.Join(resolved, filepath.Base(path))
}
