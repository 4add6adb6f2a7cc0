package capture

import (
	"cmp"
	"iter"
	"os"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// TakeIn reads the newest transcripts and those that are named, oldest first, so that each
// session's piece is decided as it would have been at the time.
func TakeIn(t *project.Tx, found []host.Found, named ...host.Found) {
	const most, room = 20, 64 << 20
	var chosen []host.Found
	size := int64(0)
	own := caller(t.Project, found)
	for i, f := range found {
		if i == own && (len(found) > 1 || t.Host != "") || slices.ContainsFunc(named, func(other host.Found) bool { return other.ID == f.ID }) {
			continue
		}
		if len(chosen) == most || size > room && len(chosen) >= 3 {
			break
		}
		if info, err := os.Stat(f.Path); err == nil {
			size += info.Size()
		}
		chosen = append(chosen, f)
	}
	chosen = append(chosen, named...)
	slices.SortStableFunc(chosen, func(a, b host.Found) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	for _, f := range slices.Backward(chosen) {
		takeIn(t, f, slices.Contains(named, f))
		t.Board().DecideCutOff(t.Named(t.State))
	}
}

func takeIn(t *project.Tx, f host.Found, named bool) {
	news, known := read(t, f), t.State.Session(f.ID)
	e := session.Event{Kind: session.Read, Host: f.Host.Name, Session: f.ID}
	if news != nil {
		e = Event(t.Project, f.ID, news)
	}
	// One that has left the state, and has nothing new, stays out.
	if t.Home.Rules.Silences(f.ID) || news == nil && (known == nil && !named || known != nil && known.Transcript == t.Home.Rules.Text(f.Path)) {
		return
	}
	records, _ := t.Records(f.ID)
	entries := trail.Tell(append(records, e.Record))
	if !slices.ContainsFunc(entries, trail.Spoken) {
		t.Followed[f.ID] = false
		return
	}
	e.At, e.Transcript = min(f.UpdatedAt, t.Now()), f.Path
	record(t, e)
	if x := t.State.Session(f.ID); x != nil {
		x.Summarise(entries)
		if news != nil {
			t.State.Place(x.ID)
		}
	}
}

// Untaken yields, with their trails, the project's sessions since a time that bach has no log of.
func Untaken(t *project.Tx, since format.Time) iter.Seq[session.Session] {
	return func(yield func(session.Session) bool) {
		found, _ := Discover(t.Project)
		for _, f := range found {
			if f.UpdatedAt < since || t.Home.Rules.Silences(f.ID) || t.Cursor(f.ID).Size > 0 {
				continue
			}
			news := read(t, f)
			if news == nil {
				continue
			}
			x := format.Session{ID: f.ID, UpdatedAt: f.UpdatedAt, Trail: trail.Tell([]trail.Record{news.Event(f.ID, 0).Record})}
			if !yield(session.Session{Session: x}) {
				return
			}
		}
	}
}
