package app

import (
	"bytes"

	"bach/cmd/bach/internal/store"
	"bach/format"
)

// Import stores those of the snapshots that are new, and returns their number.
func (p *Project) Import(packed []store.Packed) (int, error) {
	if len(packed) == 0 {
		return 0, nil
	}
	if err := p.Home.Create(); err != nil {
		return 0, err
	}
	return Ask(p, func(st *store.Store) (int, error) { return st.Import(packed) })
}

// Holds reports whether snap is the snapshot h of this project, unchanged but
// for what an import sets.
func (p *Project) Holds(h format.Hash, snap format.Snapshot) bool {
	stored := p.Folder().Recall(h)
	if stored == nil {
		return false
	}
	snap.ID, snap.Trigger, snap.Order, snap.Was = stored.ID, stored.Trigger, stored.Order, stored.Was
	a, errA := stored.Encode()
	b, errB := snap.Encode()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
