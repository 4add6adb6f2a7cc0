package store

import (
	"errors"
	"slices"

	"bach/cmd/bach/internal/model/trail"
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
// It leaves out those in spare, each line's latest, and those that withoutProtected removes.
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
	rows = slices.DeleteFunc(rows[min(keep.Last, len(rows)):], func(row format.Row) bool {
		return kept[row.Identity()] || keep.Since != 0 && row.CreatedAt >= keep.Since
	})
	return s.withoutProtected(rows)
}

// withoutProtected removes from rows the snapshots of a newer format, and any that is the last
// to hold the end of a session's trail.
func (s *Store) withoutProtected(rows []format.Row) ([]format.Row, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	goes := map[format.Hash]bool{}
	held := map[string]format.Time{} // by session: a newer, kept snapshot has the trail up to this time
	for _, row := range rows {
		goes[row.Hash] = true
	}
	all, err := s.Find(index.Query{})
	for _, row := range all {
		snap, _, err := read(s.objects, row.Hash)
		if err != nil {
			goes[row.Hash] = goes[row.Hash] && !errors.Is(err, format.ErrNewer)
			continue
		}
		sessions := snap.Summary.Sessions
		lastCopy := func(x format.Session) bool { return x.Goal != "" && held[x.ID] <= trail.LastAt(x.Trail) }
		if slices.ContainsFunc(sessions, lastCopy) {
			goes[row.Hash] = false
		}
		for _, x := range sessions {
			if !goes[row.Hash] {
				held[x.ID] = max(held[x.ID], trail.LastAt(x.Trail)+1)
			}
		}
	}
	return slices.DeleteFunc(rows, func(row format.Row) bool { return !goes[row.Hash] }), err
}
