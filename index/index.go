// Package index keeps index.json: valid JSON with one snapshot per line, the
// newest last, used by one process at a time.
//
// A row is appended in place and rows are read from the end, so the cost of
// everyday work does not grow with history. That relies on the exact layout
// written here; a caller that cannot vouch for the file uses [Index.Salvage]
// and [Index.Replace] first. An append is not flushed and a crash may tear it:
// the index must be something the caller can rebuild.
package index

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

// ErrTorn reports a file that does not have the layout this package writes.
var ErrTorn = errors.New("the index is torn")

// An Index is an index file, locked until Close.
type Index struct {
	disk     durable.Disk
	path     string
	release  func()
	readOnly error  // why the lock could not be made, if so
	unsaved  []byte // what Replace could not write; reads use it instead of the file
}

// Open waits for the lock at lockPath. The index file need not exist. Where the
// lock cannot be made because the folder is read-only, reads work without it.
func Open(disk durable.Disk, path, lockPath string, wait time.Duration) (*Index, error) {
	var release func()
	err := disk.Do(durable.Open, lockPath, func() (err error) {
		release, err = filelock.Acquire(lockPath, wait)
		return err
	})
	if errors.Is(err, filelock.ErrReadOnly) {
		return &Index{disk: disk, path: path, release: func() {}, readOnly: err}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Index{disk: disk, path: path, release: release}, nil
}

// Close releases the lock.
func (x *Index) Close() { x.release() }

// ReadOnly returns the reason why the lock is not held, or nil if it is.
func (x *Index) ReadOnly() error { return x.readOnly }

// Replace makes rows, which must be sorted, the whole index, and reports whether
// the file was any different. Even if it fails, later reads see the rows.
func (x *Index) Replace(rows []format.Row, next format.ID) (changed bool, err error) {
	if err := x.Preview(rows, next); err != nil {
		return false, err
	}
	if !x.fileHolds(x.unsaved) {
		if x.readOnly != nil {
			return true, x.readOnly
		}
		if err := x.disk.WriteFile(x.path, x.unsaved); err != nil {
			return true, fmt.Errorf("write index: %w", err)
		}
		changed = true
	}
	x.unsaved = nil
	return changed, nil
}

// fileHolds compares without holding the file in memory too.
func (x *Index) fileHolds(data []byte) bool {
	f, size, err := x.disk.Open(x.path)
	if err != nil {
		return false
	}
	defer f.Close()
	if size != int64(len(data)) {
		return false
	}
	sum := sha256.New()
	n, err := io.Copy(sum, f)
	return err == nil && n == int64(len(data)) && format.Hash(sum.Sum(nil)) == format.Sum(data)
}

// Preview is Replace for this Index alone: the file stays as it is.
func (x *Index) Preview(rows []format.Row, next format.ID) (err error) {
	x.unsaved, err = encode([]byte(head), rows, next)
	return err
}

// Append adds a row that sorts after all others and has the ID NextID gave.
func (x *Index) Append(row format.Row) error {
	if err := x.editable(); err != nil {
		return err
	}
	var end int64
	err := x.view(func(_ io.ReaderAt, t tail) error {
		end = t.offset
		return nil
	})
	if err != nil {
		return err
	}
	var comma []byte
	if end > int64(len(head)) {
		comma = []byte{','}
	}
	data, err := encode(comma, []format.Row{row}, row.ID+1)
	if err != nil {
		return err
	}
	return x.writeAt(data, end)
}

// editable returns the reason why the file may not be changed in place, or nil.
func (x *Index) editable() error {
	if x.readOnly != nil || x.unsaved != nil {
		return errors.Join(errors.New("the index cannot be written"), x.readOnly)
	}
	return nil
}

func (x *Index) writeAt(data []byte, offset int64) error {
	f, err := x.disk.Edit(x.path, 0)
	if err != nil {
		return err
	}
	err = x.disk.Do(durable.Write, x.path, func() error {
		_, err := f.WriteAt(data, offset)
		return err
	})
	return errors.Join(err, f.Close())
}

// NextID returns the ID for the next snapshot.
func (x *Index) NextID() (next format.ID, err error) {
	err = x.view(func(_ io.ReaderAt, t tail) error {
		next = t.next
		return nil
	})
	return next, err
}

// A tail is the text that follows the last row.
type tail struct {
	offset int64
	next   format.ID
}

// view calls use with the content of the index and the place where its rows end.
func (x *Index) view(use func(io.ReaderAt, tail) error) error {
	var content io.ReaderAt = bytes.NewReader(x.unsaved)
	size := int64(len(x.unsaved))
	if x.unsaved == nil {
		f, length, err := x.disk.Open(x.path)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrTorn, err)
		}
		defer f.Close()
		content, size = f, length
	}
	last := make([]byte, min(size, 64))
	start := size - int64(len(last))
	if _, err := content.ReadAt(last, start); err != nil {
		return fmt.Errorf("%w: %w", ErrTorn, err)
	}
	before, after, _ := bytes.Cut(last, []byte(tailStart))
	digits, closed := bytes.CutSuffix(after, []byte(tailEnd))
	next, err := strconv.ParseInt(string(digits), 10, 64)
	offset := start + int64(len(before))
	if !closed || err != nil || offset < int64(len(head)) {
		return ErrTorn
	}
	return use(content, tail{offset, format.ID(next)})
}

// Peek returns the index at path for reading without its lock, as it stands. A read
// fails with ErrTorn if it meets a write.
func Peek(path string) *Index {
	return &Index{path: path, release: func() {}, readOnly: errors.New("the index is not locked")}
}

// On makes an Index from Peek read through disk.
func (x *Index) On(disk durable.Disk) *Index {
	x.disk = disk
	return x
}
