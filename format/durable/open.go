package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ErrNotRegular reports a link, a pipe, a device or a directory where a file belongs.
var ErrNotRegular = errors.New("it is not a regular file")

// Open opens a regular file for reading, and returns its size. It follows no link in the
// last part of path, and waits for no pipe.
func (d Disk) Open(path string) (*os.File, int64, error) { return d.open(Read, path, os.O_RDONLY) }

// ErrTooLarge reports a file that is longer than its reader allows.
var ErrTooLarge = errors.New("it is too large")

// ReadFile returns a regular file of at most limit bytes. It looks at the size first.
func (d Disk) ReadFile(path string, limit int64) ([]byte, error) {
	f, size, err := d.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > limit {
		return nil, ErrTooLarge
	}
	data := make([]byte, size)
	n, err := io.ReadFull(f, data)
	if err == io.EOF || err == io.ErrUnexpectedEOF { // one that is written in place may have shrunk
		err = nil
	}
	return data[:n], err
}

// Edit is Open for writing in place. flag may add os.O_APPEND or os.O_CREATE.
func (d Disk) Edit(path string, flag int) (*os.File, error) {
	f, size, err := d.open(Open, path, os.O_WRONLY|flag)
	if err == nil && size == 0 && flag&os.O_CREATE != 0 {
		Inherit(path)
	}
	return f, err
}

func (d Disk) open(step Step, path string, flag int) (f *os.File, size int64, err error) {
	err = d.Do(step, path, func() error {
		if f, err = os.OpenFile(path, flag|noFollow, 0o600); err != nil {
			// Each system has its own errors for a link, a socket and a pipe without a reader.
			if info, absent := os.Lstat(path); absent == nil && !info.Mode().IsRegular() {
				return &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
			}
			return err
		}
		info, err := f.Stat()
		if err == nil && !info.Mode().IsRegular() {
			err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
		}
		if err != nil {
			f.Close()
			return err
		}
		size = info.Size()
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return f, size, nil
}

// Lstat describes the file at path, or the link if it is one.
func (d Disk) Lstat(path string) (info fs.FileInfo, err error) {
	err = d.Do(Stat, path, func() error {
		info, err = os.Lstat(path)
		return err
	})
	return info, err
}

// Names lists a directory, in no order. One that does not exist is empty.
func (d Disk) Names(dir string) (names []string, err error) {
	err = d.Do(List, dir, func() error {
		f, err := os.OpenFile(dir, os.O_RDONLY|onlyDir, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		names, err = f.Readdirnames(0)
		return err
	})
	if Absent(err) {
		return nil, nil
	}
	return names, err
}

// Absent reports whether err says that there is no such file. Any other error says nothing
// about what the file holds.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
