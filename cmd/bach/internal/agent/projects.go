package agent

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/work"
	"bach/format"
)

// Standing is where a project stands.
type Standing struct {
	Root      string          `json:"root"`
	Branch    string          `json:"branch"`
	Host      string          `json:"host"`
	UpdatedAt *format.Time    `json:"updated_at"`
	Request   string          `json:"request"`
	OpenTasks int             `json:"open_tasks"`
	Work      []work.Standing `json:"work"` // its open pieces, the leading one first
}

// Projects returns where each project on this machine stands, most recent first.
func Projects(p *project.Project) []Standing {
	known := p.Known()
	all := make([]Standing, len(known))
	p.Options.Each("", len(known), func(i int) error {
		t := known[i].Begin()
		all[i] = Standing{Root: t.Root, Branch: t.Branch()}
		if t.Peek() != nil { // it is mended when it is next used
			return nil
		}
		board := t.Board()
		board.DecideCutOff("")
		all[i].Work, _ = board.Ranked(board.Standings(), "")
		all[i].OpenTasks = len(t.State.OpenTasks(""))
		for _, x := range t.State.Sessions {
			if all[i].UpdatedAt == nil || x.UpdatedAt > *all[i].UpdatedAt {
				all[i].UpdatedAt, all[i].Host = &x.UpdatedAt, x.Host
			}
		}
		if lead := board.Glance(); lead != nil {
			all[i].Host, all[i].Request = cmp.Or(lead.Host, all[i].Host), lead.Request
		}
		return nil
	})
	at := func(s Standing) format.Time { return *cmp.Or(s.UpdatedAt, new(format.Time)) }
	slices.SortStableFunc(all, func(a, b Standing) int { return cmp.Compare(at(b), at(a)) })
	return all
}
