package store

import (
	"math"
	"slices"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// reconcileEnd is reconcile for the usual case, that a few new objects have come and
// nothing else has changed. It reads and writes only the end of the index. In any other
// case, or on any error, it returns nil: reconcile then does the work, and reports what fails.
func (s *Store) reconcileEnd() *survey {
	const few, longestEnd = 500, 4000
	if !s.indexSound() || signatureOf(s.home.File(disk.IDs).Path) != s.stamp.IDs || s.writable() != nil {
		return nil
	}
	sv, err := s.listFolder()
	if err != nil || len(sv.toTrash) > 0 || len(sv.present) > s.Count()+few {
		return nil
	}
	if sv.ids, err = s.readIDs(); err != nil {
		return nil
	}
	if err := s.maskArrivedBlobs(sv); err != nil {
		return nil
	}
	fresh, onlyThose := s.newcomers(sv)
	if !onlyThose {
		return nil
	}
	sv.rows = make([]format.Row, 0, len(fresh))
	if err := s.readRows(sv, fresh, nil); err != nil || len(sv.stale)+len(sv.unreadable) > 0 {
		return nil
	}
	// The rewritten end starts at the oldest of the new rows and the pending arrivals.
	oldest := int64(math.MaxInt64)
	for _, row := range sv.rows {
		if !row.Was.IsZero() || s.undeletedID(sv, &row) != 0 {
			return nil
		}
		oldest = min(oldest, row.Order)
	}
	for _, a := range s.readArrivals() {
		oldest = min(oldest, a.Order)
	}
	end, err := s.index.End(oldest, longestEnd)
	if err != nil {
		return nil
	}
	sv.rows = append(sv.rows, end...)
	slices.SortFunc(sv.rows, format.CompareRows)
	s.number(sv, nil)
	if err := s.persistEnd(sv, len(end)); err != nil {
		s.stamp.Index = 0 // the index may be torn
		return nil
	}
	s.backUpNew(fresh)
	sv.stamp.Rows, sv.stamp.Rules = s.stamp.Rows+uint64(len(fresh)), s.stamp.Rules
	s.stamp = sv.stamp
	s.saveStamp()
	return sv
}

// persistEnd is persist for a survey whose rows take the place of the index's last n.
func (s *Store) persistEnd(sv *survey, n int) error {
	if err := s.noteArrivals(sv); err != nil {
		return err
	}
	if err := sv.ids.save(); err != nil {
		return err
	}
	return s.index.ReplaceEnd(n, sv.rows, sv.ids.next)
}

// newcomers returns the objects that never had an ID here, and whether they are the
// only difference between the survey and the stamp.
func (s *Store) newcomers(sv *survey) (fresh []format.Hash, onlyThose bool) {
	expected := s.stamp.Dirs
	for _, h := range sv.present {
		if _, known := sv.ids.ids[h]; !known {
			fresh = append(fresh, h)
			expected[h[0]].add(h)
		}
	}
	sameNames := func(a, b dirStamp) bool { return a.Names == b.Names }
	return fresh, slices.EqualFunc(expected[:firstBlobDir], sv.stamp.Dirs[:firstBlobDir], sameNames)
}
