// Package hook answers the hosts' hooks. An event is logged before anything else is tried, so no lock or
// slow disk loses it.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// A hook is one event on its way from a host to the live state.
type hook struct {
	session.Event
	auto      bool     // automatic sync is on
	returning bool     // the prompt is its session's first or follows a pause, so work may have gone on elsewhere
	unsynced  bool     // the sync did not finish in time
	git       *txn.Git // started, if the event needs it

	arrivals   travel.Arrivals
	first      bool // it is its session's first prompt, whether or not the state has that session
	newcomer   bool // it is the first prompt of a session that the state already has
	latePickUp bool // work is to be picked up for this prompt, as it is at a session's start
	worded     *Briefing
}

// Record logs an event from a host, and returns the briefing that is due, or nil. The
// event is kept, and a briefing given, even if the error says that a snapshot could
// not be saved or the state could not be locked.
func Record(p *project.Project, e session.Event) (*Briefing, error) {
	e.At = p.Now()
	h := newHook(p, e)
	if e.Kind.IsPrelude() && !h.Sends {
		return nil, files.Note(p, e, nil)
	}
	if e.Kind.IsPrelude() { // only the save is wanted, as the call may yet be refused
		h.Kind, h.Heard = session.Tool, nil
	}
	// git is started before the lock is taken, and once for the journal and the save.
	var status func() repo.Status
	if e.Kind == session.Start || e.Kind == session.Compact {
		h.git.Start()
	} else if h.Sends {
		status = p.Status(max(files.GitTimeout, p.Options.GitLimit))
		h.git = txn.NewGit(p, worktree.WithTimeout(status, p.Options.GitLimit))
	}
	// The journal has a copy of the project, which the event's transaction may change.
	beside := p.Independent()
	noted := parallel.Go(func() error { return files.Note(beside, e, status) })
	started := startUnannounced(p, e)
	facts, err := h.record(p)
	return h.word(facts), errors.Join(started, err, noted())
}

func newHook(p *project.Project, e session.Event) *hook {
	h := &hook{Event: e, auto: p.AutoSync(), git: txn.NewGit(p, nil)}
	midTurn := e.Kind == session.Tool || e.Kind.IsPrelude()
	h.Sends = h.auto && (!midTurn || overdue(p))
	h.returning = h.auto && (e.Kind == session.Prompt && isReturning(p, e.Session) || e.Kind == session.Wake)
	return h
}

// startUnannounced records the start of a session whose host has no event for one, if e is the session's
// first event. The briefing is then due with e.
func startUnannounced(p *project.Project, e session.Event) error {
	if e.Kind != session.Prompt || e.Occasion == "" {
		return nil
	}
	if s, _, err := p.Home.ReadState(); err == nil && s.Session(e.Session) != nil {
		return nil
	}
	e.Kind, e.Late, e.Heard = session.Start, true, nil
	e.Digest = ^e.Digest // with the same digest, the prompt would be taken for a repeat of this event
	_, err := newHook(p, e).record(p)
	return err
}

func (h *hook) record(p *project.Project) (*brief.Facts, error) {
	h.Branch, h.Files = p.Branch(), slices.Clone(h.Files)
	if h.Kind == session.Start || h.Kind == session.Prompt {
		h.Head = p.HeadCommit()
	}
	p.Fingerprint(h.Files)
	flush, err := p.Independent().Log(&h.Event)
	if err != nil {
		return h.dueBriefingUnlocked(p), fmt.Errorf("its %s event is lost: %w", h.Kind, err)
	}
	// Edits are frequent and need no answer, so they are only logged: the next event replays them.
	if h.Kind == session.Echo || h.Kind == session.Tool && len(h.Tasks) == 0 && p.Home.Exists && !h.Sends {
		return nil, flush()
	}
	if h.returning || h.auto && h.Kind == session.Start {
		h.unsynced = !travel.ExchangeSoon(p, travel.HookWait(p))
	}
	flushed := parallel.Go(flush)
	facts, sends, err := h.run(p, flushed)
	if err = cmp.Or(err, flushed()); h.auto && sends {
		travel.ExchangeSoon(p, 0)
	}
	return facts, err
}

// isReturning reports whether a prompt is its session's first, or nothing has happened here for a while.
func isReturning(p *project.Project, id string) bool {
	const pause = 5 * time.Minute
	s, _, err := p.Home.ReadState()
	if err != nil || len(s.Sessions) == 0 {
		return false
	}
	x := s.Session(id)
	return x != nil && x.Goal == "" || p.Now().Sub(s.Sessions[0].UpdatedAt) > pause
}

// overdue reports whether a turn has gone on for so long that its work is to be sent before it ends.
func overdue(p *project.Project) bool {
	info := p.Home.StateFile().Info()
	return info != nil && time.Since(info.ModTime()) > time.Minute
}
