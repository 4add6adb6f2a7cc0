package agent

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Standing is where a project stands.
type Standing struct {
	Root      string       `json:"root"`
	Branch    string       `json:"branch"`
	Host      string       `json:"host"`
	UpdatedAt *format.Time `json:"updated_at"`
	Request   string       `json:"request"`
	OpenTasks int          `json:"open_tasks"`
}

// Projects returns where each project on this machine stands, most recent first.
func Projects(p *project.Project) []Standing {
	known := p.Known()
	all := make([]Standing, len(known))
	p.Options.Each("", len(known), func(i int) error {
		q := known[i]
		s, open := q.Home.Glance()
		all[i] = Standing{Root: q.Root, Branch: q.Branch(), OpenTasks: open}
		for _, x := range s.Sessions {
			if all[i].UpdatedAt == nil || x.UpdatedAt > *all[i].UpdatedAt {
				all[i].UpdatedAt, all[i].Host = &x.UpdatedAt, x.Host
			}
		}
		if x := s.Latest(); x != nil {
			all[i].Host, all[i].Request = x.Host, q.Home.Rules.Text(session.Request(*x))
		}
		return nil
	})
	at := func(s Standing) format.Time { return *cmp.Or(s.UpdatedAt, new(format.Time)) }
	slices.SortStableFunc(all, func(a, b Standing) int { return cmp.Compare(at(b), at(a)) })
	return all
}
