package disk

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

// A File is one of bach's own. It need not exist.
type File struct {
	Disk *Disk
	Kind *Kind
	Path string
}

// Fail is [Disk.Fail] for a read of the file, except that a cache stops nothing.
func (f File) Fail(err error) error {
	if f.Kind.Cache {
		return err
	}
	return f.Disk.Fail(err)
}

// Reject makes the file count as absent, and returns the error that says so.
func (f File) Reject(why string) error { return f.Disk.reject(f.Path, why) }

// Open opens the file for reading in parts, and returns its size.
func (f File) Open() (*os.File, int64, error) {
	file, size, err := f.Disk.Open(f.Path)
	if err == nil && size > f.Kind.Limit {
		file.Close()
		return nil, 0, f.failure(durable.ErrTooLarge)
	}
	return file, size, f.failure(err)
}

// Read returns all of the file.
func (f File) Read() ([]byte, error) {
	data, err := f.Disk.ReadFile(f.Path, f.Kind.Limit)
	if err != nil {
		return nil, f.failure(err)
	}
	if err := f.Kind.checkItems(data); err != nil {
		return nil, f.Reject(err.Error())
	}
	return data, nil
}

// failure tells a file that is unfit from one that could not be read.
func (f File) failure(err error) error {
	switch {
	case errors.Is(err, durable.ErrTooLarge):
		return f.Reject(overLimit(f.Kind))
	case errors.Is(err, durable.ErrNotRegular):
		err = cmp.Or(f.Disk.checkFile(f.Path), err)
	}
	return f.Fail(err)
}

// Content is Read for a caller that treats an absent file as empty. Any other failure stops the Disk.
func (f File) Content() []byte {
	data, _ := f.Read()
	return data
}

var errLines = fmt.Errorf("it is over the limit of %d lines", format.MaxItems)

func (k *Kind) checkItems(data []byte) error {
	switch {
	case k.Shape == JSON:
		return format.CheckLists(data)
	case k.Shape == Lines && len(data) > format.MaxItems && bytes.Count(data, []byte{'\n'}) > format.MaxItems:
		return errLines
	}
	return nil
}

// Check returns an error if the file is there, but unfit or unreadable. It streams a file of lines.
func (f File) Check() error {
	file, _, err := f.Open()
	if err == nil {
		defer file.Close()
	}
	switch {
	case err == nil && f.Kind.Shape == JSON:
		_, err = f.Read()
	case err == nil && f.Kind.Shape == Lines:
		var lines lineCount
		if _, err = io.Copy(&lines, file); f.Fail(err) == nil && lines > format.MaxItems {
			err = f.Reject(errLines.Error())
		}
	}
	if durable.Absent(err) && !IsUnfit(err) {
		return nil
	}
	return err
}

type lineCount int

func (n *lineCount) Write(data []byte) (int, error) {
	*n += lineCount(bytes.Count(data, []byte{'\n'}))
	return len(data), nil
}

// Info describes whatever has the file's name, or returns nil.
func (f File) Info() fs.FileInfo {
	info, err := f.Disk.Durable().Lstat(f.Path)
	f.Fail(err)
	return info
}

// Exists reports whether anything has the file's name.
func (f File) Exists() bool { return f.Info() != nil }

// Size is 0 for a file that is absent.
func (f File) Size() int64 {
	if info := f.Info(); info != nil && info.Mode().IsRegular() && info.Size() <= f.Kind.Limit {
		return info.Size()
	}
	return 0
}

// checkLimits keeps bach from writing what it would refuse to read.
func (f File) checkLimits(data []byte) error {
	err := f.Kind.checkItems(data)
	if int64(len(data)) > f.Kind.Limit {
		err = errors.New(overLimit(f.Kind))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", f.Path, err)
	}
	return nil
}

// Stage does the first half of Write.
func (f File) Stage(b *durable.Batch, data []byte) (*durable.Staged, error) {
	if err := f.checkLimits(data); err != nil {
		return nil, err
	}
	return b.Stage(f.Path, data)
}

// Write replaces the file, durably.
func (f File) Write(data []byte) error { return f.write(f.Disk.Durable(), data) }

// WriteUnflushed replaces the file without waiting for the disk.
func (f File) WriteUnflushed(data []byte) error { return f.write(f.Disk.Unflushed(), data) }

func (f File) write(disk durable.Disk, data []byte) error {
	staged, err := f.Stage(disk.Batch(), data)
	if err != nil {
		return err
	}
	return staged.Commit()
}

// Append adds to the file without waiting for the disk, and makes it if need be.
func (f File) Append(data []byte) error { return f.edit(os.O_APPEND, data) }

// Overwrite writes a cache in place, where a crash may tear it. On ext4 a rename over a file
// waits for the disk, and so does emptying one first.
func (f File) Overwrite(data []byte) error { return f.edit(0, data) }

func (f File) edit(flag int, data []byte) error {
	var file *os.File
	err := f.retryWithDir(func() (err error) {
		file, err = f.Disk.Edit(f.Path, flag|os.O_CREATE)
		return err
	})
	if err != nil {
		return err
	}
	err = f.Disk.Do(durable.Write, f.Path, func() error {
		if _, err := file.Write(data); err != nil || flag == os.O_APPEND {
			return err
		}
		return file.Truncate(int64(len(data)))
	})
	return errors.Join(err, file.Close())
}

// retryWithDir calls open and, if the file's directory is missing, makes that and calls open again.
func (f File) retryWithDir(open func() error) error {
	err := open()
	if errors.Is(err, fs.ErrNotExist) {
		if err = f.Disk.Unflushed().Batch().MkdirAll(filepath.Dir(f.Path)); err == nil {
			err = open()
		}
	}
	return err
}

// Remove unlinks the file, if it is there.
func (f File) Remove() error { return f.Disk.Remove(f.Path) }

// RemoveAll removes a directory with all that it holds.
func (f File) RemoveAll() error {
	err := f.Disk.Do(durable.Remove, f.Path, func() error { return os.RemoveAll(f.Path) })
	if durable.Absent(err) {
		return nil
	}
	return err
}

// Lock acquires the file as a lock.
func (f File) Lock(wait time.Duration) (release func(), err error) {
	err = f.retryWithDir(func() error {
		return f.Disk.Do(durable.Open, f.Path, func() (err error) {
			release, err = filelock.Acquire(f.Path, wait)
			return err
		})
	})
	return release, err
}

// SetAside renames an unfit file within its directory, unread, and returns its new path. A file that is
// merely damaged can be read, and goes among the [Damaged].
func (d *Disk) SetAside(u *Unfit) (aside string, err error) {
	err = d.Do(durable.Mkdir, filepath.Dir(u.Path), func() error { // as a step, it is a change to that directory
		aside, err = d.setAside(u.Path)
		return err
	})
	return aside, err
}

// Link makes a hard link, or a copy where that is not possible.
func (d *Disk) Link(from, to string) error {
	source, target := d.At(from), d.At(to)
	err := d.Do(durable.Read, from, func() error {
		return target.retryWithDir(func() error {
			return d.Do(durable.Create, to, func() error { return os.Link(from, to) })
		})
	})
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	data, err := source.Read()
	if err != nil {
		return err
	}
	return d.Unflushed().WriteFile(to, data)
}
