package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
)

// EmptyTrash permanently removes the deleted snapshots, except those of a newer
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
		_, _, err := read(s.strict().trash, h)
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

// purged returns what has been emptied out of the trash, so that a copy
// which turns up later does not fill it again.
func (f Folder) purged() map[format.Hash]bool {
	text := f.home.File(disk.Purged).Content()
	purged := map[format.Hash]bool{}
	for word := range strings.FieldsSeq(string(text)) {
		if h, ok := format.ParseHash(word); ok {
			purged[h] = true
		}
	}
	return purged
}

// purge removes objects from the trash, with the blobs that nothing else needs. It records all
// their blobs as purged, so that a later purge removes any that is still needed now.
func (s *Store) purge(hashes []format.Hash) error {
	file := s.home.File(disk.Purged)
	text, listed, n := file.Content(), s.purged(), needsOf(s.strict())
	if _, err := n.addAll(s.strict().trash, hashes, s.opts); err != nil {
		return err
	}
	gone := slices.AppendSeq(slices.Clone(hashes), maps.Keys(n.lack))
	for _, h := range hashes {
		row, _ := readRow(s.strict().trash, h) // a damaged object names no other file
		if !row.Was.IsZero() {
			gone = append(gone, row.Was)
		}
		if replaced := s.replacedFile(row.Header); row.Trigger == format.OnLoad && replaced.Exists() && !s.revived(h) {
			if err := replaced.Remove(); err != nil {
				return err
			}
		}
	}
	for _, h := range gone {
		if !listed[h] {
			text, listed[h] = fmt.Appendln(text, h), true
		}
	}
	err := file.Write(text)
	for i := 0; i < len(hashes) && err == nil; i++ {
		err = s.opts.Disk.Remove(s.trash.File(hashes[i]))
	}
	if err != nil || s.stamp.Unverified > 0 {
		return err
	}
	blobs := slices.Collect(maps.Keys(listed))
	if s.backup != nil {
		s.backup.sweep(blobs, s.opts) // the backup fails no command
	}
	return s.sweep(blobs, s.opts)
}

// dropRevived removes from the trash what has been undeleted. Once a redaction has
// rewritten both copies, they could no longer be recognised as the same snapshot.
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

// sweep removes those of the blobs that no object of the folder or its trash needs. It
// removes none while that cannot be known.
func (f Folder) sweep(blobs []format.Hash, opts Options) error {
	blobs = slices.DeleteFunc(slices.Clone(blobs), func(h format.Hash) bool { return !f.blobs.Has(h) })
	if len(blobs) == 0 {
		return nil
	}
	n := needsOf(f)
	for _, dir := range f.shelves() {
		hashes, err := dir.List()
		if err != nil {
			return err
		}
		if whole, err := n.addAll(dir, hashes, opts); !whole || err != nil {
			return err
		}
	}
	return opts.write("Removing blobs", len(blobs), func(i int) error {
		if n.has(blobs[i]) {
			return nil
		}
		if data, err := n.get(blobs[i]); n.brokenChain && (err != nil || redact.IsPart(data)) {
			return nil
		}
		return opts.Disk.Remove(f.blobs.File(blobs[i]))
	})
}
