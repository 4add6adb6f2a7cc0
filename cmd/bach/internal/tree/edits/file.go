// Package edits reads, merges and writes a work tree's files, for the journal and for
// carrying edits between machines.
//
// It never touches the stash. It changes the index and refs only to arrive at carried commits, by a fast-forward,
// a new branch or a switch. No file that it is given is written outside the tree, in .git or .bach, or through a link.
package edits

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/worktree"
)

// A File is a file's bytes and mode. A nil *File is one that is absent.
type File struct {
	Mode fs.FileMode // its permissions, and whether it is a link
	Data []byte
}

func (f *File) isLink() bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// executable is false on Windows, which has no such bit.
func (f *File) executable() bool { return f != nil && !f.isLink() && f.Mode&0o100 != 0 }

// IsBinary asks what git does.
func (f *File) IsBinary() bool { return f != nil && isBinary(f.Data) }

// Bytes returns the content, which is empty for a file that is absent.
func (f *File) Bytes() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

// Same reports whether git would take two files for equal.
func Same(a, b *File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.isLink() == b.isLink() && a.executable() == b.executable() && bytes.Equal(a.Data, b.Data)
}

// A Workspace is a whole git work tree. Its paths are from its root, with slashes.
type Workspace struct {
	worktree.Tree
	Limit time.Duration // for each call of git
	// Entered are the submodules whose files count as the work tree's. Any other repository is an obstacle.
	Entered []string
	// Theirs labels the other side in conflict markers.
	Theirs string

	files      *os.Root
	foldsCase  bool
	twins      map[string][]string // by their folded name
	known      contents            // as they have been read from the disk
	merges     map[mergeKey][]byte // the clean ones that have been made in advance
	obstacles  sync.Map            // of directories, while nothing is being written
	scratchDir string
}

// Open returns the work tree that t lies in.
func Open(t worktree.Tree, limit time.Duration) (*Workspace, error) {
	if t.GitRoot == "" {
		return nil, fmt.Errorf("%s is not in a git repository", t.Root)
	}
	w := &Workspace{Tree: t.Remembering(), Limit: limit, Theirs: "snapshot"}
	w.Root, w.OwnFiles = t.GitRoot, nil
	for _, file := range t.OwnFiles {
		w.OwnFiles = append(w.OwnFiles, FromTop(t, file))
	}
	var err error
	if w.files, err = os.OpenRoot(w.Root); err != nil {
		return nil, err
	}
	_, err = w.files.Lstat(".GIT")
	w.foldsCase = err == nil
	return w, nil
}

// FromTop turns a path in a project into one in its work tree.
func FromTop(t worktree.Tree, name string) string {
	below, _ := filepath.Rel(t.GitRoot, t.Root) // it lies in it
	return path.Join(filepath.ToSlash(below), name)
}

// Close removes the temporary files.
func (w *Workspace) Close() {
	w.files.Close()
	disk.DropScratch(w.scratchDir)
}

// Stat returns nil for a file that is absent. So are a directory, what lies behind a link
// or in another repository, and a name whose twin has the file.
func (w *Workspace) Stat(name string) (fs.FileInfo, error) {
	if w.obstacle(path.Dir(name)) != "" {
		return nil, nil
	}
	info, err := os.Lstat(w.Path(name))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil, info.IsDir(), w.foldsCase && w.isShadowed(name):
		return nil, nil
	}
	return info, nil
}

// Path returns the absolute path of a file.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Root, filepath.FromSlash(name)) }

// Read returns a file as it is on disk, unless it has more than most bytes.
func (w *Workspace) Read(name string, most int64) (*File, error) {
	info, err := w.Stat(name)
	switch {
	case info == nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := w.files.Readlink(name)
		return &File{fs.ModeSymlink, []byte(filepath.ToSlash(target))}, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > most:
		return nil, fmt.Errorf("%s is over %d MiB", name, most>>20)
	}
	data, err := w.files.ReadFile(name)
	return &File{info.Mode().Perm(), data}, err
}

// ExistsInOtherRepository reports whether a file is on disk, in a repository that is not entered.
func (w *Workspace) ExistsInOtherRepository(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil && w.inOtherRepository(name)
}

// obstacle returns the file, link or nested repository that stands where dir should be, or "".
func (w *Workspace) obstacle(dir string) string {
	if dir == "." {
		return ""
	}
	if known, ok := w.obstacles.Load(dir); ok {
		return known.(string)
	}
	in := w.obstacle(path.Dir(dir))
	if info, err := os.Lstat(w.Path(dir)); in == "" && err == nil {
		if _, err := os.Lstat(w.Path(dir + "/.git")); !info.IsDir() || err == nil && !slices.Contains(w.Entered, dir) {
			in = dir
		}
	}
	w.obstacles.Store(dir, in)
	return in
}

// inOtherRepository reports whether a file lies in a nested repository. [Workspace.Stat] then finds none, but
// nobody has deleted it.
func (w *Workspace) inOtherRepository(name string) bool {
	in := w.obstacle(path.Dir(name))
	if in == "" {
		return false
	}
	info, err := os.Lstat(w.Path(in))
	return err == nil && info.IsDir()
}

// runReason is why a file that a host would run does not travel.
const runReason = "it is an agent's settings file, or one that an agent runs"

func (w *Workspace) hostRuns(name string, handed bool) bool {
	return w.Runs != nil && w.Runs(name, handed)
}

// Allowed reports whether a snapshot may name this path: one inside the tree that no
// file system takes for a part of .git or .bach.
func Allowed(name string) bool {
	if !fs.ValidPath(name) || name == "." || !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return false
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	for part := range strings.FieldsFuncSeq(visible, func(r rune) bool { return r == '/' || r == '\\' || r == ':' }) {
		part = strings.TrimRight(part, ". ")
		if part == ".git" || part == ".bach" || part == "git~1" || part == "bach~1" {
			return false
		}
	}
	return true
}

// Writable is [Allowed] for a file of this work tree's own, whose name need not be UTF-8.
func Writable(name string) bool { return Allowed(strings.ToValidUTF8(name, "_")) }
