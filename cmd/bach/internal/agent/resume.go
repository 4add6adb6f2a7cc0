package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/handoff"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/travel"
	"bach/format"
)

// A ResumeRequest says which work to take in, and for whom.
type ResumeRequest struct {
	Session string           // the start of a session's or a piece's ID; empty for the work that leads
	Handed  *format.Snapshot // a hand-off that is to be taken in, and lead
	In      string           // the host that is about to be started with the briefing, if any
	DryRun  bool
}

// Resume takes sessions in from their hosts' transcripts, and returns the briefing.
func Resume(p *project.Project, req ResumeRequest) (facts *brief.Facts, err error) {
	if err := p.CheckEnabled(); err != nil {
		return nil, err
	}
	found, none := capture.Discover(p)
	if p.AutoSync() && !req.DryRun {
		travel.ExchangeSoon(p, 3*time.Second)
	}
	var named []host.Found
	if req.Session != "" {
		if named, req.Session, err = pick(p, found, req.Session); err != nil {
			return nil, err
		}
	}
	if len(found)+len(named) == 0 && !p.Home.Exists && req.Handed == nil {
		return nil, none
	}
	if !p.Home.Exists && project.IsUserHome(p.Root) { // where a .bach would serve all that lies below
		req.DryRun = true
	}
	err = p.Attempt(req.DryRun, func(t *project.Tx) (err error) {
		var b brief.Facts
		capture.CatchUp(t)
		if !req.DryRun {
			if err := travel.PickUp(t, &b); err != nil {
				return err
			}
		}
		capture.TakeIn(t, found, named...)
		if req.Handed != nil {
			if req.Session, err = handoff.Take(t, req.Handed, req.DryRun); err != nil {
				return err
			}
		}
		if req.Session != "" {
			if b.Lead, err = reopen(t, req.Session); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(t.State.Sessions, func(x session.Session) bool { return x.Goal != "" || x.Reply != "" }) && len(t.State.Work) == 0 {
			if len(t.State.Tasks)+len(t.State.Memory)+len(b.Forks) > 0 {
				return fmt.Errorf("%w; bach startup tells of the tasks, notes and snapshots that are here", none)
			}
			return none
		}
		b.Restored, b.Files, b.Drift = t.State.Restored, slices.Clone(t.State.Files), travel.Drift(t)
		facts = complete(t, "", session.Fresh, b)
		if lead := facts.Story.Lead(); lead != nil && req.In != "" {
			t.State.ExpectHandover(session.Handover{Host: req.In, Session: lead.ID, At: p.Now()})
		}
		if t.Unsaved() && !req.DryRun {
			x := t.State.Session(cmp.Or(facts.Story.Lead(), new(format.Session)).ID)
			facts.Recovered, err = history.AutoSave(t, format.OnRecovery, cmp.Or(x, t.Act()), "")
		}
		return err
	})
	return facts, err
}

// pick returns the whole ID that starts with prefix, and its transcript if there is one.
func pick(p *project.Project, found []host.Found, prefix string) (named []host.Found, id string, err error) {
	named, id, err = capture.Pick(p, found, prefix)
	if !errors.Is(err, session.ErrNoSession) {
		return named, id, err
	}
	lookErr := p.Look(func(t *project.Tx) error {
		x, err := history.FindSession(t, prefix)
		id = x.ID
		if p := t.State.Piece(prefix); p != nil {
			id, err = p.ID, nil
		}
		return err
	})
	if lookErr == nil {
		return nil, id, nil
	}
	return nil, "", withCandidates(p, err)
}

// withCandidates adds the open pieces to the error for an unknown ID.
func withCandidates(p *project.Project, err error) error {
	all, _ := Work(p, false) // without them the error is still true
	var ids []string
	for _, s := range all[:min(len(all), 10)] {
		ids = append(ids, fmt.Sprintf("%s (%s)", phrase.ShortSession(s.ID), phrase.Shorten(s.Title, 40)))
	}
	if len(ids) == 0 {
		return err
	}
	return fmt.Errorf("%w; the open work is %s", err, strings.Join(ids, ", "))
}

// reopen returns the piece of a session, brought back if need be and open again. The
// session that is running this command becomes part of it.
func reopen(t *project.Tx, id string) (piece string, err error) {
	board := t.Board()
	board.DecideCutOff(t.Named(t.State))
	find := func() string {
		if piece := board.PieceOf(id, 0); t.State.Piece(piece) != nil && t.State.Piece(id) == nil {
			return piece
		}
		return cmp.Or(t.State.Piece(id), new(format.Piece)).ID
	}
	if x := t.State.Session(id); find() == "" && (x == nil || x.Work != "") {
		if err := history.BringBack(t, id); err != nil {
			return "", err
		}
	}
	piece = find()
	if x := t.State.Session(id); piece == "" && x != nil {
		piece = id
		t.State.Begin(x, id, x.Goal)
	}
	if piece == "" {
		return "", fmt.Errorf("session %s is another work tree's; run bach resume there", id)
	}
	t.State.Resume(piece, t.Now())
	if acting := t.State.Session(t.Named(t.State)); acting != nil {
		board.MoveTo(acting, piece)
	}
	return piece, nil
}
