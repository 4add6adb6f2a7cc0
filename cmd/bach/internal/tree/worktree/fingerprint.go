package worktree

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

// maxHashed is the size above which a file is known by size and time only.
const maxHashed = 16 << 20

// stat refreshes the sizes and times of files, as far as it gets by the deadline.
func (t Tree) stat(files []format.File) { t.refresh(files, false) }

// Fingerprint refreshes the sizes, times and hashes of files.
func (t Tree) Fingerprint(files []format.File) { t.refresh(files, true) }

func (t Tree) refresh(files []format.File, hash bool) {
	if len(files) == 0 {
		return
	}
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return
	}
	defer root.Close()
	for i := range files {
		late := t.Late()
		if late && !hash {
			return
		}
		f := &files[i]
		f.Size, f.ModifiedAt, f.SHA256 = 0, 0, format.Hash{}
		path := filepath.FromSlash(f.Path)
		info, err := root.Stat(path)
		f.Missing = !filepath.IsLocal(path) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		f.Size, f.ModifiedAt = info.Size(), format.At(info.ModTime())
		if hash && !late && f.Size <= maxHashed {
			f.SHA256 = hashOf(root, path)
		}
	}
}

// hashOf returns the zero Hash for a file that cannot be read.
func hashOf(root *os.Root, path string) format.Hash {
	file, err := root.Open(path)
	if err != nil {
		return format.Hash{}
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.CopyN(sum, file, maxHashed+1); err != io.EOF {
		return format.Hash{}
	}
	return format.Hash(sum.Sum(nil))
}

// Drift compares the tree with recorded files and what git had checked out.
func (t Tree) Drift(files []format.File, git *format.Git, limit time.Duration) repo.Drift {
	var d repo.Drift
	now := slices.Clone(files)
	t.Fingerprint(now)
	for i, f := range now {
		switch {
		case f.Matches(files[i]):
		case f.Missing:
			d.Missing = append(d.Missing, f.Path)
		default:
			d.Changed = append(d.Changed, f.Path)
		}
	}
	slices.Sort(d.Changed)
	slices.Sort(d.Missing)
	if git != nil {
		if head := t.Head(limit); head != nil && *head != *git {
			d.Branch = &repo.Move{From: *git, To: *head}
		}
	}
	return d
}

// Present returns which of the paths exist.
func (t Tree) Present(paths []string) map[string]bool {
	files := make([]format.File, len(paths))
	for i, path := range paths {
		files[i].Path = path
	}
	t.stat(files)
	present := make(map[string]bool, len(files))
	for _, f := range files {
		present[f.Path] = !f.Missing
	}
	return present
}

// Written returns when each file was last written or, if it is missing, when its folder last changed.
func (t Tree) Written(paths []string) map[string]format.Time {
	written := make(map[string]format.Time, len(paths))
	for _, file := range paths {
		for at := file; filepath.IsLocal(at) && written[file] == 0; at = filepath.Dir(at) {
			if info, err := os.Lstat(filepath.Join(t.Root, at)); err == nil {
				written[file] = format.At(info.ModTime())
			} else if at == "." {
				break
			}
		}
	}
	return written
}
