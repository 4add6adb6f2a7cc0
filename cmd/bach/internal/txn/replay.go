package txn

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/storage/upgrade"
)

// Record logs an event and replays it. Where nothing is written, it only applies it.
func (t *Tx) Record(e session.Event) error { return t.line.record(e) }

func (l *Line) record(e session.Event) error {
	l.Trails.forget(e.Session)
	if l.Project.Home.Rules.Silences(e.Session) {
		e.Silence()
	}
	if !l.writes {
		l.Trails.unlogged[e.Session] = append(l.Trails.unlogged[e.Session], e.Record)
		l.apply(e)
		return nil
	}
	flush, err := l.Project.Log(&e)
	if err != nil {
		return err
	}
	l.flushes = append(l.flushes, flush)
	l.replay([]session.Log{logs.NameOf(e.Session)})
	return nil
}

// replayAll applies the events of this line that the state does not hold yet.
func (l *Line) replayAll() {
	dir := l.Project.Logs()
	names := dir.Names()
	l.State.ForgetLogsBut(names)
	l.replay(names)
	if !l.writes { // else the upgrade has logged them
		for _, e := range upgrade.Waiting(dir, l.State.Line, l.stored) {
			l.record(e) // in memory, which cannot fail
		}
	}
}

// applyHeld applies the hook's event and what follows it in its log, and reads on in its session's transcript.
func (l *Line) applyHeld() {
	e := *l.held
	l.held = nil
	name := logs.NameOf(e.Session)
	l.replay([]session.Log{name})
	if !l.writes && (e.Order == 0 || l.State.Replayed[name] < e.Order) { // it could not be logged
		l.record(e) // in memory, which cannot fail
	}
	if x := l.State.Session(e.Session); x != nil && e.Kind.ReadsTranscript() {
		l.follow(*x, e)
	} else if x != nil {
		l.followIfBehind(*x)
	}
}

func (l *Line) replay(names []session.Log) {
	var events []session.Event
	var returning []string // from another work tree, or from among the past
	for _, name := range names {
		after, upTo := l.State.Replayed[name], l.Project.Logs().Last(name).Order
		if l.held != nil && l.held.Order != 0 && name == logs.NameOf(l.held.Session) {
			upTo = min(upTo, l.held.Order-1)
		}
		if upTo <= after {
			continue
		}
		news, more := l.Project.Logs().Since(name, l.Project.Home.Line, after, upTo)
		if len(news) > 0 && more && l.State.Session(news[0].Session) == nil {
			returning = append(returning, news[0].Session)
		}
		events = append(events, news...)
		l.State.NoteReplayed(name, upTo)
	}
	slices.SortStableFunc(events, func(a, b session.Event) int { return cmp.Compare(a.Order, b.Order) })
	for _, e := range events {
		if !l.reborn || e.At >= l.State.Born { // else it is the earlier work tree's
			l.apply(e)
		}
	}
	for _, id := range returning {
		if x := l.State.Session(id); x != nil {
			x.Summarise(l.Trails.Whole(*x))
			l.Board().Readmit(x)
		}
	}
}

// apply passes over an event that makes it panic, which would stop every later transaction too.
func (l *Line) apply(e session.Event) {
	l.Trails.forget(e.Session)
	l.decided = false
	err := parallel.Guard(func() error {
		l.State.Apply(e)
		if x := l.State.Session(e.Session); x != nil && e.Rewinds() {
			l.State.Unwind(x, l.Trails.fold(x.ID).Base.Items, e.Tasks)
		}
		return nil
	})
	if err != nil {
		l.Project.Options.Warnf("passing over a record of session %s: %v", e.Session, err)
	}
}

// retireLogs sets aside the logs of sessions that have left the state, so that later
// transactions need not look at them. One that stays is tried again by the next.
func (t *Tx) retireLogs() {
	kept := map[session.Log]bool{}
	for _, x := range t.State.Sessions {
		kept[logs.NameOf(x.ID)] = true
	}
	for name, replayed := range t.State.Replayed {
		if kept[name] {
			continue
		}
		last := t.Project.Logs().Last(name)
		if last == (logs.Position{Line: t.State.Line, Order: replayed}) && !t.usedElsewhere(name) {
			t.Project.Logs().Retire(name, last)
		}
	}
}

func (t *Tx) usedElsewhere(name session.Log) bool {
	owns := func(x session.Session) bool { return logs.NameOf(x.ID) == name }
	return slices.ContainsFunc(t.OtherLines(), func(other *Line) bool {
		return slices.ContainsFunc(other.State.Sessions, owns)
	})
}
