package project

import (
	"slices"
	"time"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/format"
)

// Logs returns the sessions' logs.
func (p *Project) Logs() logs.Dir {
	const wait = 300 * time.Millisecond // the lock is only ever held for a moment
	return logs.Dir{Home: p.Home.Dir(), Rules: p.Home.Rules, Wait: min(wait+p.Options.LockTimeout()/2, 5*time.Second)}
}

// Log adds an event to its session's log, for this line to replay. It needs no transaction.
func (p *Project) Log(e *session.Event) (flush func() error, err error) {
	e.Line = p.Home.Line
	if err := p.Home.keepFromGit(); err != nil {
		return nil, p.ExplainDenial(err)
	}
	flush, err = p.Logs().Append(e, p.Options.Now())
	return flush, p.ExplainDenial(err)
}

// HasPendingWork reports, without parsing all of the state, whether a transaction has something to do.
func (p *Project) HasPendingWork() bool {
	replayed, owed := p.Home.PeekProgress()
	hasNewEvents := func(name session.Log) bool {
		last := p.Logs().Last(name).Order
		if last <= replayed[name] {
			return false
		}
		events, _ := p.Logs().Since(name, p.Home.Line, replayed[name], last)
		return len(events) > 0
	}
	return owed || upgrade.HasWaiting(p.Home.Dir()) || slices.ContainsFunc(p.Logs().Names(), hasNewEvents)
}

// StoredTrail is the [session.TrailFunc] for the sessions in a snapshot.
func (p *Project) StoredTrail(x session.Session) []format.Entry {
	x.Session = p.Folder().Trail(x.Session)
	return session.TrailInRecord(x)
}

// LoggedTrails returns every session that has a log, with its trail.
func (p *Project) LoggedTrails() (all []format.Session) {
	for _, name := range p.Logs().All() {
		x := p.Logs().Session(name)
		records, _ := p.Logs().Trail(name)
		x.Trail = trail.Flatten(records)
		all = append(all, x)
	}
	return all
}
