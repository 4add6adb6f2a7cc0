// Package agent serves sessions: it answers their hooks, starts and resumes them, and
// gathers the facts of their briefings.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/files"
	"bach/cmd/bach/internal/logs"
	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/travel"
	"bach/cmd/bach/internal/worktree"
)

// A hook is one event on its way from a host to the live state.
type hook struct {
	session.Event
	auto     bool                   // automatic sync is on
	back     bool                   // a prompt opens its session or follows a pause, so work may have gone on elsewhere
	unsynced bool                   // there was no time for all that the other side of the sync has
	status   func() worktree.Status // git's, if it has been started
}

// Record logs an event from a host, and returns the briefing that is due, or nil. The
// event is kept, and a briefing given, even if the error says that a snapshot could
// not be saved or the state could not be locked.
func Record(p *project.Project, e session.Event) (*brief.Facts, error) {
	h := newHook(p, e)
	if e.Kind == session.Shell && !h.Sends {
		return nil, files.Checkpoint(p, e, nil)
	}
	if e.Kind == session.Shell { // only the save is wanted, as the command may yet be refused
		h.Kind, h.Heard = session.Tool, nil
	}
	// git is started before the lock is taken, and once for the checkpoint and the save.
	var status func() worktree.Status
	if e.Kind == session.Start || e.Kind == session.Compact {
		h.status = p.Status(p.Options.GitLimit)
	} else if h.Sends {
		status = p.Status(max(files.Patience, p.Options.GitLimit))
		h.status = worktree.Within(status, p.Options.GitLimit)
	}
	// The checkpoint has a copy of the project, which the event's turn may change.
	beside := p.Independent()
	checkpointed := parallel.Go(func() error { return files.Checkpoint(beside, e, status) })
	started := startUnannounced(p, e)
	facts, err := h.record(p)
	return facts, errors.Join(started, err, checkpointed())
}

func newHook(p *project.Project, e session.Event) *hook {
	h := &hook{Event: e, auto: p.AutoSync()}
	midTurn := e.Kind == session.Tool || e.Kind == session.Shell
	h.Sends, h.back = h.auto && (!midTurn || overdue(p)), h.auto && e.Kind == session.Prompt && comesBack(p, e.Session)
	return h
}

// startUnannounced records the start of a session whose host has no event for one, if
// e is the first that is heard of it. The briefing is then due with e.
func startUnannounced(p *project.Project, e session.Event) error {
	if e.Kind != session.Prompt || e.Occasion == "" {
		return nil
	}
	if s, _, err := p.Home.ReadState(); err == nil && s.Session(e.Session) != nil {
		return nil
	}
	e.Kind, e.Late, e.Heard, e.Digest = session.Start, true, nil, ^e.Digest
	_, err := newHook(p, e).record(p)
	return err
}

func (h *hook) record(p *project.Project) (*brief.Facts, error) {
	h.At, h.Branch, h.Files = p.Now(), p.Branch(), slices.Clone(h.Files)
	if h.Kind == session.Start || h.Kind == session.Prompt {
		h.Head = p.HeadCommit()
	}
	p.Fingerprint(h.Files)
	flush, err := p.Independent().Log(&h.Event)
	if err != nil {
		return h.tellUnlocked(p.BeginWith(h.status)), fmt.Errorf("its %s event is lost: %w", h.Kind, err)
	}
	// An edit calls for nothing at once, and comes by the dozen: the next event replays it.
	if h.Kind == session.Echo || h.Kind == session.Tool && len(h.Tasks) == 0 && p.Home.Exists && !h.Sends {
		return nil, flush()
	}
	if h.back || h.auto && h.Kind == session.Start {
		h.unsynced = !travel.ExchangeSoon(p, travel.HookWait(p))
	}
	t := p.BeginWith(h.status)
	t.Await(parallel.Go(flush))
	defer t.Close()
	facts, err := h.run(t)
	if h.auto && (t.Saved || t.State != nil && t.State.EditsOwed) {
		travel.ExchangeSoon(p, 0)
	}
	return facts, err
}

