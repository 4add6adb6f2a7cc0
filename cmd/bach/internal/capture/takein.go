package capture

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// TakeIn reads the newest transcript, and those before it as far as it needs them. If
// that is of another branch, it also reads the newest of the one that is checked out.
func TakeIn(t *project.Tx, found []host.Found) {
	const most = 18
	type taken struct {
		host.Found
		news    *session.Reading
		entries []format.Entry
	}
	var all []taken
	whole, branch := false, t.Branch()
	for i, f := range found {
		if whole && i > most {
			break
		}
		if callsFrom(t.Project, f) && len(found) > 1 || whole && branchOf(t.Project, f) != branch {
			continue
		}
		next := taken{Found: f, news: read(t, f)}
		records, _ := t.Records(f.ID)
		scripted := t.State.Session(f.ID) != nil && t.State.Session(f.ID).Scripted
		if next.news != nil {
			records, scripted = append(records, next.news.Event(f.ID, 0).Record), next.news.Scripted
		}
		next.entries = trail.Tell(records)
		if !slices.ContainsFunc(next.entries, trail.Spoken) || t.Home.Rules.Silences(f.ID) {
			t.Followed[f.ID] = false
			continue
		}
		all = append(all, next)
		stands := !scripted && session.StandsAlone(next.entries)
		if len(all) == most || stands && (whole || branch == "" || len(found) == i+1 || all[0].news == nil || cmp.Or(all[0].news.Branch, branch) == branch) {
			break
		}
		whole = whole || stands
	}
	for _, next := range slices.Backward(all) {
		e := session.Event{Kind: session.Read, Host: next.Host.Name, Session: next.ID}
		if next.news != nil {
			e = Event(t.Project, next.ID, next.news)
		}
		e.At, e.Transcript = min(next.UpdatedAt, t.Now()), next.Path
		if x := t.State.Session(next.ID); next.news != nil || x == nil || x.Transcript != next.Path {
			record(t, e)
		}
		if x := t.State.Session(next.ID); x != nil {
			x.Summarise(next.entries)
			if next.news != nil {
				t.State.Place(x.ID)
			}
		}
	}
}

// branchOf returns the branch that a session was last on, or "" if its host does not say.
func branchOf(p *project.Project, f host.Found) string {
	if feed, _ := f.Skim(Setting(p)); feed != nil {
		return feed.Branch
	}
	return ""
}

// callsFrom reports whether it is the agent of that session which is running bach.
func callsFrom(p *project.Project, f host.Found) bool {
	return p.Options.Getenv != nil && slices.ContainsFunc(f.Host.SessionVars, func(name string) bool { return p.Options.Getenv(name) == f.ID })
}
