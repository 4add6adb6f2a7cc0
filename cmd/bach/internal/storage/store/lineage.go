package store

import (
	"slices"
	"sync"

	"bach/format"
	"bach/index"
)

// A Lineage answers questions about ancestry, through deleted snapshots too. It
// reads the index from its end, and only as far as it has to.
type Lineage struct {
	store *Store
	nodes map[format.Hash]node
	read  int // how many rows have been read; negative once all have
}

// A node is a snapshot's place in history. A child has a higher order than its
// parents, and 0 means that the order is not known.
type node struct {
	parents []format.Hash
	order   int64
}

// Lineage returns the ancestry of the snapshots as they are now.
func (s *Store) Lineage() *Lineage { return &Lineage{store: s, nodes: map[format.Hash]node{}} }

func (l *Lineage) node(h format.Hash) node {
	n, known := l.nodes[h]
	if !known && l.store.Deleted(h) {
		n, known = l.store.deletedNode(h), true
		l.nodes[h] = n
	}
	present := sync.OnceValue(func() bool { return l.store.Has(l.store.CurrentHash(h)) })
	for ; !known && l.read >= 0 && present(); n, known = l.nodes[h] {
		limit := max(16, 8*l.read)
		rows, _ := l.store.Find(index.Query{Limit: limit}) // what cannot be read has no parents
		for _, row := range rows[min(l.read, len(rows)):] {
			l.nodes[row.Identity()] = node{row.Parents(), row.Order}
		}
		l.read = limit
		if len(rows) < limit {
			l.read = -1
		}
	}
	return n
}

// deletedNode prefers the object, as a marker has only the first parent.
func (f Folder) deletedNode(h format.Hash) node {
	if row, err := readRow(f.trash, h); err == nil {
		return node{row.Parents(), row.Order}
	}
	return node{parents: (&format.Header{Parent: f.marker(h).Parent}).Parents()}
}

// walk calls visit once for each of from and their ancestors, nearest first, but
// goes no further from one for which it returns false. Hashes rule out a cycle
// among objects, but not among markers, which anyone can write.
func walk(from []format.Hash, parents func(format.Hash) []format.Hash, visit func(format.Hash) bool) {
	seen := map[format.Hash]bool{{}: true}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if h := queue[0]; !seen[h] {
			seen[h] = true
			if visit(h) {
				queue = append(queue, parents(h)...)
			}
		}
	}
}

func (l *Lineage) parents(h format.Hash) []format.Hash { return l.node(h).parents }

// Reaches reports whether ancestor is one of from, or one of them comes from it.
// Everything comes from the zero Hash.
func (l *Lineage) Reaches(from []format.Hash, ancestor format.Hash) bool {
	if ancestor.IsZero() || slices.Contains(from, ancestor) {
		return true
	}
	found, floor := false, l.node(ancestor).order
	walk(from, l.parents, func(h format.Hash) bool {
		found = found || h == ancestor
		if found {
			return false
		}
		order := l.node(h).order
		return order == 0 || order >= floor
	})
	return found
}

// Base returns the merge base of ours and theirs: their latest readable common ancestor, or nil.
func (l *Lineage) Base(ours []format.Hash, theirs format.Hash) (base *format.Snapshot) {
	common := map[format.Hash]bool{}
	walk(ours, l.parents, func(h format.Hash) bool {
		common[h] = true
		return true
	})
	walk([]format.Hash{theirs}, l.parents, func(h format.Hash) bool {
		if !common[h] {
			return true
		}
		snap := l.store.Lookup(h)
		if snap != nil && (base == nil || snap.Order > base.Order) {
			base = snap
		}
		return snap == nil
	})
	return base
}

// walkParents visits the parents of a row, and in turn the parents of those that are deleted.
func (s *Store) walkParents(sv *survey, row format.Row, visit func(format.Hash)) {
	const furthest = 1000
	steps := 0
	parents := func(h format.Hash) []format.Hash { return s.deletedNode(h).parents }
	walk(row.Parents(), parents, func(h format.Hash) bool {
		visit(h)
		steps++
		return sv.deleted[h] && steps < furthest
	})
}
