package app

import (
	"slices"

	"bach/cmd/bach/internal/store"
	"bach/format"
)

// Delete moves the snapshots that refs mean to the trash, all or none.
func (p *Project) Delete(refs []string, dryRun bool) (rows []format.Row, err error) {
	err = p.withStore(func(st *store.Store) error {
		for _, ref := range refs {
			row, err := st.Only(ref, p.Home.Line)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(rows, func(other format.Row) bool { return other.Hash == row.Hash }) {
				rows = append(rows, row)
			}
		}
		return st.Delete(rows, dryRun)
	})
	return rows, err
}

// Prune deletes the auto snapshots that keep does not cover, but never one
// that a live state came from or whose edits it is waiting for.
func (p *Project) Prune(keep store.Retention, dryRun bool) (rows []format.Row, err error) {
	if !p.Home.Exists {
		return nil, nil
	}
	err = p.attempt(dryRun, func(t *tx) error {
		st, err := t.store()
		if err != nil {
			return err
		}
		var parents []format.Hash
		for _, line := range t.allLines() {
			parents = append(parents, line.state.Parent, line.state.EditsWaiting)
		}
		if rows, err = st.Prunable(keep, parents); err != nil {
			return err
		}
		return st.Delete(rows, dryRun)
	})
	return rows, err
}

// Undelete brings a snapshot back from the trash. If the live state came from
// it, it does so again.
func (p *Project) Undelete(ref string) (row format.Row, err error) {
	if !p.Home.Exists {
		return row, store.ErrEmpty
	}
	err = p.update(func(t *tx) error {
		st, err := t.store()
		if err != nil {
			return err
		}
		var was format.Row
		was, row, err = st.Undelete(ref)
		for _, line := range t.allLines() {
			if err == nil && line.state.Parent == was.Identity() {
				line.state.Parent, line.altered = row.Hash, true
			}
		}
		return err
	})
	return row, err
}

// Trash returns the deleted snapshots that this machine still has, newest first.
func (p *Project) Trash() ([]format.Row, error) { return ask(p, (*store.Store).Trash) }

// EmptyTrash removes those for good, and returns them.
func (p *Project) EmptyTrash(dryRun bool) ([]format.Row, error) {
	return ask(p, func(st *store.Store) ([]format.Row, error) { return st.EmptyTrash(dryRun) })
}
