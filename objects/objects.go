// Package objects keeps byte strings in zstd files named by their SHA-256.
//
// A file never changes once it has its name, and every read verifies it, so any
// number of processes and copying tools may use a directory without a lock.
// Files whose names are not ours are ignored.
package objects

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"bach/format"
	"bach/format/durable"
)

var (
	// ErrMissing reports that there is no file for a hash.
	ErrMissing = errors.New("missing")
	// ErrDamaged reports a file whose content is not what its name says.
	ErrDamaged = errors.New("damaged")
)

// A Shelf is a directory of objects or of blobs. It need not exist.
type Shelf struct {
	path, suffix string
	limit        int // of a file's content
	disk         Reader
}

// A Reader is what a Shelf reads through. A [durable.Disk] is one.
type Reader interface {
	ReadFile(path string, limit int64) ([]byte, error)
	Lstat(path string) (fs.FileInfo, error)
	Names(dir string) ([]string, error)
}

var plain Reader = &durable.Disk{}

// On returns the shelf with another Reader.
func (d Shelf) On(disk Reader) Shelf {
	d.disk = disk
	return d
}

// Blobs returns the shelf of blobs at path.
func Blobs(path string) Shelf { return Shelf{path, ".zst", format.MaxBlob, plain} }

// Path returns the directory.
func (d Shelf) Path() string { return d.path }

// Shard returns the subdirectory for the hashes that start with the byte first.
func (d Shelf) Shard(first byte) string {
	const digits = "0123456789abcdef"
	return d.path + string([]byte{filepath.Separator, digits[first>>4], digits[first&15]})
}

// File returns the path of the object h.
func (d Shelf) File(h format.Hash) string {
	return d.Shard(h[0]) + string(filepath.Separator) + h.String() + d.suffix
}

// Has reports whether there is a file for h, whole or not.
func (d Shelf) Has(h format.Hash) bool {
	_, err := d.disk.Lstat(d.File(h))
	return err == nil
}

// Put adds o, replacing any damaged file of its name.
func (d Shelf) Put(b *durable.Batch, o Object) error {
	return b.WriteFile(d.File(o.hash), o.packed)
}

// Stage is the first half of Put.
func (d Shelf) Stage(b *durable.Batch, o Object) (*durable.Staged, error) {
	return b.Stage(d.File(o.hash), o.packed)
}

// Get returns the verified object h, ready to be put elsewhere, and its content.
func (d Shelf) Get(h format.Hash) (Object, []byte, error) {
	packed, err := d.readFile(d.File(h))
	if durable.Absent(err) {
		return Object{}, nil, ErrMissing
	}
	if err != nil {
		return Object{}, nil, err
	}
	o := Object{h, packed}
	data, err := o.unpack(d.limit)
	if err != nil {
		return Object{}, nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return o, data, nil
}

// readFile takes what cannot be an object's file for damage.
func (d Shelf) readFile(path string) ([]byte, error) {
	packed, err := d.disk.ReadFile(path, int64(d.limit+d.limit>>7)) // zstd adds less than this to any input
	switch {
	case errors.Is(err, durable.ErrNotRegular):
		err = fmt.Errorf("%w: %w", ErrDamaged, durable.ErrNotRegular)
	case errors.Is(err, durable.ErrTooLarge):
		err = fmt.Errorf("%w: %w", ErrDamaged, tooLarge(d.limit))
	}
	return packed, err
}

// List returns the hashes of all objects, in no order.
func (d Shelf) List() ([]format.Hash, error) {
	names, err := d.disk.Names(d.Path())
	if err != nil {
		return nil, err
	}
	var exists [256]bool
	for _, name := range names {
		if first, err := hex.DecodeString(name); err == nil && len(first) == 1 {
			exists[first[0]] = true
		}
	}
	var all []format.Hash
	for first := range exists {
		if !exists[first] {
			continue
		}
		hashes, err := d.ListShard(byte(first))
		if err != nil {
			return nil, err
		}
		all = append(all, hashes...)
	}
	return all, nil
}

// ListShard returns the hashes that start with the byte first, in no order.
func (d Shelf) ListShard(first byte) ([]format.Hash, error) {
	names, err := d.disk.Names(d.Shard(first))
	return slices.DeleteFunc(hashesIn(names, d.suffix), func(h format.Hash) bool { return h[0] != first }), err
}

// ListNames returns the hashes for which dir has a file named by the hash and
// the suffix. A directory that does not exist is empty.
func ListNames(dir, suffix string) ([]format.Hash, error) {
	names, err := plain.Names(dir)
	return hashesIn(names, suffix), err
}

func hashesIn(names []string, suffix string) []format.Hash {
	hashes := make([]format.Hash, 0, len(names))
	for _, name := range names {
		digits, ours := strings.CutSuffix(name, suffix)
		if h, ok := format.ParseHash(digits); ours && ok {
			hashes = append(hashes, h)
		}
	}
	return hashes
}
