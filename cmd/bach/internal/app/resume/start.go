package resume

import (
	"cmp"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Startup starts a session at the command line.
func Startup(p *project.Project) (facts *brief.Facts, err error) {
	req := briefing.Request{Occasion: session.Fresh}
	arrive := func(t *txn.Tx) error {
		if err := req.Arrivals.PickUp(t); err != nil {
			return err
		}
		req.Viewer = cmp.Or(t.Caller(), session.NewID(p.Now()))
		t.State.Touch(req.Viewer, session.CLI, p.Branch(), p.Now())
		return nil
	}
	audience := func(*txn.Tx) work.Audience { return work.Listener(req.Viewer) }
	err = txn.Update(p, txn.Options{Arrive: arrive, Audience: audience}, func(t *txn.Tx) error {
		facts = briefing.Gather(t, req)
		t.State.Session(req.Viewer).NoteBriefedOn(facts.Continues())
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
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		x := t.Act()
		x.End(p.Now())
		row, err = snapshot.AutoSave(t, format.OnShutdown, x, summary)
		return err
	})
	return row, err
}
