package app

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// takeIn reads the newest transcript, and those before it as far as it needs them. If
// that is of another branch, it also reads the newest of the one that is checked out.
func (t *tx) takeIn(found []host.Found) {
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
		if t.callsFrom(f) && len(found) > 1 || whole && t.branchOf(f) != branch {
			continue
		}
		if x := t.state.Session(f.ID); x != nil {
			t.seed(x)
		}
		next := taken{Found: f, news: t.readFrom(f.ID, f.Host.Name, f.Path, f.Dir)}
		records := slices.Clip(t.records(f.ID))
		scripted := t.state.Session(f.ID) != nil && t.state.Session(f.ID).Scripted
		if next.news != nil {
			records, scripted = append(records, next.news.Record()), next.news.Scripted
		}
		if next.entries = trail.Tell(records); !slices.ContainsFunc(next.entries, trail.Spoken) || t.Home.Rules.Silences(f.ID) {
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
		x := t.state.Session(next.ID)
		fresh := x == nil
		if fresh {
			x = t.state.Touch(next.ID, next.Host.Name, "", min(cmp.Or(next.entries[0].At, next.UpdatedAt), t.now()))
			x.UpdatedAt = min(next.UpdatedAt, t.now())
		}
		x.Transcript, t.followed[x.ID] = next.Path, true
		t.absorb(x, next.news)
		if x.Summarise(next.entries); fresh || next.news != nil {
			t.state.Place(x.ID)
		}
	}
}

// branchOf returns the branch that a session was last on, or "" if its host does not say.
func (p *Project) branchOf(f host.Found) string {
	if feed, _ := f.Skim(p.Setting()); feed != nil {
		return feed.Branch
	}
	return ""
}

// callsFrom reports whether it is the agent of that session which is running bach.
func (p *Project) callsFrom(f host.Found) bool {
	return p.opts.Getenv != nil && slices.ContainsFunc(f.Host.SessionVars, func(name string) bool { return p.opts.Getenv(name) == f.ID })
}
