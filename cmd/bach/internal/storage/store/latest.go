package store

import (
	"errors"
	"fmt"
	"io/fs"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/index"
)

// Latest is the newest snapshot that is readable and is not a safety snapshot.
type Latest struct {
	Fetched
	Skipped error // describes the newer ones that are unreadable, if any
}

// Latest reads the latest of the snapshots that q selects.
func (s *Store) Latest(q index.Query) (Latest, error) { return s.latest(s.Find, q) }

// PeekLatest is Latest without locking or mending the index. The index, and so
// the ID, may be another machine's.
func (f Folder) PeekLatest(q index.Query) (Latest, error) {
	return f.latest(f.PeekFind, q)
}

// PeekFind is Find without the lock.
func (f Folder) PeekFind(q index.Query) ([]format.Row, error) {
	if disk.IsUnfit(f.indexFile().Check()) {
		return nil, nil
	}
	rows, err := index.Peek(f.indexFile().Path).On(f.dir.Disk.Durable()).Find(q)
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		f.dir.Disk.Fail(err)
	}
	return rows, err
}

// PeekRows calls visit with the index's rows, newest first, until it returns false. It takes no lock.
func (f Folder) PeekRows(visit func(format.Row) (more bool)) error {
	_, err := f.PeekFind(index.Query{Limit: 1, Match: func(row format.Row) bool { return !visit(row) }})
	return err
}

func (f Folder) latest(find func(index.Query) ([]format.Row, error), q index.Query) (l Latest, err error) {
	var skipped []error
	selects := q.Match
	q.Limit, q.Match = 1, func(row format.Row) bool {
		if row.Trigger == format.OnLoad || selects != nil && !selects(row) || f.Deleted(row.Hash) {
			return false
		}
		var err error
		if l.Fetched, err = f.Read(row); err != nil {
			skipped = append(skipped, err)
		}
		return err == nil
	}
	switch rows, err := find(q); {
	case err != nil:
		return Latest{}, err
	case len(rows) == 0 && len(skipped) > 0:
		return Latest{}, fmt.Errorf("no snapshot can be read: %w", skipped[0])
	case len(rows) == 0:
		return Latest{}, ErrEmpty
	case len(skipped) > 0:
		l.Skipped = fmt.Errorf("taking snapshot %d and passing over %d newer: %w", l.Row.ID, len(skipped), skipped[0])
	}
	return l, nil
}

// LatestRow returns the row of a line's latest snapshot, or nil.
func (s *Store) LatestRow(line format.Line) *format.Row {
	if latest, err := s.Latest(index.InLine(line)); err == nil {
		return &latest.Row
	}
	return nil
}
