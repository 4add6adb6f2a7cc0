package app

import (
	"cmp"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Startup starts a session at the command line.
func (p *Project) Startup() (facts *brief.Facts, err error) {
	err = p.update(func(t *tx) error {
		var b brief.Facts
		if err := t.pickUp(&b); err != nil {
			return err
		}
		id := cmp.Or(p.named(t.state), session.NewID(p.now()))
		t.state.Touch(id, session.CLI, p.Branch(), p.now())
		facts = t.facts(id, session.Fresh, b)
		t.state.SetAside = ""
		return nil
	})
	return facts, err
}

// Shutdown saves an auto snapshot, always, and ends the session.
func (p *Project) Shutdown(summary string) (row *format.Row, err error) {
	if err := format.CheckText("the summary", summary); err != nil {
		return nil, err
	}
	err = p.update(func(t *tx) error {
		x := t.act()
		x.EndedAt = p.now()
		row, err = t.autoSave(format.OnShutdown, x, summary)
		return err
	})
	return row, err
}
