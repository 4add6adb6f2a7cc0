package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A deletion is a marker that is to be written.
type deletion struct {
	Hash   format.Hash   `json:"context_hash"`
	Marker format.Marker `json:"marker"`
}

// Delete moves the snapshots to the trash, all or none, even if it is killed. With
// dryRun it only checks that it could.
func (s *Store) Delete(rows []format.Row, dryRun bool) error {
	all := make([]deletion, len(rows))
	err := s.opts.read("Reading snapshots", len(rows), func(i int) error {
		entry, err := s.Read(rows[i])
		switch {
		case errors.Is(err, format.ErrNewer):
			return fmt.Errorf("%w; nothing was deleted", err)
		case err != nil: // a damaged or missing snapshot can go too
			all[i] = deletion{rows[i].Hash, format.Marker{ID: rows[i].ID, Parent: rows[i].Parent}}
		default:
			all[i] = deletion{rows[i].Hash, format.Marker{ID: entry.Snapshot.ID, Parent: entry.Snapshot.Parent}}
		}
		return nil
	})
	if err != nil || dryRun || len(rows) == 0 {
		return err
	}
	for i, row := range rows {
		if !row.Was.IsZero() {
			all = append(all, deletion{row.Was, all[i].Marker})
		}
	}
	if err := s.writable(); err != nil {
		return err
	}
	if err := s.journal(all); err != nil {
		return err
	}
	if err := s.mark(all); err != nil {
		for _, d := range all {
			err = errors.Join(err, s.markerFile(d.Hash).Remove())
		}
		return fmt.Errorf("write marker: %w", errors.Join(err, s.journalFile().Remove()))
	}
	// Writing the markers commits the delete; the next Open finishes any cleanup.
	if s.dropRows(rows, all) {
		return nil
	}
	if _, err := s.reconcileOwn(nil); err != nil {
		s.opts.Warnf("deleted, but not yet tidied up: %v", err)
	}
	return nil
}

// The journal lists the markers of a delete until all of them are written.
func (s *Store) journalFile() disk.File { return s.home.File(disk.Deleting) }

func (s *Store) journal(all []deletion) error {
	if len(all) == 1 { // one marker is written whole or not at all
		return nil
	}
	data, err := format.Marshal(all)
	if err == nil {
		err = s.journalFile().Write(data)
	}
	if err != nil {
		s.journalFile().Remove() // it may be in place, though not flushed; err is the one to report
	}
	return err
}

func (s *Store) mark(all []deletion) error {
	batch := s.opts.Disk.Batch()
	err := s.opts.write("Deleting", len(all), func(i int) error {
		return s.putMarker(batch, all[i].Hash, all[i].Marker)
	})
	if err = cmp.Or(err, batch.Commit()); err == nil && s.journalFile().Exists() {
		s.journalFile().Remove() // if it stays, replaying it is harmless
	}
	return err
}

// finishDeleting replays a journal that a crash has left. It marks only snapshots that have
// an ID here, so that a journal which came with a clone makes no work.
func (s *Store) finishDeleting() {
	var all []deletion
	if json.Unmarshal(s.journalFile().Content(), &all) != nil || s.writable() != nil {
		return
	}
	ids, err := s.readIDs()
	if err == nil {
		err = s.mark(slices.DeleteFunc(all, func(d deletion) bool { return ids.ids[d.Hash] == 0 }))
	}
	if err != nil {
		s.opts.Warnf("a delete was interrupted, and could not be finished: %v", err)
	}
}

// dropRows takes a few marked snapshots out of the index without a survey. It reports
// false if a survey is needed after all.
func (s *Store) dropRows(rows []format.Row, marked []deletion) bool {
	const few = 8
	arrivals := s.readArrivals()
	if len(rows) > few || !s.indexSound() {
		return false
	}
	s.stamp.Index = 0 // invalid until saveStamp, so that a crash forces a rebuild
	s.writeStamp()
	for _, row := range rows {
		if slices.ContainsFunc(arrivals, func(a Arrival) bool { return a.Hash == row.Hash }) {
			return false
		}
		if err := s.moveToTrash([]format.Hash{row.Hash}); err != nil {
			return false // the survey meets it again, and reports it
		}
		if removed, err := s.index.Remove(row.Hash); !removed || err != nil {
			return false
		}
		s.stamp.Rows--
		s.stamp.Dirs[row.Hash[0]].remove(row.Hash)
	}
	for _, d := range marked {
		s.backUpDeletion(d.Hash)
		s.stamp.Dirs[markerDir].add(d.Hash)
	}
	s.saveStamp()
	return true
}
