// Package durable changes files so that a crash at any moment leaves the old
// content or the new, and so that a change that reported success survives a
// power cut.
package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// TempPrefix starts the name of every temporary file. A crash may leave one
// behind; it is never read.
const TempPrefix = ".tmp-"

// A Step is one system call.
type Step string

// The steps that [Disk.Fault] sees.
const (
	Mkdir   Step = "mkdir"
	Create  Step = "create"
	Write   Step = "write"
	Sync    Step = "sync"
	Rename  Step = "rename"
	Remove  Step = "remove"
	SyncDir Step = "syncdir"
	Open    Step = "open" // of a file that is to be written in place, or locked
	Read    Step = "read"
	List    Step = "list"
	Stat    Step = "stat"
)

// Looks reports whether the step only looks at the disk.
func (s Step) Looks() bool { return s == Read || s == List || s == Stat }

// A Disk reads and changes files. The zero Disk is ready to use. Files and directories
// are private to the user from their creation, so no step needs chmod.
type Disk struct {
	// Fault, if set, is asked before each step, and an error from it stands
	// for the step's own. It may be called from several goroutines.
	Fault func(step Step, path string) error
}

// Unflushed returns a Disk whose changes are atomic, but may not survive a power cut.
func (d Disk) Unflushed() Disk {
	return Disk{Fault: func(step Step, path string) error {
		if step == Sync || step == SyncDir {
			return errors.ErrUnsupported
		}
		return d.Do(step, path, func() error { return nil })
	}}
}

// Do runs one step on path.
func (d Disk) Do(step Step, path string, call func() error) error {
	if d.Fault != nil {
		if err := d.Fault(step, path); err != nil {
			return &fs.PathError{Op: string(step), Path: path, Err: err}
		}
	}
	return call()
}

// WriteFile replaces the file at path, making its directory if need be.
func (d Disk) WriteFile(path string, data []byte) error {
	b := d.Batch()
	if err := b.WriteFile(path, data); err != nil {
		return err
	}
	return b.Commit()
}

// Append adds data to the end of a file that exists. A crash may leave a part
// of data there, so readers must tolerate a torn end.
func (d Disk) Append(path string, data []byte) error {
	f, err := d.Edit(path, os.O_APPEND)
	if err != nil {
		return err
	}
	return d.fill(f, path, data)
}

// Flush makes durable what has been written to these files and directories.
func (d Disk) Flush(paths ...string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // it has been moved, by whoever flushes it now
			continue
		case err != nil:
		case info.IsDir():
			err = d.syncDir(path)
		default:
			err = d.Append(path, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove unlinks path, if it is there. After a power cut it may be back.
func (d Disk) Remove(path string) error {
	err := d.insist(Remove, path, func() error { return os.Remove(path) })
	if Absent(err) {
		return nil
	}
	return err
}

// writeTemp puts data, flushed, in a new file beside path and returns its name.
func (d Disk) writeTemp(path string, data []byte) (string, error) {
	temp := filepath.Join(filepath.Dir(path), TempPrefix+strconv.FormatUint(rand.Uint64(), 36))
	var f *os.File
	err := d.Do(Create, path, func() (err error) {
		f, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return "", err
	}
	Inherit(temp)
	if err := d.fill(f, path, data); err != nil {
		os.Remove(temp)
		return "", err
	}
	return temp, nil
}

// fill writes data to f, flushes it and closes it. Close is checked because
// network file systems report a full disk there.
func (d Disk) fill(f *os.File, path string, data []byte) error {
	err := d.Do(Write, path, func() error {
		_, err := f.Write(data)
		return err
	})
	if err == nil {
		err = d.flush(Sync, f, path)
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

// Rename gives a file another name, in place of any that has it. It does not wait for the disk.
func (d Disk) Rename(from, to string) error {
	return d.insist(Rename, to, func() error { return replace(from, to) })
}

// insist retries a step for half a second: on Windows a virus scanner, an indexer or
// another reader that has a file open makes its renaming or removal fail for a moment.
func (d Disk) insist(step Step, path string, call func() error) error {
	const sharingViolation = syscall.Errno(32)
	for pause := time.Millisecond; ; pause *= 2 {
		err := d.Do(step, path, call)
		busy := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) ||
			runtime.GOOS == "windows" && errors.Is(err, sharingViolation)
		if !busy || pause > 300*time.Millisecond {
			return err
		}
		time.Sleep(pause)
	}
}

// syncDir makes the names in dir durable. Windows has no such call.
func (d Disk) syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := d.flush(SyncDir, f, dir); err != nil {
		return fmt.Errorf("flush directory: %w", err)
	}
	return nil
}

// flush does not count it as a failure that a file system has no such call, as
// SMB and some FUSE mounts have not.
func (d Disk) flush(step Step, f *os.File, path string) error {
	err := d.Do(step, path, f.Sync)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
