package store

import (
	"fmt"
	"runtime/debug"
	"slices"

	"bach/format"
)

// A survey is a full listing of the folder, and the index that is derived from it.
type survey struct {
	stamp   stamp
	present []format.Hash // objects without a marker
	toTrash []format.Hash // objects with a marker, which belong in the trash
	stale   []format.Hash // objects that a redaction matches
	blobs   []format.Hash // blobs that the redactions may not have been applied to
	deleted map[format.Hash]bool
	ids     *idFile
	rows    []format.Row

	// What announce reports.
	arrived    []format.Hash
	renumbered []renumbering
	unreadable []error
	rewritten  bool
}

type renumbering struct{ from, to format.ID }

// mend updates the index after someone else changed the folder, and tells the user.
func (s *Store) mend() error {
	if sv := s.reconcileEnd(); sv != nil {
		s.announce(sv)
		return nil
	}
	sv, err := s.reconcile(nil)
	if err == nil {
		s.announce(sv)
	}
	return err
}

// reconcile derives the index from the objects and markers and writes it. own
// are the objects that this process has just put there.
func (s *Store) reconcile(own []format.Hash) (*survey, error) {
	if err := s.index.Newer(); err != nil {
		return nil, fmt.Errorf("%s %w", s.indexFile().Path, err)
	}
	var sv *survey
	var err error
	for pass, again := 0, true; again && pass < 5; pass++ {
		if sv, err = s.listFolder(); err != nil {
			return nil, err
		}
		if err := s.maskArrivedBlobs(sv); err != nil {
			return nil, fmt.Errorf("apply redactions: %w", err)
		}
		if len(sv.present) > manyObjects { // all rows are about to be in memory, so garbage must not double that
			debug.SetGCPercent(15)
		}
		if err := s.collectRows(sv); err != nil {
			return nil, err
		}
		if again, err = s.reconcileForms(sv); err != nil {
			return nil, fmt.Errorf("apply redactions: %w", err)
		}
	}
	if sv.ids, err = s.readIDs(); err != nil {
		return nil, fmt.Errorf("read IDs: %w", err)
	}
	s.number(sv, own)
	sv.stamp.Rules = s.stamp.Rules
	s.stamp = sv.stamp
	s.persistErr = s.persist(sv)
	if s.persistErr != nil {
		return sv, s.index.Preview(sv.rows, sv.ids.next)
	}
	return sv, nil
}

// reconcileOwn reconciles after a change made by this process. Unlike reconcile, it
// fails if the result cannot be written.
func (s *Store) reconcileOwn(own []format.Hash) (*survey, error) {
	sv, err := s.reconcile(own)
	if err != nil {
		return nil, err
	}
	return sv, s.persistErr
}

const manyObjects = 20_000

// listFolder starts a survey by listing the objects, markers and new blobs.
func (s *Store) listFolder() (*survey, error) {
	sv := new(survey)
	for i, now := range s.dirSignatures() {
		hashes, err := s.listDir(i)
		if err != nil {
			return nil, fmt.Errorf("list snapshots: %w", err)
		}
		sv.stamp.Dirs[i] = dirStamp{now, nameChecksum(hashes...)}
		switch {
		case i < markerDir:
			sv.present = append(sv.present, hashes...)
		case i == markerDir:
			sv.deleted = setOf(hashes)
		case sv.stamp.Dirs[i].Names != s.stamp.Dirs[i].Names:
			sv.blobs = append(sv.blobs, hashes...)
		}
	}
	sv.present = slices.DeleteFunc(sv.present, func(h format.Hash) bool {
		if sv.deleted[h] {
			sv.toTrash = append(sv.toTrash, h)
			sv.stamp.Dirs[h[0]].remove(h)
		}
		return sv.deleted[h]
	})
	return sv, nil
}

// persist writes what a survey found. Arrivals go first: once the ids file knows
// a hash, it is no longer new.
func (s *Store) persist(sv *survey) error {
	if err := s.index.ReadOnly(); err != nil {
		return err
	}
	if err := s.moveToTrash(sv.toTrash); err != nil {
		return fmt.Errorf("move to the trash: %w", err)
	}
	if err := s.noteArrivals(sv); err != nil {
		return fmt.Errorf("record arrivals: %w", err)
	}
	if err := sv.ids.save(); err != nil {
		return fmt.Errorf("record IDs: %w", err)
	}
	if err := s.noteRewritten(sv.rows); err != nil {
		return err
	}
	s.backUpAll(sv)
	var err error
	if sv.rewritten, err = s.index.Replace(sv.rows, sv.ids.next); err != nil {
		return err
	}
	s.saveStamp()
	return nil
}

// moveToTrash moves objects to the trash. If the trash has an intact copy already, the
// object is only removed: it may be a partial copy.
func (s *Store) moveToTrash(hashes []format.Hash) error {
	if len(hashes) == 0 {
		return nil
	}
	batch, purged := s.opts.Disk.Batch(), s.purged()
	err := s.opts.read("Moving to the trash", len(hashes), func(i int) error {
		h := hashes[i]
		if purged[h] || isIntact(s.strict().trash, h) {
			return s.opts.Disk.Remove(s.objects.File(h))
		}
		return batch.Move(s.objects.File(h), s.trash.File(h))
	})
	if err != nil {
		return err
	}
	return batch.Commit()
}
