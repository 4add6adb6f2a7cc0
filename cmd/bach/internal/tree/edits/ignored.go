package edits

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
)

// Ignored returns those of the paths that git ignores and does not track.
func (w *Workspace) Ignored(paths []string) (map[string]bool, error) {
	refused := func(name string) bool { return w.obstacle(path.Dir(name)) != "" } // by git
	return w.checkIgnore(slices.DeleteFunc(slices.Clone(paths), refused), "check-ignore")
}

// IgnoreFilesOf returns the .gitignore files that could bear on the paths.
func IgnoreFilesOf(paths []string) []string {
	files := map[string]bool{}
	for _, dir := range paths {
		for dir != "." {
			dir = path.Dir(dir)
			files[path.Join(dir, ".gitignore")] = true
		}
	}
	return slices.Sorted(maps.Keys(files))
}

// IgnoredBy returns those of the paths that git would ignore if these were the only .gitignore files.
func (w *Workspace) IgnoredBy(ignoreFiles map[string]*File, paths []string) (map[string]bool, error) {
	scratch, err := w.scratch()
	if err != nil {
		return nil, err
	}
	top, err := os.MkdirTemp(scratch, "ignored")
	if err != nil {
		return nil, err
	}
	for name, f := range ignoreFiles {
		if f == nil || f.isLink() { // git follows no link to one
			continue
		}
		name = filepath.Join(top, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(name, f.Data, 0o600); err != nil {
			return nil, err
		}
	}
	gitDir := "--git-dir=" + worktree.GitDir(w.Root)
	return w.checkIgnore(paths, "-C", top, gitDir, "--work-tree=.", "check-ignore", "--no-index")
}

func (w *Workspace) checkIgnore(paths []string, args ...string) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	var asked []string
	for _, name := range paths {
		asked = append(asked, "./"+name) // so that a colon starts no pattern
	}
	run := git.Run{Limit: w.Limit, Stdin: nulJoined(asked), Config: w.quiet()}
	out, err := w.Git(run, append(args, "-z", "--stdin")...)
	for _, name := range nulSplit(out) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	if git.ExitCode(err) == 1 { // none is
		err = nil
	}
	return ignored, err
}
