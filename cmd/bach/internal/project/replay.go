package project

import (
	"cmp"
	"slices"
	"time"

	"bach/cmd/bach/internal/logs"
	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/upgrade"
)

// Logs returns the sessions' logs.
func (p *Project) Logs() logs.Dir {
	const wait = 300 * time.Millisecond // the lock is only ever held for a moment
	return logs.Dir{Home: p.Home.Dir(), Rules: p.Home.Rules, Wait: min(wait+p.Options.Patience()/2, 5*time.Second)}
}

// Log adds an event to its session's log, for this line to replay. It needs no turn.
func (p *Project) Log(e *session.Event) (flush func() error, err error) {
	e.Line = p.Home.Line
	if err := p.Home.keepFromGit(); err != nil {
		return nil, p.explainDenial(err)
	}
	flush, err = p.Logs().Append(e, p.Options.Now())
	return flush, p.explainDenial(err)
}

// Record logs an event and replays it. Where nothing is written, it only applies it.
func (t *Tx) Record(e session.Event) error {
	t.forget(e.Session)
	if t.Home.Rules.Silences(e.Session) {
		e.Silence()
	}
	if !t.locked {
		t.unlogged[e.Session] = append(t.unlogged[e.Session], e.Record)
		t.apply(e)
		return nil
	}
	flush, err := t.Log(&e)
	if err != nil {
		return err
	}
	t.Await(flush)
	t.replay([]session.Log{logs.NameOf(e.Session)})
	return nil
}

// Hold keeps a logged event, and what follows it in its log, from being replayed
// until the next call of Release.
func (t *Tx) Hold(e *session.Event) { t.held, t.Followed[e.Session] = e, true }

// Release replays what was held.
func (t *Tx) Release() {
	e := t.held
	t.held, t.Followed[e.Session] = nil, false
	t.replay([]session.Log{logs.NameOf(e.Session)})
}

// Replay applies the events of this line that the state does not hold yet.
func (t *Tx) Replay() {
	names := t.Logs().Names()
	t.State.ForgetLogsBut(names)
	t.replay(names)
}

func (t *Tx) replay(names []session.Log) {
	var events []session.Event
	var newcomers []string // from another work tree, or from among the past
	for _, name := range names {
		after, upTo := t.State.Replayed[name], t.Logs().Last(name).Order
		if t.held != nil && name == logs.NameOf(t.held.Session) {
			upTo = min(upTo, t.held.Order-1)
		}
		if upTo <= after {
			continue
		}
		news, more := t.Logs().Since(name, t.Home.Line, after, upTo)
		if len(news) > 0 && more && t.State.Session(news[0].Session) == nil {
			newcomers = append(newcomers, news[0].Session)
		}
		events = append(events, news...)
		t.State.NoteReplayed(name, upTo)
	}
	slices.SortStableFunc(events, func(a, b session.Event) int { return cmp.Compare(a.Order, b.Order) })
	for _, e := range events {
		if !t.Usurped || e.At >= t.State.Born { // else it is the earlier work tree's
			t.apply(e)
		}
	}
	for _, id := range newcomers {
		if x := t.State.Session(id); x != nil {
			x.Summarise(t.Trail(*x))
		}
	}
}

// apply passes over an event that makes it panic, which would stop every later turn too.
func (t *Tx) apply(e session.Event) {
	t.forget(e.Session)
	err := parallel.Guard(func() error {
		t.State.Apply(e)
		if x := t.State.Session(e.Session); x != nil && e.Rewinds() {
			t.State.Unwind(x, t.fold(x.ID).Base.Items, e.Tasks)
		}
		return nil
	})
	if err != nil {
		t.Options.Warnf("passing over a record of session %s: %v", e.Session, err)
	}
}

// Behind reports, without reading all of the state, whether a turn has something to do.
func (p *Project) Behind() bool {
	replayed, owed := p.Home.PeekProgress()
	return owed || upgrade.HasWaiting(p.Home.Dir()) || slices.ContainsFunc(p.Logs().Names(), func(name session.Log) bool {
		last := p.Logs().Last(name).Order
		if last <= replayed[name] {
			return false
		}
		events, _ := p.Logs().Since(name, p.Home.Line, replayed[name], last)
		return len(events) > 0
	})
}

// retireLogs sets aside the logs of sessions that have left the state, so that later
// turns need not look at them. One that stays is tried again by the next turn.
func (t *Tx) retireLogs() {
	kept := map[session.Log]bool{}
	for _, x := range t.State.Sessions {
		kept[logs.NameOf(x.ID)] = true
	}
	for name, replayed := range t.State.Replayed {
		if kept[name] {
			continue
		}
		if last := t.Logs().Last(name); last == (logs.Place{Line: t.Home.Line, Order: replayed}) && !t.usedElsewhere(name) {
			t.Logs().Retire(name, last)
		}
	}
}

func (t *Tx) usedElsewhere(name session.Log) bool {
	return slices.ContainsFunc(t.OtherLines(), func(other *Tx) bool {
		return slices.ContainsFunc(other.State.Sessions, func(x session.Session) bool { return logs.NameOf(x.ID) == name })
	})
}
