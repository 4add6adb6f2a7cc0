package cli

import (
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

type search struct {
	Text   []string `arg:"" optional:"" sep:"none" help:"Words, in any order and any case, or a commit's hash."`
	Since  moment   `placeholder:"WHEN" help:"Only since an age (2h, 3d), a day (tuesday) or a date."`
	Until  deadline `placeholder:"WHEN" help:"Only until then. A day or a date counts whole."`
	Output bool     `help:"Also in the tools' output, from the agents' transcripts."`
	All    bool     `help:"In every project on this machine."`
}

func (c *search) run(a *call, p *project.Project) error {
	q := snapshot.SearchQuery{
		Text: strings.Join(c.Text, " "), Since: format.Time(c.Since), Until: format.Time(c.Until), All: c.All, Output: c.Output,
	}
	if strings.TrimSpace(q.Text) == "" && q.Since+q.Until == 0 {
		return usagef("the text is empty; give words, or a time with --since or --until")
	}
	if q.Until != 0 && q.Until < q.Since {
		return usagef("--until is before --since")
	}
	matches, err := snapshot.Search(p, q)
	if err != nil {
		return err
	}
	return result(a, matches, func(page *render.Page) {
		switch {
		case len(matches) > 0:
			page.Matches(matches, q.Text, c.All)
		case c.All, c.Output:
			a.notef("nothing matches")
		default:
			a.notef("nothing matches in this project; --all searches every one, and --output the tools' output")
		}
	})
}
