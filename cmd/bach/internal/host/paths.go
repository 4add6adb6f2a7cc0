package host

import (
	"cmp"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/trail"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Edited records changed files, under the paths that the host gave.
func (f *Feed) Edited(id string, paths ...string) {
	for _, path := range paths {
		if path != "" && !f.touch(format.EditEntry, id, path) {
			f.Outside++
			f.editedOutside(id, path)
		}
	}
}

// Viewed records a file that the agent read.
func (f *Feed) Viewed(id, path string) {
	if path != "" {
		f.touch(format.ReadEntry, id, path)
	}
}

func (f *Feed) touch(kind format.EntryKind, id, path string) bool {
	rel, ok := f.locate(path)
	if ok {
		f.add(trail.Item{Entry: format.Entry{Kind: kind, Path: rel}, Ref: id})
	}
	return ok
}

// locate returns a path as the project knows it. The agent's directory may be a
// subfolder of the project, or its place in a container or on another machine.
func (f *Feed) locate(path string) (string, bool) {
	const longest = 4096
	tree := f.setting.Tree
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "/") {
		path = filepath.Join(cmp.Or(f.dir, tree.Root), path)
	}
	if len(path) > longest {
		return "", false
	}
	if rel, below := worktree.Below(f.dir, path); below && f.standIn != "" {
		path = filepath.Join(f.standIn, rel)
	}
	if rel, ok := worktree.Below(tree.Root, path); ok {
		// Hosts keep the work trees that they make inside the checkout, and those files are not its own.
		return rel, !strings.Contains(rel, "/worktrees/") || worktree.Enclosing(filepath.Dir(path)) == tree.GitRoot
	}
	if _, inside := worktree.Below(tree.Root, f.dir); f.setting.Moved && f.dir != "" && !inside {
		return worktree.Below(f.dir, path)
	}
	return tree.Rel(filepath.Clean(path))
}
