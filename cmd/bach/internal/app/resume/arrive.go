package resume

import (
	"errors"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/handoff"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// WithChanges receives, checks out the work's branch and applies its edits, and then is [Resume]. file is the name
// of the request's hand-off, as typed. applied is nil if there was nothing to apply; with an error, it has been done
// all the same.
func WithChanges(p *project.Project, req Request, file string) (_ *brief.Facts, applied *travel.Applied, err error) {
	if err := p.CheckEnabled(); err != nil {
		return nil, nil, err
	}
	if req.Handed == nil {
		if err := travel.Receive(p); err != nil {
			p.Options.Warnf("%v", err)
		}
	}
	if req.received = true; p.Home.Exists || req.Handed != nil {
		if applied, err = arrive(p, &req, file); err != nil {
			return nil, applied, err
		}
	}
	if applied != nil && !p.DryRun() { // what the project knows of git is out of date
		session := p.Session
		if p, err = project.Find(p.Dir, p.Options); err != nil {
			return nil, applied, err
		}
		p.Session = session
	}
	facts, err := Resume(p, req)
	if applied != nil && errors.As(err, new(errNothingSaid)) {
		facts, err = briefing.Brief(p, "")
	}
	return facts, applied, err
}

// arrive takes a hand-off in too, and then makes the request name its piece.
func arrive(p *project.Project, req *Request, file string) (applied *travel.Applied, err error) {
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) (err error) {
		arrival := travel.ArriveRequest{Handed: req.Handed, File: file}
		if req.Session != "" {
			if arrival.Branch = branchOf(t, req.Session); arrival.Branch == "" {
				p.Options.Warnf("no edits are applied, as no branch is known for %s; "+
					"without an ID, the newest from elsewhere are", req.Session)
				return nil
			}
		}
		if snap := req.Handed; snap != nil && snap.Summary.Changes != nil {
			piece := handoff.Disarm(t, snap)
			arrival.TakeIn = func() (format.Row, error) {
				if !p.DryRun() {
					req.Handed, req.Session = nil, piece
				}
				return handoff.Take(t, snap)
			}
		}
		applied, err = travel.Arrive(t, arrival)
		return err
	})
	return applied, err
}

// branchOf returns the branch of a piece or a session, or "" if none is known by that ID.
func branchOf(t *txn.Tx, id string) string {
	if piece := t.State.Piece(id); piece != nil {
		return piece.Branch
	}
	x, _ := snapshot.FindSession(t, id) // Resume says that it is unknown
	return x.Branch
}
