package setup

import (
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// Init makes .bach, and marks all that is in it as the user's own. With git it lets this clone track the
// snapshots.
func Init(p *project.Project, git bool) error {
	if err := p.Init(git); err != nil {
		return err
	}
	for _, line := range append(p.OtherProjects(), p) {
		if s, _, err := line.Home.ReadState(); err != nil || !s.Foreign {
			continue
		}
		err := txn.Update(line, txn.Options{}, func(t *txn.Tx) error {
			t.State.NoteForeign(false)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
