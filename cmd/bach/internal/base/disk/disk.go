// Package disk does all reading and writing of bach's own files. Its table, [Kinds], says where
// each is, how large it may be and how a redaction is applied to it.
//
// These files may come from anybody, by a clone or a sync folder. So a [Disk] keeps three laws:
//
//   - No link below one of its directories is followed. An [Unfit] file, such as a link, a pipe or one
//     over its limit, reads as absent, and is set aside when bach needs its name.
//   - Only "does not exist" means empty. Once a read or a listing has failed in another way, the Disk
//     is stopped: it refuses every change, so that nothing is rewritten or deleted based on a partial view.
//   - A dry run's Disk refuses every change.
//
// Which failures stop which changes:
//
//	a read of a [File], a listing, a [Dir.Shelf]   stops its Disk
//	a read of a cache, or of a shelf put On a Disk  stops nothing; the reader gets the error
//	a failure of a Disk                            stops its [Disk.Optional] children too
//	a failure of an Optional child                 stops only that child
//	a failure of a [Disk.Independent] one          stops only that, and no other stops it
//
// Some writes bypass the Disk: the key, which must never replace another; scratch directories; and the
// repositories of git's, with what git writes when bach runs it.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"bach/format/durable"
	"bach/format/filelock"
	"bach/objects"
)

// Options are what a Disk takes from its caller.
type Options struct {
	DryRun bool
	Warn   func(text string) // called once for each unfit file
	Base   durable.Disk      // lets a test fail any step, or flush none
}

// A Disk serves one command. Its methods may be called concurrently.
type Disk struct {
	durable.Disk
	*shared
	parent  *Disk
	failure atomic.Pointer[error]
}

// shared is the state that a Disk shares with those derived from it.
type shared struct {
	opts        Options
	mu          sync.RWMutex
	roots       []root
	distrusted  []string          // roots that are links, and not to be followed
	checkedDirs map[string]bool   // directories that have been checked not to be links
	unfit       map[string]*Unfit // by path
}

// New returns a Disk that knows no directory yet.
func New(opts Options) *Disk {
	return guarded(&shared{opts: opts, checkedDirs: map[string]bool{}, unfit: map[string]*Unfit{}}, nil)
}

func guarded(s *shared, parent *Disk) *Disk {
	d := &Disk{Disk: s.opts.Base, shared: s, parent: parent}
	d.Disk.Fault = d.guard
	return d
}

// Optional returns a Disk for work that a command can do without, such as the backup.
func (d *Disk) Optional() *Disk { return guarded(d.shared, d) }

// Independent returns a Disk for work that depends on nothing that d has read, such as a checkpoint.
func (d *Disk) Independent() *Disk { return guarded(d.shared, nil) }

// Durable returns the Disk for a caller that handles failed reads itself. Its steps are still guarded.
func (d *Disk) Durable() durable.Disk { return d.Disk }

// DryRun reports whether the Disk is for a dry run, and so refuses all changes.
func (d *Disk) DryRun() bool { return d.opts.DryRun }

// Err returns the first failure to read, after which no answer is to be trusted.
func (d *Disk) Err() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	if d.parent != nil {
		return d.parent.Err()
	}
	return nil
}

// Fail stops the Disk if a read's err is anything but nil or absence. It returns err.
func (d *Disk) Fail(err error) error {
	if err != nil && !durable.Absent(err) {
		d.failure.CompareAndSwap(nil, &err)
	}
	return err
}

// Names lists a directory, in no order.
func (d *Disk) Names(dir string) ([]string, error) {
	names, err := d.Disk.Names(dir)
	return names, d.Fail(err)
}

// Lstat describes the file at path.
func (d *Disk) Lstat(path string) (fs.FileInfo, error) {
	info, err := d.Disk.Lstat(path)
	return info, d.Fail(err)
}

// ErrStopped reports a change that was refused because a read had failed.
var ErrStopped = errors.New("nothing is changed after a failure to read")

// errDryRun makes a dry run follow the code paths for a read-only folder.
var errDryRun = fmt.Errorf("%w to a dry run", filelock.ErrReadOnly)

// guard runs before every step, and may refuse it.
func (d *Disk) guard(step durable.Step, path string) error {
	switch err := d.Err(); {
	case step.Looks():
	case d.opts.DryRun:
		return errDryRun
	case err != nil:
		return fmt.Errorf("%w: %w", ErrStopped, err)
	}
	if d.opts.Base.Fault != nil {
		if err := d.opts.Base.Fault(step, path); err != nil {
			return err
		}
	}
	return d.confine(step, path)
}

// Strict returns the Disk as a reader of shelves whose failures stop it. Without it, an object that
// cannot be read only goes unseen, which is right where nothing is rewritten or deleted.
func (d *Disk) Strict() objects.Reader { return strict{d} }

type strict struct{ *Disk }

func (s strict) ReadFile(path string, limit int64) ([]byte, error) {
	data, err := s.Disk.ReadFile(path, limit)
	if !errors.Is(err, durable.ErrNotRegular) && !errors.Is(err, durable.ErrTooLarge) {
		s.Fail(err)
	}
	return data, err
}
