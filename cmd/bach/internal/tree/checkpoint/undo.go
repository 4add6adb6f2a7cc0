package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/tree/edits"
)

var errNoDiscard = errors.New("there is nothing to undo: no discarded changes are waiting to come back; " +
	"bach rewind lists the checkpoints")

// Undo merges back the next discard, as far as its files merge. It deletes no file.
func (s *Store) Undo() (r Restored, err error) {
	s.restoring = true
	defer func() { s.restoring = false }()
	if _, err := s.Take(s.status(), Occasion{About: "before bach undo"}); err != nil {
		return r, err
	}
	for _, c := range s.discards() {
		if r, err = s.undo(c); err != nil {
			return r, err
		}
		s.last.Departures = slices.DeleteFunc(s.last.Departures, func(d Departure) bool {
			return d.Point == c.Point-1 && d.Fate == Discarded
		})
		done := Checkpoint{At: s.Now(), Undone: c.Point}
		for _, left := range r.Left {
			if left.Reason != notHeld { // which can never come back, so is not tried again
				done.StillOut = append(done.StillOut, left.Path)
			}
		}
		err = cmp.Or(s.append(done), s.saveLatest())
		if err != nil || len(r.Files)+len(r.Left) > 0 { // or else the changes were back already
			return r, err
		}
	}
	return r, errNoDiscard
}

// discards returns the checkpoints with discarded files that are still out, in the order in which Undo takes
// them: the newest first, and last those that it has tried, so that none stands in another's way.
func (s *Store) discards() (all []Checkpoint) {
	for c := range s.All() {
		if len(c.Discarded) > 0 {
			all = slices.Insert(all, 0, c)
		}
		if i := slices.IndexFunc(all, func(d Checkpoint) bool { return d.Point == c.Undone }); i >= 0 {
			tried := all[i]
			all = slices.Delete(all, i, i+1)
			if tried.Discarded = c.StillOut; len(c.StillOut) > 0 {
				all = append(all, tried)
			}
		}
	}
	return all
}

func (s *Store) undo(discard Checkpoint) (Restored, error) {
	before, entries, err := s.Get(discard.Point - 1)
	if err != nil {
		return Restored{}, errNoDiscard
	}
	// An earlier release also logged a deletion that git took back.
	paths := slices.DeleteFunc(discard.Discarded, func(name string) bool { return entries[name].deleted() })
	// The changes are those against the commit of the time, so an older commit's file does not come back with them.
	// If git has pruned that commit, only the files that are missing merge.
	base, err := s.Workspace.Committed(before.Head, paths)
	if err != nil && !s.lacks(before.Head) {
		return Restored{}, fmt.Errorf("read the checkpoint's commit: %w", err)
	}
	var conflicts []string
	r, err := s.restore("bach undo", paths, func(name string, now *edits.File) (*edits.File, string, error) {
		lost, held := s.file(entries[name])
		if !held {
			return nil, notHeld, nil
		}
		if now == nil || len(now.Data) == 0 {
			return lost, "", nil
		}
		merged, clean, err := s.Workspace.Merge(base[name], now, lost)
		if err == nil && !clean {
			conflicts = append(conflicts, name)
			const reason = "it has other changes now; bach rewind %s --file PATH brings it back as it was"
			return nil, fmt.Sprintf(reason, before.Point), nil
		}
		return merged, "", err
	})
	r.Conflicts = conflicts
	return r, err
}
