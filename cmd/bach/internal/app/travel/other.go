package travel

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
)

// otherSide returns the folder that path means, and its .bach if it has one.
func otherSide(p *project.Project, typed string) (other store.Folder, bach string, err error) {
	path := p.Abs(typed)
	info, err := os.Stat(path)
	before, _, colon := strings.Cut(typed, ":")
	if err != nil && colon && len(before) > 1 && !strings.ContainsAny(before, `/\`) {
		return other, "", fmt.Errorf("%s looks like another machine; say --remote for a git repository, "+
			"mount the folder, or carry it with rsync (or say ./%s)", typed, typed)
	}
	if worktree.Enclosing(filepath.Dir(path)) != "" && project.ForeignLink(path, p.Options.GitLimit) {
		return other, "", foreignLink(path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && homeAround(path) == "" {
		path = resolved
	}
	bach = homeAround(path)
	switch {
	case bach != "":
		other = store.At(p.Disk(), bach)
	case err == nil && !info.IsDir():
		return other, "", fmt.Errorf("%s is a file; sync needs a project or a folder", typed)
	case project.IsHome(filepath.Join(path, project.Name)),
		worktree.Enclosing(path) == path && !store.Bare(p.Disk(), path).IsUsed():
		bach = filepath.Join(path, project.Name)
		other = store.At(p.Disk(), bach)
	case project.Exists(filepath.Join(path, "snapshots", "objects")) && !project.Exists(filepath.Join(path, "objects")):
		other = store.At(p.Disk(), path) // a copy of a .bach under another name
	default:
		other = store.Bare(p.Disk(), path)
	}
	for _, inside := range []string{filepath.Dir(other.Path()), other.Path()} {
		if info, err := os.Lstat(inside); err == nil && len(inside) > len(path) && info.Mode()&fs.ModeSymlink != 0 &&
			(worktree.Enclosing(path) == "" || project.ForeignLink(inside, p.Options.GitLimit)) {
			return other, "", foreignLink(inside)
		}
	}
	if path == p.Root || bach == p.Home.Path || sameDir(other.Path(), p.Folder().Path()) {
		return other, "", fmt.Errorf("%s is this project; name another project or a folder", typed)
	}
	return other, bach, nil
}

// homeAround returns the .bach that path leads into, or "".
func homeAround(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == project.Name {
			return path
		}
	}
	return ""
}

func sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func foreignLink(path string) error {
	return fmt.Errorf("%s is a link that somebody else may have made; "+
		"if it is yours, name the folder that it leads to", path)
}
