package store

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/format"
)

// collectRows finds a row for every snapshot, with the ID that it asks for. An
// index that someone else wrote is trusted only for objects that cannot be
// read, which may still be being copied.
func (s *Store) collectRows(sv *survey) error {
	trusted := s.indexUntouched() && s.stamp.Unverified == 0
	salvaged, err := s.index.Salvage()
	if err != nil {
		return fmt.Errorf("read index: %w", err)
	}
	listed := make(map[format.Hash]*format.Row, len(salvaged))
	for i, row := range salvaged {
		if !sv.deleted[row.Hash] {
			listed[row.Hash] = &salvaged[i]
		}
	}
	sv.rows = make([]format.Row, 0, len(sv.present))
	var unknown []format.Hash
	for _, h := range sv.present {
		row := listed[h]
		if row == nil || !trusted || s.clean != nil && s.mask(row) { // a redaction has missed an unreadable object
			unknown = append(unknown, h)
			continue
		}
		sv.rows = append(sv.rows, *row)
		delete(listed, h)
	}
	const maxWithDeadline = 8000
	if !s.opts.Deadline.IsZero() && len(unknown) > maxWithDeadline {
		return ErrNoTime
	}
	if err := s.readRows(sv, unknown, listed); err != nil {
		return err
	}
	s.keepAwaited(sv, listed)
	slices.SortFunc(sv.rows, format.CompareRows)
	sv.stamp.Rows, sv.stamp.Unverified = uint64(len(sv.rows)), uint64(len(listed))
	return nil
}

// keepAwaited adds the listed rows, whose objects may not have arrived yet, unless a
// redaction has replaced them.
func (s *Store) keepAwaited(sv *survey, listed map[format.Hash]*format.Row) {
	if len(listed) == 0 {
		return
	}
	here := map[format.Hash]bool{}
	for _, row := range sv.rows {
		here[row.Identity()] = true
	}
	for h, row := range listed {
		if here[row.Identity()] || sv.deleted[row.Was] || row.Order > format.MaxOrder() {
			delete(listed, h)
			continue
		}
		s.mask(row)
		sv.rows = append(sv.rows, *row)
	}
}

// mask applies the rules to a row, and reports whether they matched.
func (s *Store) mask(row *format.Row) bool {
	if len(s.rules) == 0 {
		return false
	}
	data, _ := json.Marshal(row) // a row always encodes
	data, places := s.rules.Object(data)
	if len(places) > 0 {
		*row = format.Row{}
		json.Unmarshal(data, row) // cannot fail: masking changed only strings
	}
	return len(places) > 0
}

// searchRow is readRow that also reports whether a redaction matches the object.
func (s *Store) searchRow(h format.Hash, m *masking) (_ format.Row, stale bool, err error) {
	_, data, err := s.objects.Get(h)
	if err != nil {
		return format.Row{}, false, err
	}
	var within []string
	if !s.clean[h] {
		_, within = m.snapshot(data)
	}
	header, err := format.DecodeHeader(data)
	return format.Row{Header: header, Hash: h}, len(within) > 0, asDamage(err)
}

// readRows adds the rows of the objects in hashes, and takes them off listed.
func (s *Store) readRows(sv *survey, hashes []format.Hash, listed map[format.Hash]*format.Row) error {
	// To spare a copy of all rows, they are read into the free capacity of sv.rows, which the
	// caller provides. The appends below then close the gaps that unreadable objects leave.
	rows, errs := sv.rows[len(sv.rows):len(sv.rows)+len(hashes)], make([]error, len(hashes))
	signatures, stale := make([]signature, len(hashes)), make([]bool, len(hashes))
	m := s.masking()
	err := s.opts.read("Reading snapshots", len(hashes), func(i int) error {
		rows[i], stale[i], errs[i] = s.searchRow(hashes[i], m)
		if errs[i] != nil {
			// Take the signature, then read again, so that a copy which finishes in between is noticed.
			signatures[i] = signatureOf(s.objects.File(hashes[i]))
			rows[i], errs[i] = readRow(s.objects, hashes[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, h := range hashes {
		if stale[i] {
			sv.stale = append(sv.stale, h)
		}
		if errs[i] != nil {
			sv.stamp.Unreadable = append(sv.stamp.Unreadable, fileStamp{h, signatures[i]})
			sv.unreadable = append(sv.unreadable, fmt.Errorf("object %s: %w", h.Short(), errs[i]))
			continue
		}
		if row := listed[h]; row != nil {
			rows[i].ID = row.ID // the ID that it had in the folder that the index came from
			delete(listed, h)
		}
		sv.rows = append(sv.rows, rows[i])
	}
	return nil
}
