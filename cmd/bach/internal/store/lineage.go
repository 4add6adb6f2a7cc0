package store

import (
	"iter"

	"bach/format"
	"bach/index"
)

// A Lineage answers questions about ancestry, through deleted snapshots too.
type Lineage struct {
	folder  Folder
	parents map[format.Hash]format.Hash
}

// Lineage reads the parent of every snapshot.
func (s *Store) Lineage() (Lineage, error) {
	l := Lineage{s.Folder, make(map[format.Hash]format.Hash, s.Count())}
	_, err := s.Find(index.Query{Match: func(row format.Row) bool {
		l.parents[row.Hash] = row.Parent
		return false
	}})
	return l, err
}

// line yields h and its ancestors, nearest first. Hashes rule out a cycle among
// objects, but not among markers, which anyone can write.
func (l Lineage) line(h format.Hash) iter.Seq[format.Hash] {
	return func(yield func(format.Hash) bool) {
		for seen := map[format.Hash]bool{{}: true}; !seen[h] && yield(h); {
			seen[h] = true
			if parent, listed := l.parents[h]; listed {
				h = parent
			} else {
				h = l.folder.marker(h).Parent
			}
		}
	}
}

// Descends reports whether h is ancestor or comes from it. Everything comes
// from the zero Hash.
func (l Lineage) Descends(h, ancestor format.Hash) bool {
	for next := range l.line(h) {
		if next == ancestor {
			return true
		}
	}
	return ancestor.IsZero()
}

// Base returns the nearest readable common ancestor of a and b, or nil.
func (l Lineage) Base(a, b format.Hash) *format.Snapshot {
	ofA := map[format.Hash]bool{}
	for h := range l.line(a) {
		ofA[h] = true
	}
	for h := range l.line(b) {
		if ofA[h] {
			if snap := l.folder.Recall(h); snap != nil {
				return snap
			}
		}
	}
	return nil
}
