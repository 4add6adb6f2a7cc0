// Package resume passes work on: it briefs the next session from the hosts' transcripts, starts and ends
// sessions at the command line, and builds hand-offs for a colleague.
package resume

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/handoff"
	"bach/cmd/bach/internal/app/pieces"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Request says which work to take in, and for whom.
type Request struct {
	Session string           // the start of a session's or a piece's ID; empty for the work that leads
	Handed  *format.Snapshot // a hand-off to import; its piece then leads
	In      string           // the host that is about to be started with the briefing, if any

	received bool // the sync has just been waited for
}

// Resume takes sessions in from their hosts' transcripts, and returns the briefing.
func Resume(p *project.Project, req Request) (facts *brief.Facts, err error) {
	if err := p.CheckEnabled(); err != nil {
		return nil, err
	}
	found, errNoSessions := capture.Discover(p)
	if p.AutoSync() && !p.DryRun() && !req.received {
		travel.ExchangeSoon(p, 3*time.Second)
	}
	var named []host.Found
	if req.Session != "" {
		if named, req.Session, err = pick(p, found, req.Session); err != nil {
			return nil, err
		}
	}
	if len(found)+len(named) == 0 && !p.Home.Exists && req.Handed == nil {
		return nil, errNoSessions
	}
	if !p.Home.Exists && project.IsUserHome(p.Root) { // a .bach there would capture every project below it
		p = p.ReadOnly()
	}
	var arrivals travel.Arrivals
	arrive := func(t *txn.Tx) (err error) {
		if !p.DryRun() {
			if err := arrivals.PickUp(t); err != nil {
				return err
			}
		}
		t.TakeIn(found, named...)
		if req.Handed != nil {
			req.Session = handoff.Disarm(t, req.Handed)
			_, err = handoff.Take(t, req.Handed)
		}
		return err
	}
	audience := txn.ToPerson
	if req.Session != "" || req.Handed != nil { // the caller's session is to join that work
		audience = txn.ToCaller
	}
	err = txn.Update(p, txn.Options{Arrive: arrive, Audience: audience}, func(t *txn.Tx) (err error) {
		facts, err = req.tell(t, arrivals, errNoSessions)
		return err
	})
	return facts, err
}

// errNothingSaid reports that no session has said anything here.
type errNothingSaid struct{ error }

// tell returns the briefing, or an error that wraps errNoSessions if there is no work to tell of.
func (req Request) tell(t *txn.Tx, arrivals travel.Arrivals, errNoSessions error) (_ *brief.Facts, err error) {
	var piece string
	if req.Session != "" {
		if piece, err = reopen(t, req.Session); err != nil {
			return nil, err
		}
	}
	spoke := func(x session.Session) bool { return x.Goal != "" || x.Reply != "" }
	if s := t.State; !slices.ContainsFunc(s.Sessions, spoke) && len(s.Work) == 0 {
		if len(s.Tasks)+len(s.Memory)+len(arrivals.Forks) > 0 {
			errNoSessions = fmt.Errorf("%w; bach startup tells of the tasks, notes and snapshots that are here",
				errNoSessions)
		}
		return nil, errNothingSaid{errNoSessions}
	}
	arrivals.Found = travel.FoundNow(t) // with the files of the sessions that have been taken in
	facts := briefing.Gather(t, briefing.Request{Occasion: session.Fresh, Lead: piece, Arrivals: arrivals})
	facts.HandOver = handOverNotes(t, facts.Story.Lead())
	lead := cmp.Or(facts.Story.Lead(), new(format.Session))
	if lead.ID != "" && req.In != "" {
		t.State.ExpectHandover(session.Handover{Host: req.In, Session: lead.ID, At: t.Project.Now()})
	}
	recovered, err := snapshot.Recover(t, t.State.Session(lead.ID))
	facts.Recovered = cmp.Or(recovered, facts.Recovered)
	return facts, err
}

// pick returns the full session or piece ID that starts with prefix, and its transcript if there is one.
func pick(p *project.Project, found []host.Found, prefix string) (named []host.Found, id string, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) (err error) {
		ids := t.State.SessionAndPieceIDs()
		if named, id, err = capture.Pick(ids, found, prefix); !errors.Is(err, session.ErrNoSession) {
			return err
		}
		if err := t.CheckIsHere(prefix); err != nil {
			return err
		}
		older, _ := snapshot.OlderWork(t, map[string]bool{}) // without them, err stands
		if i := slices.IndexFunc(older, func(s work.Summary) bool { return phrase.ShortSession(s.ID) == prefix }); i >= 0 {
			id = older[i].ID
			return nil
		}
		if x, unknown := snapshot.FindSession(t, prefix); unknown == nil {
			id, err = x.ID, nil
		}
		return err
	})
	if errors.Is(err, session.ErrNoSession) {
		err = withCandidates(p, err)
	}
	return named, id, err
}

// withCandidates adds the open pieces to the error for an unknown ID.
func withCandidates(p *project.Project, err error) error {
	all, _ := pieces.List(p, false) // without them the error is still true
	var ids []string
	for _, s := range all[:min(len(all), 10)] {
		ids = append(ids, fmt.Sprintf("%s (%s)", phrase.ShortSession(s.ID), phrase.Shorten(s.Title, 40)))
	}
	if len(ids) == 0 {
		return err
	}
	return fmt.Errorf("%w; the open work is %s", err, strings.Join(ids, ", "))
}

// reopen reopens the piece of a session, restoring it from a snapshot if need be. The session that is running
// this command joins it.
func reopen(t *txn.Tx, id string) (piece string, err error) {
	board := t.Board()
	find := func() string {
		if piece := board.PieceOf(id, 0); t.State.Piece(piece) != nil && t.State.Piece(id) == nil {
			return piece
		}
		return cmp.Or(t.State.Piece(id), new(format.Piece)).ID
	}
	if x := t.State.Session(id); find() == "" && (x == nil || x.Work != "") || lacksSessions(t, find()) {
		if err := snapshot.RestoreSession(t, cmp.Or(find(), id)); err != nil {
			return "", err
		}
	}
	piece = find()
	if x := t.State.Session(id); piece == "" && x != nil {
		piece = id
		t.State.Begin(x, id, x.Goal, "")
	}
	if piece == "" {
		return "", fmt.Errorf("session %s is another work tree's; run bach resume there", phrase.ShortSession(id))
	}
	t.State.Resume(piece, t.Project.Now())
	if acting := t.State.Session(t.Caller()); acting != nil {
		board.MoveTo(acting, piece)
	}
	return piece, nil
}

// lacksSessions reports whether a piece that was once finished may have sessions that only older snapshots hold. One
// that lists no past sessions was finished without keeping its words.
func lacksSessions(t *txn.Tx, id string) bool {
	p := t.State.Piece(id)
	return p != nil && p.DoneAt != 0 && (len(p.Past) == 0 || slices.ContainsFunc(p.Past, func(id string) bool {
		return t.State.Session(id) == nil
	}))
}
