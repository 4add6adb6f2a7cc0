package agent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/travel"
	"bach/format"
)

// A ResumeRequest says which session to take in, and for whom.
type ResumeRequest struct {
	Session string // the start of an ID; empty for the latest
	In      string // the host that is about to be started with the briefing, if any
	DryRun  bool
}

// Resume takes a session in from its host's transcript, and returns the briefing.
func Resume(p *project.Project, req ResumeRequest) (facts *brief.Facts, err error) {
	found, none := capture.Discover(p)
	if req.Session != "" {
		if found, req.Session, err = capture.Pick(p, found, req.Session); err != nil {
			return nil, err
		}
	}
	if p.AutoSync() && !req.DryRun {
		travel.ExchangeSoon(p, 3*time.Second)
	}
	if len(found) == 0 && !p.Home.Exists {
		return nil, none
	}
	if !p.Home.Exists && project.IsUserHome(p.Root) { // where a .bach would serve all that lies below
		req.DryRun = true
	}
	err = p.Attempt(req.DryRun, func(t *project.Tx) (err error) {
		b := brief.Facts{Lead: req.Session}
		capture.CatchUp(t)
		if !req.DryRun {
			err = travel.PickUp(t, &b)
		}
		capture.TakeIn(t, found)
		if x := t.State.Session(req.Session); x != nil { // so that later briefings go on from it too
			t.State.Touch(x.ID, x.Host, x.Branch, x.UpdatedAt)
		}
		lead := t.State.Story(req.Session, p.Branch(), t.Abridged).Lead()
		if lead == nil && err == nil && len(t.State.Tasks)+len(t.State.Memory)+len(b.Forks) > 0 {
			return fmt.Errorf("%w; bach startup tells of the tasks, notes and snapshots that are here", none)
		}
		if lead == nil || err != nil {
			return cmp.Or(err, none)
		}
		b.Restored, b.Files, b.Drift = t.State.Restored, slices.Clone(t.State.Files), travel.Drift(t)
		if t.Unsaved() && !req.DryRun {
			b.Recovered, err = history.AutoSave(t, format.OnRecovery, t.State.Session(lead.ID), "")
		}
		facts = complete(t, "", session.Fresh, b)
		if req.In != "" {
			t.State.Handover = &session.Handover{Host: req.In, Session: lead.ID, At: p.Now()}
		}
		return err
	})
	return facts, err
}
