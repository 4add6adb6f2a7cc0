package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	ids, err := readIDs(s.idsPath())
	if err != nil {
		return nil, err
	}
	// One snapshot may lie here several times over, or be back in the list,
	// after an undelete here or elsewhere. All its forms revive as one object.
	var all []format.Row
	revivals := map[format.Hash]bool{}
	slices.SortFunc(hashes, func(a, b format.Hash) int { return int(ids.ids[b] - ids.ids[a]) })
	for _, h := range hashes {
		if s.Has(h) && !s.Deleted(h) {
			continue
		}
		row, _ := readRow(s.trash, h)
		row.Hash = h
		if revival, _, err := s.revival(h); err == nil {
			next := format.Sum(revival)
			if revivals[next] || s.Has(s.Current(next)) {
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
	if err := ids.save(s.opts.Disk); err != nil {
		return err
	}
	_, err := s.settle(nil) // the next ID has moved
	return err
}

// revival returns the object that undeletes h: the same bytes with the deleted
// hash as parent. A marker is for good, so it has to be a new object; it depends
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
		return !slices.ContainsFunc(readings(ref), func(r reading) bool { return r.matches(row) })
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
	_, err = s.settle(nil)
	return was, now, err
}

// EmptyTrash removes the deleted snapshots for good, but for those of a newer
// format, and returns their rows. With dryRun it only returns the rows.
func (s *Store) EmptyTrash(dryRun bool) ([]format.Row, error) {
	rows, err := s.Trash()
	if err != nil {
		return nil, err
	}
	hashes, err := s.trash.List()
	if err != nil {
		return nil, err
	}
	hashes = slices.DeleteFunc(hashes, func(h format.Hash) bool {
		_, _, err := read(s.trash, h)
		if errors.Is(err, format.ErrNewer) {
			s.opts.Warnf("keeping object %s, which %v", h.Short(), err)
			rows = slices.DeleteFunc(rows, func(row format.Row) bool { return row.Hash == h })
		}
		return errors.Is(err, format.ErrNewer)
	})
	if dryRun || len(hashes)+len(s.purged()) == 0 {
		return rows, nil
	}
	return rows, s.purge(hashes)
}

// purgedPath is the file that lists what has been emptied out of the trash, so that a copy
// which turns up later does not fill it again.
func (f Folder) purgedPath() string { return filepath.Join(f.home, "purged") }

func (f Folder) purged() map[format.Hash]bool {
	text, _ := os.ReadFile(f.purgedPath())
	purged := map[format.Hash]bool{}
	for word := range strings.FieldsSeq(string(text)) {
		if h, ok := format.ParseHash(word); ok {
			purged[h] = true
		}
	}
	return purged
}

// purge lists the blobs of the snapshots too, so that any which has to stay for now goes
// with a later purge.
func (s *Store) purge(hashes []format.Hash) error {
	text, _ := os.ReadFile(s.purgedPath())
	listed, n := s.purged(), needsOf(s.Folder)
	if _, err := n.addAll(s.trash, hashes, s.opts); err != nil {
		return err
	}
	gone := slices.AppendSeq(slices.Clone(hashes), maps.Keys(n.lack))
	for _, h := range hashes {
		if row, _ := readRow(s.trash, h); !row.Was.IsZero() {
			gone = append(gone, row.Was)
		}
	}
	for _, h := range gone {
		if !listed[h] {
			text, listed[h] = fmt.Appendln(text, h), true
		}
	}
	err := s.opts.Disk.WriteFile(s.purgedPath(), text)
	for i := 0; i < len(hashes) && err == nil; i++ {
		err = s.opts.Disk.Remove(s.trash.File(hashes[i]))
	}
	if err != nil || s.stamp.Unverified > 0 {
		return err
	}
	blobs := slices.Collect(maps.Keys(listed))
	if s.backup != "" {
		Bare(s.backup).sweep(blobs, s.opts) // the backup fails no command
	}
	return s.sweep(blobs, s.opts)
}

// dropRevived removes from the trash what has been undeleted. Once a redaction has
// rewritten both, the two could not be told to be one.
func (s *Store) dropRevived() error {
	listed, err := s.Trash()
	if err != nil {
		return err
	}
	hashes, err := s.trash.List()
	spare := setOf(hashes)
	for _, row := range listed {
		delete(spare, row.Hash)
	}
	if err != nil || len(spare) == 0 {
		return err
	}
	return s.purge(slices.Collect(maps.Keys(spare)))
}
