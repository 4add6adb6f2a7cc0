package hook

import (
	"time"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// FinishPending does what hooks have left undone in all lines, and applies a redaction that has arrived. It
// waits only briefly for a lock: its holder, or the next command, does the same.
func FinishPending(p *project.Project) {
	FinishPendingElsewhere(p)
	finishPendingIn(p, p)
}

// FinishPendingElsewhere is [FinishPending] without p's own line, for a command that is about to save that.
func FinishPendingElsewhere(p *project.Project) {
	txn.ApplyArrivedRules(p)
	for _, q := range p.OtherProjects() {
		finishPendingIn(p, q)
	}
}

func finishPendingIn(p, line *project.Project) {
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
