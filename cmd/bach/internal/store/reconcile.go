package store

import (
	"fmt"
	"slices"

	"bach/format"
)

// A survey is one full look at the folder, and the index that follows from it.
type survey struct {
	stamp   stamp
	present []format.Hash // objects without a marker
	buried  []format.Hash // objects with a marker, which belong in the trash
	deleted map[format.Hash]bool
	ids     *ledger
	rows    []format.Row

	// What the notice tells.
	arrived    []format.Row
	renumbered []renumbering
	unreadable []error
	rewritten  bool
}

type renumbering struct{ from, to format.ID }

// mend brings the index into step after someone else changed the folder.
func (s *Store) mend() error {
	sv, err := s.reconcile(nil)
	if err == nil {
		s.announce(sv)
	}
	return err
}

// reconcile derives the index from the objects and markers and writes it. The
// rows in own belong to objects that this process has just put there.
func (s *Store) reconcile(own []format.Row) (*survey, error) {
	sv, err := s.look()
	if err != nil {
		return nil, err
	}
	if sv.ids, err = readLedger(s.idsPath()); err != nil {
		return nil, fmt.Errorf("read IDs: %w", err)
	}
	if err := s.collectRows(sv, own); err != nil {
		return nil, err
	}
	s.inheritLines(sv)
	s.number(sv, own)
	s.stamp, s.newer = sv.stamp, s.index.Newer()
	if s.stuck = s.persist(sv); s.stuck != nil || s.newer != nil {
		return sv, s.index.Preview(sv.rows, sv.ids.next)
	}
	return sv, nil
}

// settle reconciles after a change made by this process, which fails if the
// result cannot be written.
func (s *Store) settle(own []format.Row) (*survey, error) {
	sv, err := s.reconcile(own)
	if err != nil {
		return nil, err
	}
	return sv, s.stuck
}

// look lists the objects and markers.
func (s *Store) look() (*survey, error) {
	sv := new(survey)
	for i, now := range s.dirPrints() {
		hashes, err := s.listDir(i)
		if err != nil {
			return nil, fmt.Errorf("list snapshots: %w", err)
		}
		sv.stamp.Dirs[i] = dirStamp{now, nameSum(hashes...)}
		if i == markerDir {
			sv.deleted = setOf(hashes)
		} else {
			sv.present = append(sv.present, hashes...)
		}
	}
	sv.present = slices.DeleteFunc(sv.present, func(h format.Hash) bool {
		if sv.deleted[h] {
			sv.buried = append(sv.buried, h)
			sv.stamp.Dirs[h[0]] = dirStamp{Names: sv.stamp.Dirs[h[0]].Names - nameSum(h)}
		}
		return sv.deleted[h]
	})
	return sv, nil
}

// collectRows finds a row for every snapshot, with the ID that it asks for. An
// index that someone else wrote is believed only about objects that cannot be
// read, which may still be on their way.
func (s *Store) collectRows(sv *survey, own []format.Row) error {
	trusted := s.indexUntouched() && s.stamp.Unverified == 0
	salvaged, err := s.index.Salvage()
	if err != nil {
		return fmt.Errorf("read index: %w", err)
	}
	listed := make(map[format.Hash]*format.Row, len(salvaged)+len(own))
	for i, row := range salvaged {
		if !sv.deleted[row.Hash] {
			listed[row.Hash] = &salvaged[i]
		}
	}
	sv.rows = make([]format.Row, 0, len(sv.present))
	made := make(map[format.Hash]*format.Row, len(own))
	for i, row := range own {
		made[row.Hash] = &own[i]
	}
	var unknown []format.Hash
	for _, h := range sv.present {
		row := made[h]
		if row == nil && trusted {
			row = listed[h]
		}
		if row == nil {
			unknown = append(unknown, h)
			continue
		}
		sv.rows = append(sv.rows, *row)
		delete(listed, h)
	}
	const mostInAHurry = 8000
	if !s.opts.Deadline.IsZero() && len(unknown) > mostInAHurry {
		return ErrNoTime
	}
	if err := s.readRows(sv, unknown, listed); err != nil {
		return err
	}
	for _, row := range listed {
		sv.rows = append(sv.rows, *row)
	}
	slices.SortFunc(sv.rows, format.CompareRows)
	sv.stamp.Rows, sv.stamp.Unverified = uint64(len(sv.rows)), uint64(len(listed))
	return nil
}

// readRows adds the rows of the objects in hashes, and takes them off listed.
func (s *Store) readRows(sv *survey, hashes []format.Hash, listed map[format.Hash]*format.Row) error {
	rows, errs := make([]format.Row, len(hashes)), make([]error, len(hashes))
	prints := make([]fingerprint, len(hashes))
	err := s.opts.read("Reading snapshots", len(hashes), func(i int) error {
		if rows[i], errs[i] = readRow(s.objects, hashes[i]); errs[i] != nil {
			// The print must be no newer than the content that it condemns.
			prints[i] = printOf(s.objects.File(hashes[i]))
			rows[i], errs[i] = readRow(s.objects, hashes[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, h := range hashes {
		if errs[i] != nil {
			sv.stamp.Unreadable = append(sv.stamp.Unreadable, fileStamp{h, prints[i]})
			sv.unreadable = append(sv.unreadable, fmt.Errorf("object %s: %w", h.Short(), errs[i]))
			continue
		}
		if row := listed[h]; row != nil {
			rows[i].ID = row.ID // the ID that its last folder showed
			delete(listed, h)
		}
		sv.rows = append(sv.rows, rows[i])
	}
	return nil
}

// persist writes what a survey found. Arrivals go first: once the ledger knows
// a hash, it is no longer new.
func (s *Store) persist(sv *survey) error {
	if err := s.index.ReadOnly(); err != nil {
		return err
	}
	if err := s.bury(sv.buried); err != nil {
		return fmt.Errorf("move to the trash: %w", err)
	}
	if err := s.noteArrivals(sv); err != nil {
		return fmt.Errorf("record arrivals: %w", err)
	}
	if err := sv.ids.save(s.opts.Disk); err != nil {
		return fmt.Errorf("record IDs: %w", err)
	}
	if s.newer != nil {
		return nil
	}
	var err error
	if sv.rewritten, err = s.index.Replace(sv.rows, sv.ids.next); err != nil {
		return err
	}
	s.saveStamp()
	return nil
}

// bury moves objects to the trash. Where the trash has a good copy already, the
// file that came back, perhaps only in part, must not take its place.
func (s *Store) bury(hashes []format.Hash) error {
	batch := s.opts.Disk.Batch()
	err := s.opts.read("Moving to the trash", len(hashes), func(i int) error {
		h := hashes[i]
		if whole(s.trash, h) {
			return s.opts.Disk.Remove(s.objects.File(h))
		}
		return batch.Move(s.objects.File(h), s.trash.File(h))
	})
	if err != nil {
		return err
	}
	return batch.Commit()
}
