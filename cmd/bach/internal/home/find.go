package home

import (
	"path/filepath"

	"bach/cmd/bach/internal/worktree"
)

// Find returns the .bach that serves dir, and the tree that it serves there: the
// nearest at or above dir, within its git work tree; for a linked worktree without
// one, the main checkout's. If there is none, it is where a change will make it.
func Find(dir string) (*Home, worktree.Tree) {
	tree := worktree.Tree{GitRoot: worktree.Enclosing(dir)}
	for tree.Root = range worktree.Upward(dir) {
		if path := filepath.Join(tree.Root, Name); Is(path) {
			return &Home{Path: path, Exists: true}, tree
		}
		if tree.Root == tree.GitRoot {
			path := filepath.Join(worktree.MainCheckout(tree.GitRoot), Name)
			return &Home{Path: path, Exists: Is(path)}, tree
		}
	}
	return &Home{Path: filepath.Join(dir, Name)}, worktree.Tree{Root: dir}
}
