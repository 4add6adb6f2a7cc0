package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A Batch is a set of changes that share the flushes of their directories.
// Each change is atomic at once and durable after Commit. Its methods may be
// called concurrently, which lets the file system flush many files together.
type Batch struct {
	disk Disk
	mu   sync.Mutex
	dirs map[string]bool
}

// Batch starts a set of changes.
func (d Disk) Batch() *Batch { return &Batch{disk: d, dirs: map[string]bool{}} }

// WriteFile replaces the file at path, making its directory if need be.
func (b *Batch) WriteFile(path string, data []byte) error {
	staged, err := b.Stage(path, data)
	if err != nil {
		return err
	}
	return staged.Place()
}

// A Staged file is flushed, but not yet under its name. Files whose names must
// appear in order can so be flushed together.
type Staged struct {
	batch      *Batch
	temp, path string
}

// Stage does the first half of WriteFile. Place, Commit or Discard must follow.
func (b *Batch) Stage(path string, data []byte) (*Staged, error) {
	temp, err := b.disk.writeTemp(path, data)
	if errors.Is(err, fs.ErrNotExist) {
		if err = b.MkdirAll(filepath.Dir(path)); err == nil {
			temp, err = b.disk.writeTemp(path, data)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Staged{b, temp, path}, nil
}

// Place gives the file its name.
func (s *Staged) Place() error {
	if err := s.batch.disk.Rename(s.temp, s.path); err != nil {
		s.Discard()
		return err
	}
	s.batch.changed(s.path)
	return nil
}

// Commit places the file and commits its batch.
func (s *Staged) Commit() error {
	if err := s.Place(); err != nil {
		return err
	}
	return s.batch.Commit()
}

// Discard removes the file. It does nothing to a nil Staged.
func (s *Staged) Discard() {
	if s != nil {
		os.Remove(s.temp)
	}
}

// Move renames a file, making its new directory if need be.
func (b *Batch) Move(from, to string) error {
	rename := func() error { return b.disk.Rename(from, to) }
	err := b.disk.Do(Remove, from, rename)
	if errors.Is(err, fs.ErrNotExist) {
		if err = b.MkdirAll(filepath.Dir(to)); err == nil {
			err = b.disk.Do(Remove, from, rename)
		}
	}
	if err != nil {
		return err
	}
	b.changed(from)
	b.changed(to)
	return nil
}

// MkdirAll makes dir and any parents that it lacks.
func (b *Batch) MkdirAll(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return err
	}
	if err := b.MkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	err := b.disk.Do(Mkdir, dir, func() error { return os.Mkdir(dir, 0o700) })
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	Inherit(dir)
	b.changed(dir)
	return nil
}

func (b *Batch) changed(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dirs[filepath.Dir(path)] = true
}

// Commit makes the changes so far durable.
func (b *Batch) Commit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for dir := range b.dirs {
		if err := b.disk.syncDir(dir); err != nil {
			return err
		}
		delete(b.dirs, dir)
	}
	return nil
}
