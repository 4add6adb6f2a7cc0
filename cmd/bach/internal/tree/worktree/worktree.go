// Package worktree looks at a project's directory and its repository: what git says of
// them, the files' fingerprints, and how they have drifted from a snapshot.
//
// It writes nothing itself, and fingerprints no file outside the project whatever path or
// symbolic link a snapshot names. No git, or no repository, is not an error.
package worktree

import (
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Tree is a project's directory.
type Tree struct {
	Root    string // absolute, without symbolic links
	GitRoot string // the work tree that Root lies in, or empty
	// OwnFiles are the files that bach itself changes, which do not count as the user's edits.
	OwnFiles []string
	// Runs, if set, reports whether a host runs a file or takes settings from it. handed says
	// that the file comes from another person.
	Runs func(name string, handed bool) bool
	// Deadline, if set, is when hashing stops. Files that are left are known by
	// size and time, so that a folder of large ones cannot make a hook time out.
	Deadline time.Time

	settings *sync.Map // by GitRoot, as a copy may be given another
}

// Late reports whether the deadline has passed.
func (t Tree) Late() bool { return !t.Deadline.IsZero() && time.Now().After(t.Deadline) }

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

// FolderOf returns a directory's path in the project, or "" for its root or any outside it.
func (t Tree) FolderOf(dir string) string {
	if folder, inside := t.Rel(dir); inside && dir != "" {
		return folder
	}
	return ""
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
