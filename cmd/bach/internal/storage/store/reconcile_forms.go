package store

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A redaction gives a snapshot a new form, with another hash and the same identity.

// reconcileForms applies the redactions to the objects that a survey has read: it
// rewrites stale copies, keeps one form of each snapshot, and passes a deletion on to
// all its forms. It reports whether the folder has to be surveyed again.
func (s *Store) reconcileForms(sv *survey) (again bool, err error) {
	if s.index.ReadOnly() != nil {
		return false, nil
	}
	if len(s.rules) > 0 {
		again, err = s.rewriteStale(sv)
		if again || err != nil {
			return again, err
		}
	}
	return s.keepOneForm(sv)
}

// rewriteStale applies the rules to the objects that they match, and reports whether any has been replaced.
func (s *Store) rewriteStale(sv *survey) (replaced bool, err error) {
	m, stale := s.masking(), slices.Concat(sv.stale, sv.toTrash)
	moved, err := m.dropSilenced(s.objects, stale, s.opts, false)
	if moved && err == nil { // any snapshot may name a blob that has gone
		stale, err = slices.Concat(sv.present, sv.toTrash), m.dropMoved(s.withBackup(), s.opts)
	}
	if err != nil {
		return false, err
	}
	matches, err := rewrite(s.objects, stale, m, s.opts, false)
	return slices.ContainsFunc(matches, func(p Match) bool { return !p.now.IsZero() }), err
}

// keepOneForm removes all but the best form of each rewritten snapshot, and deletes that
// too if the first form is deleted.
func (s *Store) keepOneForm(sv *survey) (changed bool, err error) {
	forms := map[format.Hash]format.Hash{} // the best, by identity
	for _, row := range sv.rows {
		if row.Was.IsZero() || !s.Has(row.Hash) {
			continue
		}
		if best, known := forms[row.Was]; !known || s.isBetterForm(row.Hash, best) {
			forms[row.Was] = row.Hash
		}
	}
	batch := s.opts.Disk.Batch()
	for _, row := range sv.rows {
		switch best, rewritten := forms[row.Identity()]; {
		case err != nil || !rewritten || !s.Has(row.Hash):
		case best != row.Hash:
			changed, err = true, s.opts.Disk.Remove(s.objects.File(row.Hash))
		case sv.deleted[row.Was]:
			changed, err = true, s.putMarker(batch, row.Hash, s.marker(row.Was))
		}
	}
	return changed, cmp.Or(err, batch.Commit())
}

// noteRewritten keeps a line "OLD NEW" for each snapshot that a redaction has
// rewritten, so that one can be found by its identity without the index.
func (s *Store) noteRewritten(rows []format.Row) error {
	var text []byte
	for _, row := range rows {
		if !row.Was.IsZero() {
			text = fmt.Appendf(text, "%s %s\n", row.Was, row.Hash)
		}
	}
	file := s.home.File(disk.Rewritten)
	if bytes.Equal(file.Content(), text) {
		return nil
	}
	return file.Write(text)
}

// CurrentHash returns the hash that the snapshot with this identity has now.
func (f Folder) CurrentHash(h format.Hash) format.Hash {
	if h.IsZero() || f.bare() || f.Has(h) {
		return h
	}
	_, rest, _ := bytes.Cut(f.home.File(disk.Rewritten).Content(), []byte(h.String()+" "))
	now, _ := format.ParseHash(string(rest[:min(len(rest), 2*len(h))]))
	return cmp.Or(now, h)
}

// isBetterForm reports whether a is to be kept rather than b, another form of its snapshot.
func (s *Store) isBetterForm(a, b format.Hash) bool {
	lacks := func(h format.Hash) int {
		_, data, err := s.strict().objects.Get(h)
		if err != nil { // a damaged form never wins over one that can be read
			return math.MaxInt
		}
		return len(needsOf(s.strict()).add(data))
	}
	return cmp.Or(cmp.Compare(lacks(a), lacks(b)), a.Compare(b)) < 0
}
