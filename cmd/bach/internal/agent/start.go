package agent

import (
	"cmp"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/travel"
	"bach/format"
)

// Startup starts a session at the command line.
func Startup(p *project.Project) (facts *brief.Facts, err error) {
	err = p.Update(func(t *project.Tx) error {
		var b brief.Facts
		if err := travel.PickUp(t, &b); err != nil {
			return err
		}
		id := cmp.Or(p.Named(t.State), session.NewID(p.Now()))
		t.State.Touch(id, session.CLI, p.Branch(), p.Now())
		facts = complete(t, id, session.Fresh, b)
		t.State.NoteSetAside("")
		return nil
	})
	return facts, err
}

// Shutdown saves an auto snapshot, always, and ends the session.
func Shutdown(p *project.Project, summary string) (row *format.Row, err error) {
	if err := format.CheckText("the summary", summary); err != nil {
		return nil, err
	}
	err = p.Update(func(t *project.Tx) error {
		x := t.Act()
		x.End(p.Now())
		row, err = history.AutoSave(t, format.OnShutdown, x, summary)
		return err
	})
	return row, err
}
