package store

import (
	"errors"
	"slices"

	"bach/format"
	"bach/index"
)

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
			kept[latest.Identity()] = true
		}
	}
	return slices.DeleteFunc(rows[min(keep.Last, len(rows)):], func(row format.Row) bool {
		if kept[row.Identity()] || keep.Since != 0 && row.CreatedAt >= keep.Since {
			return true
		}
		_, err := s.Read(row)
		return errors.Is(err, format.ErrNewer)
	}), nil
}
