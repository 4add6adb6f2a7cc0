package agent

import (
	"time"

	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/files"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/travel"
	"bach/format"
)

// Settle does what hooks have left undone in all lines, and applies a redaction that
// has arrived. It hardly waits for a lock: whoever has it sees to that, or comes next.
func Settle(p *project.Project) {
	SettleOthers(p)
	settle(p, p)
}

// SettleOthers is Settle for a command that is about to see to its own line.
func SettleOthers(p *project.Project) {
	p.ApplyArrivedRules()
	for _, q := range p.OtherProjects() {
		settle(p, q)
	}
}

func settle(p, line *project.Project) {
	if !line.Home.Exists || !line.Behind() {
		return
	}
	hurried := *line
	hurried.Options.Wait = 100 * time.Millisecond
	t := hurried.Begin()
	err := t.Run(func(t *project.Tx) error {
		if err := saveOwed(t); err != nil {
			t.Options.Warnf("%v", err)
		}
		return nil
	})
	if err == nil && t.Saved && p.AutoSync() {
		travel.ExchangeSoon(p, 0)
	}
}

// saveOwed takes the snapshot that an event has called for. If the index cannot be
// had, it stays owed.
func saveOwed(t *project.Tx) (err error) {
	owed := t.State.SaveOwed
	if owed == nil {
		return nil
	}
	capture.CatchUp(t)
	choiceTravels := owed.Trigger == format.OnShutdown && t.State.Chosen
	if x := t.State.Session(owed.Session); x != nil && (t.Unsaved() || choiceTravels || files.Unsaved(t, files.AutoCarrying(t.Project))) {
		_, err = history.AutoSave(t, owed.Trigger, x, "")
	}
	if !project.Busy(err) {
		t.State.DropOwedSave()
	}
	return err
}
