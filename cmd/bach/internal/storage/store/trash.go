package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/sjson"

	"bach/format"
	"bach/objects"
)

// Trash returns the rows of the deleted snapshots that this machine still has,
// newest first. One whose file is damaged has only its ID and hash.
func (s *Store) Trash() ([]format.Row, error) {
	hashes, err := s.trash.List()
	if err != nil || len(hashes) == 0 {
		return nil, err
	}
	ids, err := s.readIDs()
	if err != nil {
		return nil, err
	}
	// The trash may hold several copies of one snapshot, or one that is live again,
	// after an undelete here or elsewhere. All its forms have the same revival.
	var all []format.Row
	revivals := map[format.Hash]bool{}
	slices.SortFunc(hashes, func(a, b format.Hash) int { return int(ids.ids[b] - ids.ids[a]) })
	for _, h := range hashes {
		if s.Has(h) && !s.Deleted(h) {
			continue
		}
		row, _ := readRow(s.trash, h) // a damaged one is listed with an empty header
		row.Hash = h
		if revival, _, err := s.revival(h); err == nil {
			next := format.Sum(revival)
			if revivals[next] || s.Has(s.CurrentHash(next)) {
				continue
			}
			revivals[next] = true
		}
		all = append(all, row)
	}
	slices.SortFunc(all, func(a, b format.Row) int { return format.CompareRows(b, a) })
	return all, s.numberTrash(all, ids)
}

// numberTrash also gives IDs to snapshots that came here already deleted.
func (s *Store) numberTrash(all []format.Row, ids *idFile) error {
	for i := range all {
		row := &all[i]
		id := cmp.Or(ids.ids[row.Hash], ids.ids[row.Was])
		if id == 0 { // it may have been undeleted and deleted again elsewhere
			id = s.formerID(*row, ids, s.Deleted)
		}
		if id == 0 {
			if !ids.free(row.ID) {
				row.ID = ids.next
			}
			ids.giveRow(row)
		}
		row.ID = cmp.Or(id, row.ID)
	}
	if !ids.dirty || s.writable() != nil {
		return nil
	}
	if err := ids.save(); err != nil {
		return err
	}
	_, err := s.reconcileOwn(nil) // the next ID has moved
	return err
}

// revival returns the object that undeletes h: the same bytes with the deleted
// hash as parent. A marker is permanent, so it has to be a new object; it depends
// on nothing else, so every machine makes the same one.
func (s *Store) revival(h format.Hash) ([]byte, *format.Snapshot, error) {
	snap, data, err := read(s.trash, h)
	if err == nil && !snap.Was.IsZero() {
		if s.Deleted(snap.Was) {
			h = snap.Was
		}
		snap.Was = format.Hash{}
		data, err = sjson.DeleteBytes(data, "was")
	}
	for err == nil {
		snap.Parent = h
		if data, err = sjson.SetBytes(data, "parent", h.String()); err != nil {
			break
		}
		h = format.Sum(data)
		if !s.Deleted(h) {
			return data, snap, nil
		}
	}
	return nil, nil, err
}

// Undelete brings a snapshot back from the trash, under its ID and in its
// place. It returns the row as it was and as it is now.
func (s *Store) Undelete(ref string) (was, now format.Row, err error) {
	rows, err := s.Trash()
	if err != nil {
		return was, now, err
	}
	rows = slices.DeleteFunc(rows, func(row format.Row) bool {
		return !slices.ContainsFunc(refMeanings(ref), func(r refMeaning) bool { return r.matches(row) })
	})
	switch {
	case len(rows) == 0:
		return was, now, fmt.Errorf("nothing in the trash matches %q; see bach snapshot trash", ref)
	case len(rows) > 1:
		return was, now, ambiguous(ref, rows)
	case s.writable() != nil:
		return was, now, s.writable()
	}
	was = rows[0]
	data, snap, err := s.revival(was.Hash)
	if err != nil {
		return was, now, fmt.Errorf("snapshot %d cannot come back: %w", was.ID, err)
	}
	object, err := objects.Pack(data)
	if err != nil {
		return was, now, err
	}
	now = format.Row{Header: snap.Header, Hash: object.Hash()}
	now.ID = was.ID
	if err := s.putOwn(Packed{Row: now, object: object}); err != nil {
		return was, now, err
	}
	_, err = s.reconcileOwn(nil)
	return was, now, err
}

// revived reports whether a snapshot in the trash has been undeleted.
func (s *Store) revived(h format.Hash) bool {
	revival, _, err := s.revival(h)
	return err == nil && s.Has(s.CurrentHash(format.Sum(revival)))
}
