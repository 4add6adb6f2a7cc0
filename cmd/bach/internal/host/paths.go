package host

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Edited records changed files, under the paths that the host gave.
func (f *Feed) Edited(id string, paths ...string) {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if f.hooked {
			f.written = append(f.written, f.localPath(path))
		}
		if !f.recordFile(format.EditEntry, id, path) {
			f.Outside++
			f.editedOutside(id, path)
		}
	}
}

// Viewed records a file that the agent read.
func (f *Feed) Viewed(id, path string) {
	if path != "" {
		f.recordFile(format.ReadEntry, id, path)
	}
}

// Exists reports whether the project has a file under a path that the host gave.
func (f *Feed) Exists(path string) bool {
	rel, ok := f.projectPath(path)
	if !ok {
		return false
	}
	_, err := os.Lstat(filepath.Join(f.setting.Tree.Root, rel))
	return err == nil
}

// recordFile records a read or an edit, or reports false if the file is outside the project.
func (f *Feed) recordFile(kind format.EntryKind, id, path string) bool {
	rel, ok := f.projectPath(path)
	if ok {
		e := format.Entry{Kind: kind, Path: rel}
		if kind == format.EditEntry && f.call != nil {
			stat := f.call.diffStat(path)
			e.Added, e.Removed = stat.Added, stat.Removed
		}
		f.add(trail.Item{Entry: e, Ref: id})
	}
	return ok
}

// projectPath returns a path relative to the project's root, or false if it is outside. The agent's directory
// may be a subfolder of the project, or the project's path in a container or on another machine.
func (f *Feed) projectPath(path string) (string, bool) {
	const longest = 4096
	tree := f.setting.Tree
	if isWindowsOnly(path) || isWindowsOnly(f.dir) && !strings.HasPrefix(path, tree.Root+"/") {
		rel, below := belowOnWindows(f.dir, path)
		if !below || f.localDir == "" && !f.setting.Moved {
			return "", false
		}
		path = filepath.Join(cmp.Or(f.localDir, tree.Root), rel)
	}
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "/") {
		path = filepath.Join(cmp.Or(f.dir, tree.Root), path)
	}
	if len(path) > longest {
		return "", false
	}
	if rel, below := worktree.Below(f.dir, path); below && f.localDir != "" {
		path = filepath.Join(f.localDir, rel)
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

// localPath returns the absolute path on this machine of one that the host gave.
func (f *Feed) localPath(path string) string {
	if rel, inside := f.projectPath(path); inside {
		return filepath.Join(f.setting.Tree.Root, rel)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(f.localDir, f.dir), path)
	}
	return path
}

// isWindowsOnly reports whether name is absolute on Windows and not on this machine.
func isWindowsOnly(name string) bool {
	drive := len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
	return (drive || strings.HasPrefix(name, `\\`)) && !filepath.IsAbs(name)
}

// belowOnWindows is [worktree.Below] by the rules of Windows, where either slash
// will do and case does not count.
func belowOnWindows(dir, name string) (string, bool) {
	if !isWindowsOnly(name) && strings.IndexAny(name, `\/`) != 0 {
		name = dir + "/" + name
	}
	dir, name = asInGitBash(dir)+"/", asInGitBash(name)
	if len(name) <= len(dir) || !strings.EqualFold(name[:len(dir)], dir) {
		return "", false
	}
	return name[len(dir):], true
}

// asInGitBash spells C:\a as /C/a, which is how an agent may have it from its shell.
func asInGitBash(name string) string {
	name = strings.TrimPrefix(name, `\\?\`)
	if len(name) > 1 && name[1] == ':' {
		name = "/" + name[:1] + name[2:]
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}
