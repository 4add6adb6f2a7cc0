// Package store keeps a snapshot folder's objects, blobs, deletion markers (tombstones)
// and index consistent.
//
// Objects and markers are the source of truth, and anything may add to them at any time:
// cp, rsync, git or another machine's bach. Opening a Store notices that and
// mends the index, without changing an ID that this machine has assigned.
package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/index"
)

// Options are what a Store takes from its caller. They need a Disk.
type Options struct {
	Disk     *disk.Disk
	Wait     time.Duration // for each lock
	Deadline time.Time     // if set, when waiting and mending are given up
	Notice   func(text string)
	Warn     func(text string)
	Progress func(doing string, done, total int)
	Backup   string // a folder to keep hard links in
}

// LockTimeout returns how long a lock may be waited for from now.
func (o Options) LockTimeout() time.Duration {
	if o.Deadline.IsZero() {
		return o.Wait
	}
	return min(o.Wait, time.Until(o.Deadline))
}

// Noticef tells the user about something routine.
func (o Options) Noticef(text string, args ...any) {
	if o.Notice != nil {
		o.Notice(fmt.Sprintf(text, args...))
	}
}

// Warnf tells the user about something that went wrong but was got around.
func (o Options) Warnf(text string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(text, args...))
	}
}

// A Store is a project's snapshot folder with its index locked and up to date.
type Store struct {
	Folder
	opts       Options
	index      *index.Index
	stamp      stamp
	rules      redact.Rules
	clean      map[format.Hash]bool // objects and blobs that the rules have just been applied to
	persistErr error                // why the index could be mended in memory only, if so
}

// Open locks the index of a project's folder, and mends it if need be.
// If the mended index cannot be written, reading works and changes fail.
func Open(f Folder, opts Options) (*Store, error) {
	s := &Store{Folder: f, opts: opts}
	err := s.indexFile().Check()
	if err != nil && !disk.IsUnfit(err) { // an unfit one is rebuilt
		return nil, fmt.Errorf("read index: %w", err)
	}
	lock := s.home.File(disk.Lock, "index")
	s.index, err = index.Open(opts.Disk.Durable(), s.indexFile().Path, lock.Path, opts.LockTimeout())
	if err != nil {
		return nil, err
	}
	s.stamp = s.readStamp()
	s.rules = s.ruleFiles().rules()
	s.finishDeleting()
	if s.beginBackup() {
		s.stamp = stamp{} // only a full survey fills it
	}
	if !s.stampMatches() {
		if err := s.mend(); err != nil {
			s.Close()
			return nil, err
		}
	}
	if err := opts.Disk.Err(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the index.
func (s *Store) Close() { s.index.Close() }

// Count returns the number of snapshots.
func (s *Store) Count() int { return int(s.stamp.Rows) }

// Find returns the rows that q selects, newest first.
func (s *Store) Find(q index.Query) ([]format.Row, error) {
	rows, err := s.index.Find(q)
	if errors.Is(err, index.ErrTorn) {
		// Only a power cut or a bad disk changes a file and not its times.
		s.stamp = stamp{}
		if err := s.mend(); err != nil {
			return nil, err
		}
		return s.index.Find(q)
	}
	return rows, err
}

// Row returns the row of h, or nil if it has none.
func (s *Store) Row(h format.Hash) (*format.Row, error) {
	if h.IsZero() || s.Deleted(h) {
		return nil, nil
	}
	return s.first(index.WithHash(s.CurrentHash(h).String()))
}

func (s *Store) first(q index.Query) (*format.Row, error) {
	q.Limit = 1
	rows, err := s.Find(q)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// writable returns the reason why nothing may be changed, or nil.
func (s *Store) writable() error {
	if err := s.index.ReadOnly(); err != nil {
		return err
	}
	return s.persistErr
}

// Outdated returns an error that wraps format.ErrNewer if a later release has
// written to the folder since the snapshot known.
func (s *Store) Outdated(known format.Hash) error {
	const few = 8
	var suspects []format.Hash
	for _, file := range s.stamp.Unreadable[:min(len(s.stamp.Unreadable), few)] {
		suspects = append(suspects, file.Hash)
	}
	// If the index cannot be read, a save fails by itself.
	if row, _ := s.first(index.Query{}); row != nil && row.Identity() != known {
		suspects = append(suspects, row.Hash)
	}
	for _, h := range suspects {
		if _, data, err := s.objects.Get(h); err == nil {
			if err := format.CheckVersion(int(gjson.GetBytes(data, "format").Int())); errors.Is(err, format.ErrNewer) {
				return fmt.Errorf("snapshot %s %w", h.Short(), err)
			}
		}
	}
	return nil
}