// comesBack reports whether a prompt is its session's first, or nothing has happened here for a while.
func comesBack(p *project.Project, id string) bool {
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

func (h *hook) run(t *project.Tx) (facts *brief.Facts, err error) {
	var problem error
	t.Hold(&h.Event)
	err = t.Run(func(t *project.Tx) error {
		facts, problem = h.handle(t)
		t.FinishLater(problem)
		return nil
	})
	if err != nil && facts == nil {
		facts = h.tellUnlocked(t.Again())
	}
	return facts, errors.Join(err, problem)
}

// handle does what follows from the event. Work from elsewhere is picked up before the
// event is replayed, while the state may still have nothing unsaved.
func (h *hook) handle(t *project.Tx) (*brief.Facts, error) {
	var b brief.Facts
	known := t.State.Session(h.Session)
	b.Newcomer = h.Kind == session.Prompt && known != nil && known.Goal == ""
	late := h.Kind == session.Prompt && known != nil && (known.PickUp || h.back)
	var problem error
	if h.Kind == session.Start || late {
		problem = cmp.Or(saveOwed(t), travel.PickUp(t, &b))
	}
	if h.Kind == session.Prompt && (known == nil || known.Goal == "") { // those that are cut off are known by now
		t.Board().DecideCutOff(h.Session)
	}
	t.Release()
	x := t.State.Session(h.Session)
	if x == nil { // its event could not be replayed
		return nil, problem
	}
	if h.Kind == session.Start || late {
		x.NotePickUpOwed(project.Busy(problem) || h.unsynced)
	}
	due := t.State.Due(h.Event)
	if late && !h.Briefed && (b.Loaded != nil || len(b.Forks) > 0) {
		due = cmp.Or(due, session.Fresh)
		b.Newcomer = b.Newcomer || b.Loaded != nil && b.Loaded.About != ""
	}
	if h.Kind.Follows() {
		capture.Follow(t, h.Event)
	}
	if !project.Busy(problem) {
		problem = errors.Join(problem, saveOwed(t))
	}
	if due == "" {
		return nil, problem
	}
	if h.Sends && (h.Kind == session.Start || late) {
		b.Notices = append(b.Notices, h.unreached(t.Project)...)
	}
	facts := h.tell(t, due, b)
	t.State.NoteSetAside("")
	return facts, errors.Join(problem, t.Record(h.told(t)))
}

// unreached says if the other side of the automatic sync was not heard from.
func (h *hook) unreached(p *project.Project) []string {
	if status := p.SyncStatus(); status != nil && status.Problem != "" {
		return []string{"There may be newer work from another machine, as the last sync with " + status.Folder + " failed: " + status.Problem}
	}
	if h.unsynced {
		return []string{"There may be newer work from another machine, as the sync is still under way; what it brings is told with the next prompt"}
	}
	return nil
}

// tellUnlocked returns the briefing that is due, as far as it can be known without a turn.
func (h *hook) tellUnlocked(t *project.Tx) *brief.Facts {
	defer t.Close()
	var b brief.Facts
	if err := t.Peek(); err != nil {
		t.State, b.Notices = session.New(t.Home.Line), []string{"The saved state could not be read: " + err.Error()}
	}
	if t.State.Replayed[logs.NameOf(h.Session)] < h.Order || h.Order == 0 {
		t.Record(h.Event) // in memory, which cannot fail
	}
	if h.Kind == session.Start {
		travel.PickUpUnlocked(t, &b)
	}
	due := t.State.Due(h.Event)
	if due == "" {
		return nil
	}
	facts := h.tell(t, due, b)
	t.Log(new(h.told(t))) // failing that, the next prompt is briefed again
	return facts
}

func (h *hook) tell(t *project.Tx, due session.Occasion, b brief.Facts) *brief.Facts {
	capture.CatchUp(t)
	if pickedUp := b.Files != nil; !pickedUp {
		b.Drift = travel.Drift(t)
		if h.Kind == session.Prompt {
			travel.AddNews(t, &b)
		}
	}
	return complete(t, h.Session, due, b)
}

// told returns the record that the session has had its briefing.
func (h *hook) told(t *project.Tx) session.Event {
	return session.Event{Kind: session.Told, At: t.Now(), Session: h.Session, Continues: t.State.Session(h.Session).Continues}
}
