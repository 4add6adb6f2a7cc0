package snapshot

import (
	"slices"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Delete moves the snapshots that refs mean to the trash, all or none.
func Delete(p *project.Project, refs []string) (rows []format.Row, err error) {
	err = p.WithStore(func(st *store.Store) error {
		for _, ref := range refs {
			row, err := st.Unique(ref, p.Home.Line)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(rows, func(other format.Row) bool { return other.Hash == row.Hash }) {
				rows = append(rows, row)
			}
		}
		return st.Delete(rows, p.DryRun())
	})
	return rows, err
}

// Prune deletes the auto snapshots that keep does not cover, but never a live state's parent, or one whose
// edits are still to be applied.
func Prune(p *project.Project, keep store.Retention) (rows []format.Row, err error) {
	if !p.Home.Exists {
		return nil, nil
	}
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		st, err := t.Store()
		if err != nil {
			return err
		}
		var parents []format.Hash
		for _, line := range t.Lines() {
			parents = append(parents, line.State.Parent)
			if line.Project.GitRoot == "" {
				continue
			}
			for _, row := range files.Unapplied(line.Project, st, false) {
				parents = append(parents, row.Identity())
			}
		}
		if rows, err = st.Prunable(keep, parents); err != nil {
			return err
		}
		return st.Delete(rows, p.DryRun())
	})
	return rows, err
}

// Undelete brings a snapshot back from the trash. If it was a live state's parent, it becomes that again.
func Undelete(p *project.Project, ref string) (row format.Row, err error) {
	if !p.Home.Exists {
		return row, store.ErrEmpty
	}
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		st, err := t.Store()
		if err != nil {
			return err
		}
		var was format.Row
		was, row, err = st.Undelete(ref)
		for _, line := range t.Lines() {
			if err == nil && line.State.ReplaceParent(was.Identity(), row.Hash) {
				line.Changed = true
			}
		}
		return err
	})
	return row, err
}

// Trash returns the deleted snapshots that this machine still has, newest first.
func Trash(p *project.Project) ([]format.Row, error) { return project.Query(p, (*store.Store).Trash) }

// EmptyTrash removes the deleted snapshots for good, and returns them.
func EmptyTrash(p *project.Project) ([]format.Row, error) {
	return project.Query(p, func(st *store.Store) ([]format.Row, error) { return st.EmptyTrash(p.DryRun()) })
}
