package hook

import (
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/format"
)

// findSuccessors looks for the sessions that may have taken over from one that a usage limit has stopped. Their
// agents need have no hooks.
func findSuccessors(t *txn.Tx, id string) {
	x := t.State.Session(id)
	if x == nil || x.Stop != format.UsageLimit {
		return
	}
	found, _ := capture.Discover(t.Project) // finding none is no error here
	t.TakeIn(slices.DeleteFunc(found, func(f host.Found) bool {
		return f.UpdatedAt < x.StopAt || t.State.Session(f.ID) != nil
	}))
}

// takeNews returns what other sessions have done for the piece of x since x was last told, or nil. x then counts as told.
func takeNews(t *txn.Tx, x *session.Session) *brief.Facts {
	advances := t.Board().Advances(*x)
	if len(advances) == 0 {
		return nil
	}
	t.Board().Inform(x, advances)
	return &brief.Facts{State: t.State, OnlyNews: true, Advances: advances, Now: t.Project.Now(),
		Foreign: t.MayBeOthers()}
}

// wake answers a host that is about to go on by itself: with a refusal if another session has taken over, and
// otherwise with the news.
func (h *hook) wake(t *txn.Tx, x *session.Session) (*brief.Facts, error) {
	if other := t.Board().TakenOverBy(*x); other != nil {
		return &brief.Facts{TakenOver: other, Now: t.Project.Now()}, nil
	}
	facts := takeNews(t, x)
	return facts, t.Record(session.Event{Kind: session.Woken, At: h.At, Host: h.Host, Session: h.Session,
		Branch: h.Branch})
}
