package hook

import (
	"time"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// FinishPending does what hooks have left undone in all lines, and applies a redaction that
// has arrived. It hardly waits for a lock: whoever has it sees to that, or comes next.
func FinishPending(p *project.Project) {
	FinishPendingElsewhere(p)
	settle(p, p)
}

// FinishPendingElsewhere is Settle for a command that is about to see to its own line.
func FinishPendingElsewhere(p *project.Project) {
	txn.ApplyArrivedRules(p)
	for _, q := range p.OtherProjects() {
		settle(p, q)
	}
}

func settle(p, line *project.Project) {
	if !line.Home.Exists || !line.HasPendingWork() {
		return
	}
	hurried := *line
	hurried.Options.Wait = 100 * time.Millisecond
	saved := false
	err := txn.Update(&hurried, txn.Options{}, func(t *txn.Tx) error {
		if err := snapshot.SaveOwed(t); err != nil {
			p.Options.Warnf("%v", err)
		}
		saved = t.Saved
		return nil
	})
	if err == nil && saved && p.AutoSync() {
		travel.ExchangeSoon(p, 0)
	}
}
