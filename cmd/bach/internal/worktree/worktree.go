// Package worktree looks at the project's own files: what git says of them,
// their fingerprints, and how they have drifted from a snapshot.
//
// It writes nothing, and reads no file outside the project whatever path or
// symbolic link a snapshot names. No git, or no repository, is not an error.
package worktree

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Tree is a project's directory.
type Tree struct {
	Root    string // absolute, without symbolic links
	GitRoot string // the work tree that Root lies in, or empty
	// NotWork are files whose changes are bach's own doing.
	NotWork []string
	// Deadline, if set, is when hashing stops. Files that are left are known by
	// size and time, so that a folder of large ones cannot cost a hook its answer.
	Deadline time.Time
}

// Upward yields dir and the directories above it. Like git, it does not climb
// into one that GIT_CEILING_DIRECTORIES lists.
func Upward(dir string) iter.Seq[string] {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	return func(yield func(string) bool) {
		for at := dir; yield(at); at = filepath.Dir(at) {
			if parent := filepath.Dir(at); parent == at || slices.Contains(ceilings, parent) {
				return
			}
		}
	}
}

// Enclosing returns the root of the git work tree that holds dir, or "".
func Enclosing(dir string) string {
	for dir := range Upward(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// CommonDir returns the directory that all work trees of a repository share.
func CommonDir(gitRoot string) string {
	dir := gitDir(gitRoot)
	if common := pointee(filepath.Join(dir, "commondir"), ""); common != "" {
		if resolved, err := filepath.EvalSymlinks(common); err == nil {
			return resolved
		}
	}
	return dir
}

// MainCheckout returns the root of the main checkout if gitRoot is a linked
// worktree of one, or else gitRoot.
func MainCheckout(gitRoot string) string {
	if common := CommonDir(gitRoot); filepath.Base(common) == ".git" && common != gitDir(gitRoot) {
		return filepath.Dir(common)
	}
	return gitRoot
}

func gitDir(gitRoot string) string {
	dotGit := filepath.Join(gitRoot, ".git")
	if dir := pointee(dotGit, "gitdir: "); dir != "" {
		return dir
	}
	return dotGit
}

// pointee returns the path that one of git's one-line files holds, or "".
func pointee(file, prefix string) string {
	target := firstLine(file, prefix)
	if target == "" || filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

func firstLine(file, prefix string) string {
	data, _ := os.ReadFile(file)
	line, found := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if !found {
		return ""
	}
	return line
}

// Branch returns the branch that is checked out, or "", without running git.
func (t Tree) Branch() string {
	if t.GitRoot == "" {
		return ""
	}
	branch := firstLine(filepath.Join(gitDir(t.GitRoot), "HEAD"), "ref: refs/heads/")
	if branch == ".invalid" { // the placeholder of a repository that keeps its refs in a table
		return ""
	}
	return branch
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
