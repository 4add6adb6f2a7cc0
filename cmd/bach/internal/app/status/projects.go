package status

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// ProjectSummary is where a project stands.
type ProjectSummary struct {
	Root      string         `json:"root"`
	Branch    string         `json:"branch"`
	Host      string         `json:"host"`
	UpdatedAt *format.Time   `json:"updated_at"`
	Request   string         `json:"request"`
	OpenTasks int            `json:"open_tasks"`
	Work      []work.Summary `json:"work"` // its open pieces, the leading one first
}

// Projects returns where each project on this machine stands, most recent first.
func Projects(p *project.Project) []ProjectSummary {
	known := p.Registered()
	all := make([]ProjectSummary, len(known))
	p.Options.Each("", len(known), func(i int) error {
		all[i] = ProjectSummary{Root: known[i].Root, Branch: known[i].Branch()}
		// The error is dropped, as a damaged state is repaired when its project is next used.
		txn.Peek(known[i], txn.Options{Audience: atAGlance}, all[i].fill)
		return nil
	})
	at := func(s ProjectSummary) format.Time { return *cmp.Or(s.UpdatedAt, new(format.Time)) }
	slices.SortStableFunc(all, func(a, b ProjectSummary) int { return cmp.Compare(at(b), at(a)) })
	return all
}

// atAGlance spares most projects a git status.
func atAGlance(t *txn.Tx) work.Audience {
	audience := txn.ToPerson(t)
	audience.FinishMerged = t.Board().MayFinish()
	return audience
}

func (s *ProjectSummary) fill(t *txn.Tx) error {
	board := t.Board()
	s.Work, _ = board.Ranked(board.Summaries(), "")
	s.OpenTasks = len(t.State.OpenTasks(""))
	for _, x := range t.State.Sessions {
		if s.UpdatedAt == nil || x.UpdatedAt > *s.UpdatedAt {
			s.UpdatedAt, s.Host = &x.UpdatedAt, x.Host
		}
	}
	if lead := board.Leading(); lead != nil {
		s.Host, s.Request = cmp.Or(lead.Host, s.Host), lead.Request
	}
	return nil
}
