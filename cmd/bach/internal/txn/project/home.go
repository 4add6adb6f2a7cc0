package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Name is what the directory is called.
const Name = ".bach"

// A Home is a .bach directory, as one line of work sees it.
type Home struct {
	Path   string
	Line   format.Line
	Exists bool // whether Path is there yet
	Disk   *disk.Disk
	Rules  redact.Rules // applied to all that is read and written

	keepFromGit func() error // called before anything is written
	parsed      *parsedState
}

// Dir returns the directory.
func (h *Home) Dir() disk.Dir { return h.Disk.Dir(disk.Home, h.Path) }

// IsHome tells our .bach from the unrelated one of the Python BACH.
func IsHome(dir string) bool {
	return Exists(filepath.Join(dir, "snapshots")) || Exists(filepath.Join(dir, disk.State.Place))
}

// Exists reports whether anything has that path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Create readies the directory for writing, and makes it if it is not there.
func (h *Home) Create() error {
	if err := h.keepFromGit(); err != nil {
		return err
	}
	if h.Exists {
		return nil
	}
	return h.Complete()
}

// Complete adds what the directory lacks. It keeps a .gitignore that is there:
// a clone may have brought it.
func (h *Home) Complete() error {
	var err error
	if ignore := h.Dir().File(disk.GitIgnore); len(ignore.Content()) == 0 {
		err = ignore.Write([]byte(ignoreAll))
	}
	if err == nil {
		err = h.Dir().MakeSnapshots()
	}
	if err != nil {
		return fmt.Errorf("create %s: %w", h.Path, err)
	}
	h.Exists = true
	return nil
}

// MakeHome makes a .bach that no project has found.
func MakeHome(d *disk.Disk, path string) error { return (&Home{Path: path, Disk: d}).Complete() }

// Masked returns a file's content with the redactions applied.
func (h *Home) Masked(data []byte) []byte {
	data, _ = h.Rules.Local(data)
	return data
}

// distrustLinks keeps a link in the place of .bach or its snapshot folder from being followed,
// unless it is the user's own.
func (h *Home) distrustLinks(gitLimit time.Duration) {
	for _, dir := range []disk.Dir{h.Dir(), h.Dir().Snapshots()} {
		if ForeignLink(dir.Path, gitLimit) {
			dir.Distrust()
			h.Exists = h.Exists && dir.Area != disk.Home && h.Dir().File(disk.State).Exists()
			return
		}
	}
}

// ForeignLink reports whether path is a link that somebody else may have made. In a repository
// that is one which git tracks. Elsewhere it is one that leads to files which are not bach's.
func ForeignLink(path string, gitLimit time.Duration) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // Lstat has just resolved it
	if root := worktree.Enclosing(dir); root != "" {
		tree, name := worktree.Tree{Root: dir, GitRoot: root}, filepath.Base(path)
		tracked, err := tree.Git(git.Run{Limit: gitLimit}, "ls-files", "--", ":(icase)"+name)
		return tracked != "" || err != nil
	}
	entries, _ := os.ReadDir(path) // what cannot be listed cannot be harmed by name
	return len(entries) > 0 && !IsHome(path) &&
		!Exists(filepath.Join(path, disk.Index.Place)) && !Exists(filepath.Join(path, "objects"))
}

func (p *Project) stateLock() disk.File { return p.Home.Dir().File(disk.Lock, "state") }

// Lock makes and upgrades the live files if need be, and locks them. Take it before the index's lock.
func (p *Project) Lock() (release func(), err error) {
	if err := p.Home.Create(); err != nil {
		return nil, err
	}
	p.setSparesAside()
	if release, err = p.stateLock().Lock(p.Options.LockTimeout()); err != nil {
		return nil, err
	}
	if err := upgrade.Run(p.Logs(), p.Home.Line, p.Options.Now); err != nil {
		release()
		return nil, fmt.Errorf("upgrade %s: %w", p.Home.Path, err)
	}
	return release, nil
}
