package store

import (
	"errors"
	"fmt"
	"slices"

	"bach/format"
	"bach/index"
)

// Delete moves the snapshots to the trash, all or none. With dryRun it only
// checks that it could.
func (s *Store) Delete(rows []format.Row, dryRun bool) error {
	markers := make([]format.Marker, len(rows))
	err := s.opts.read("Reading snapshots", len(rows), func(i int) error {
		entry, err := s.Read(rows[i])
		switch {
		case errors.Is(err, format.ErrNewer):
			return fmt.Errorf("%w; nothing was deleted", err)
		case err != nil: // a damaged or missing snapshot can go too
			markers[i] = format.Marker{ID: rows[i].ID, Parent: rows[i].Parent}
		default:
			markers[i] = format.Marker{ID: entry.Snapshot.ID, Parent: entry.Snapshot.Parent}
		}
		return nil
	})
	if err != nil || dryRun || len(rows) == 0 {
		return err
	}
	if err := s.writable(); err != nil {
		return err
	}
	batch := s.opts.Disk.Batch()
	err = s.opts.write("Deleting", len(rows), func(i int) error { return s.putMarker(batch, rows[i].Hash, markers[i]) })
	if err == nil {
		err = batch.Commit()
	}
	if err != nil {
		for _, row := range rows {
			err = errors.Join(err, s.opts.Disk.Remove(s.markerPath(row.Hash)))
		}
		return fmt.Errorf("write marker: %w", err)
	}
	// The markers are the deletion; whatever is left undone, the next Open does.
	if _, err := s.settle(nil); err != nil {
		s.opts.Warnf("deleted, but not yet tidied up: %v", err)
	}
	return nil
}

// A Retention says which auto snapshots to keep. One is pruned only if neither
// rule keeps it.
type Retention struct {
	Last  int         // keep this many of the newest
	Since format.Time // if set, keep those made since
}

// Prunable returns the auto snapshots that keep does not cover, newest first.
// Each line's latest, spare and those of a newer format are never among them.
func (s *Store) Prunable(keep Retention, spare []format.Hash) ([]format.Row, error) {
	lines := map[format.Line]bool{}
	rows, err := s.Find(index.Query{Match: func(row format.Row) bool {
		lines[row.OfLine()] = true
		return row.Type == format.Auto
	}})
	if err != nil {
		return nil, err
	}
	kept := setOf(spare)
	for line := range lines {
		if latest := s.LatestRow(line); latest != nil {
			kept[latest.Hash] = true
		}
	}
	return slices.DeleteFunc(rows[min(keep.Last, len(rows)):], func(row format.Row) bool {
		if kept[row.Hash] || keep.Since != 0 && row.CreatedAt >= keep.Since {
			return true
		}
		_, err := s.Read(row)
		return errors.Is(err, format.ErrNewer)
	}), nil
}
