package hook

import (
	"cmp"
	"errors"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// run applies the event in a transaction. It also reports whether there is then something to sync.
func (h *hook) run(p *project.Project, flushed func() error) (facts *brief.Facts, sends bool, err error) {
	var problem error // a snapshot error, which must not abort the transaction
	arrive := func(t *txn.Tx) error {
		t.Await(flushed)
		problem = h.pickUp(t)
		return nil
	}
	opts := txn.Options{Git: h.git, Arrive: arrive, Event: &h.Event, Audience: h.audience}
	opts.Meanwhile = func() { h.word(facts) }
	err = txn.Update(p, opts, func(t *txn.Tx) error {
		facts, problem = h.answer(t, problem)
		sends = t.Saved || t.State.EditsOwed
		p.FinishLater(problem)
		return nil
	})
	if err != nil && facts == nil {
		facts = h.dueBriefingUnlocked(p)
	}
	return facts, sends, errors.Join(err, problem)
}

// pickUp takes up work from elsewhere before the event is applied, if the event calls for that.
func (h *hook) pickUp(t *txn.Tx) error {
	if h.Kind == session.Start || h.Kind == session.Prompt {
		restoreIfReturning(t, h.Event)
	}
	if known := t.State.Session(h.Session); h.Kind == session.Prompt {
		h.first = known == nil || known.Goal == ""
		h.newcomer, h.latePickUp = known != nil && h.first, known != nil && (known.PickUp || h.returning)
	}
	if h.Kind == session.Prompt || h.Kind == session.Wake {
		findSuccessors(t, h.Session)
	}
	if h.Kind != session.Start && !h.latePickUp && (h.Kind != session.Wake || !h.auto) {
		return nil
	}
	return cmp.Or(snapshot.SaveOwed(t), h.arrivals.PickUp(t))
}

// due returns the occasion of the briefing that answers the event, or "". Nothing else decides whether to brief.
func (h *hook) due(t *txn.Tx) session.BriefingCause {
	x := t.State.Session(h.Session)
	switch {
	case x == nil, h.Kind != session.Prompt && h.Kind != session.Start:
		return ""
	case h.Kind == session.Start && x.Late: // its host accepts a briefing only with a prompt
		return ""
	case h.first && x.Cleared && work.OnlyGoesOn(x.Goal) && !h.Briefed: // the start told it only the user's rules
		return session.Fresh
	case h.hasNews():
		return cmp.Or(x.Owed, session.Fresh)
	}
	return x.Owed
}

// hasNews reports whether a prompt has brought work from elsewhere that its session has not been told of.
func (h *hook) hasNews() bool {
	return h.latePickUp && !h.Briefed && (h.arrivals.Loaded != nil || len(h.arrivals.Forks) > 0)
}

// audience returns who is briefed. A first prompt counts as listening even without a briefing, as by then it
// is known which sessions were cut off.
func (h *hook) audience(t *txn.Tx) work.Audience {
	switch {
	case h.due(t) != "":
		t.Trails.ReadAhead()
		return work.Listener(h.Session)
	case h.first, h.Kind == session.Wake:
		return work.Audience{MarkCutOff: true, Except: h.Session}
	}
	return work.Audience{}
}

// answer saves and briefs as the event calls for. problem is the error from pickUp.
func (h *hook) answer(t *txn.Tx, problem error) (*brief.Facts, error) {
	x := t.State.Session(h.Session)
	if x == nil { // its event could not be replayed
		return nil, problem
	}
	pickedUp := h.Kind == session.Start || h.latePickUp
	if pickedUp {
		x.NotePickUpOwed(project.IsBusy(problem) || h.unsynced)
	}
	if !project.IsBusy(problem) {
		problem = errors.Join(problem, snapshot.SaveOwed(t))
	}
	if pickedUp && h.Sends {
		h.arrivals.Notices = append(h.arrivals.Notices, h.syncNotices(t.Project)...)
	}
	if h.Kind == session.Wake {
		facts, err := h.wake(t, x)
		return facts, errors.Join(problem, err)
	}
	facts := h.dueBriefing(t)
	if facts == nil && h.Kind == session.Prompt {
		return takeNews(t, x), problem
	}
	if facts == nil {
		return nil, problem
	}
	// The briefing of a resumed session ends with its own last turn, so it would not show what others did after that.
	if told := takeNews(t, x); told != nil && !facts.Newcomer {
		facts.Advances = told.Advances
	}
	t.State.NoteSetAside("")
	return facts, errors.Join(problem, t.Record(h.briefedEvent(facts)))
}

// syncNotices returns a notice if the automatic sync has failed or is still running.
func (h *hook) syncNotices(p *project.Project) []string {
	const maybeNewer = "There may be newer work from another machine, as "
	if status := p.SyncStatus(); status != nil && status.Problem != "" {
		return []string{maybeNewer + "the last sync with " + status.Folder + " failed: " + status.Problem}
	}
	if h.unsynced {
		return []string{maybeNewer + "the sync is still under way; what it brings is told with the next prompt"}
	}
	return nil
}

// dueBriefingUnlocked returns the briefing that is due, as far as it can be known without the lock.
func (h *hook) dueBriefingUnlocked(p *project.Project) (facts *brief.Facts) {
	h.arrivals, h.newcomer, h.latePickUp = travel.Arrivals{}, false, false
	arrive := func(t *txn.Tx) error {
		if h.Kind == session.Start {
			h.arrivals.PickUpUnlocked(t)
		}
		return nil
	}
	tell := func(t *txn.Tx) error {
		facts = h.dueBriefing(t)
		return nil
	}
	opts := txn.Options{Git: h.git, Arrive: arrive, Event: &h.Event, Audience: h.audience}
	if err := txn.Peek(p, opts, tell); err != nil {
		h.arrivals.Notices = []string{"The saved state could not be read: " + err.Error()}
		txn.Blank(p, opts, tell) // in memory, which cannot fail
	}
	if facts != nil {
		p.Log(new(h.briefedEvent(facts))) // failing that, the next prompt is briefed again
	}
	return facts
}

// dueBriefing returns the briefing that is due, or nil.
func (h *hook) dueBriefing(t *txn.Tx) *brief.Facts {
	occasion := h.due(t)
	if occasion == "" {
		return nil
	}
	if h.arrivals.Found == nil && h.Kind == session.Prompt {
		h.arrivals.Look(t)
	}
	loaded := h.arrivals.Loaded
	newcomer := h.newcomer || h.hasNews() && loaded != nil && loaded.About != ""
	req := briefing.Request{Viewer: h.Session, Occasion: occasion, Newcomer: newcomer, Arrivals: h.arrivals}
	if x := t.State.Session(h.Session); x.Cleared && newcomer && !h.hasNews() && x.Work != x.ID {
		req.Lead = x.Work
	}
	return briefing.Gather(t, req)
}

// briefedEvent returns the record that the session has had its briefing.
func (h *hook) briefedEvent(facts *brief.Facts) session.Event {
	return session.Event{Kind: session.Told, At: facts.Now, Session: h.Session, Continues: facts.Continues()}
}

// restoreIfReturning brings back the piece of a session that left the state long ago, and is now resumed.
func restoreIfReturning(t *txn.Tx, e session.Event) {
	if t.State.Session(e.Session) != nil || !t.Project.Logs().WasRetired(logs.NameOf(e.Session)) {
		return
	}
	if err := snapshot.RestoreSession(t, e.Session); err != nil {
		t.Project.Options.Warnf("%v", err)
	}
}

// A Briefing is what answers a hook.
type Briefing struct {
	*brief.Facts
	Text string // the reason for a refusal, if TakenOver is set
}

// word returns the briefing of facts, or nil. It words them only once.
func (h *hook) word(facts *brief.Facts) *Briefing {
	switch {
	case facts == nil:
		return nil
	case h.worded != nil && h.worded.Facts == facts:
	case facts.TakenOver != nil:
		h.worded = &Briefing{facts, brief.Refusal(*facts)}
	default:
		h.worded = &Briefing{facts, brief.Write(*facts, brief.FullBudget)}
	}
	return h.worded
}
