package project

import (
	"os"
	"path/filepath"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// locate returns the .bach that serves dir, and the tree that it serves there: the
// nearest at or above dir, within its git work tree and that one's superprojects;
// for a linked work tree without one, the repository's. If there is none, it is
// where a change will make it.
//
// With own, a .bach in the user's home folder does not serve what lies below it
// outside git.
func locate(dir string, own bool) (*Home, worktree.Tree) {
	tree := worktree.Tree{GitRoot: worktree.Enclosing(dir)}
	for tree.Root = range worktree.Upward(dir) {
		if path := filepath.Join(tree.Root, Name); IsHome(path) {
			if own && tree.GitRoot == "" && tree.Root != dir && IsUserHome(tree.Root) {
				break
			}
			return &Home{Path: path, Exists: true, Line: format.MainLine}, tree
		}
		if tree.Root != tree.GitRoot {
			continue
		}
		super := worktree.Superproject(tree.GitRoot)
		if super == "" {
			return ofRepository(dir, tree)
		}
		tree.GitRoot = super
	}
	return &Home{Path: filepath.Join(dir, Name), Line: format.MainLine}, worktree.Tree{Root: dir}
}

// ofRepository is locate for a work tree that has no .bach of its own.
func ofRepository(dir string, tree worktree.Tree) (*Home, worktree.Tree) {
	h := &Home{Line: LineOf(worktree.LinkedName(tree.GitRoot))}
	main := worktree.MainCheckout(tree.GitRoot)
	if main == "" { // no work tree of a bare repository is sure to stay
		h.Path = filepath.Join(worktree.CommonDir(tree.GitRoot), Name)
		h.Exists = IsHome(h.Path)
		return h, tree
	}
	for tree.Root = range worktree.Upward(dir) {
		rel, _ := filepath.Rel(tree.GitRoot, tree.Root) // Root lies in GitRoot
		h.Path = filepath.Join(main, rel, Name)
		h.Exists = h.Line != format.MainLine && IsHome(h.Path)
		if h.Exists || tree.Root == tree.GitRoot {
			break
		}
	}
	return h, tree
}

// LineOf returns the line of the work tree that git calls name.
func LineOf(name string) format.Line {
	if name == "" {
		return format.MainLine
	}
	return format.Line(name)
}

// IsUserHome reports whether dir is the user's home folder.
func IsUserHome(dir string) bool {
	home, _ := os.UserHomeDir() // without one, Stat fails
	a, errA := os.Stat(home)
	b, errB := os.Stat(dir)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// TreeOf returns the tree that a session in dir works on.
func TreeOf(dir string) worktree.Tree {
	_, tree := locate(dir, true)
	return tree
}
