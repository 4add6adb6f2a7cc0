package status

import (
	"slices"

	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Sessions returns the sessions of all lines, this one's first, and the ID of the one that commands act for.
func Sessions(p *project.Project) (records []format.Session, current string, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) error {
		current = p.Actor(t.State)
		for _, line := range t.Lines() {
			for _, x := range line.State.Sessions {
				if !slices.ContainsFunc(records, func(r format.Session) bool { return r.ID == x.ID }) {
					records = append(records, x.Session)
				}
			}
		}
		return nil
	})
	return records, current, err
}
