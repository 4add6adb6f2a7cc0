package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

func oneLine(text string) string {
	return phrase.Safe(phrase.Shorten(strings.Join(strings.Fields(text), " "), 160))
}

// Candidates adds a table of the sessions that can be resumed.
func (p *Page) Candidates(all []resume.Candidate) {
	cells := make([][]cell, len(all))
	for i, c := range all {
		cells[i] = []cell{
			{phrase.ShortSession(c.Session), cyan}, {c.Host, plain}, {phrase.Ago(c.UpdatedAt, p.Now), plain},
			{phrase.Safe(c.Branch), dim}, {cmp.Or(string(c.State), "-"), yellow}, {oneLine(c.Request), plain},
		}
	}
	p.table([]column{
		{title: "SESSION"}, {title: "HOST"}, {title: "AGE"}, {title: "BRANCH", dropOrder: 1}, {title: "STATE"},
		{title: "REQUEST"},
	}, cells)
}

// Projects adds a table of where projects stand.
func (p *Page) Projects(all []status.ProjectSummary) {
	cells := make([][]cell, len(all))
	for i, s := range all {
		state := "-"
		if len(s.Work) > 0 {
			state = s.Work[0].Describe()
		}
		if len(s.Work) > 1 {
			state += fmt.Sprintf(", and %d more", len(s.Work)-1)
		}
		cells[i] = []cell{
			{phrase.Safe(s.Root), cyan}, {state, yellow}, {phrase.Safe(s.Branch), dim}, {phrase.Safe(s.Host), plain},
			{phrase.Ago(*cmp.Or(s.UpdatedAt, new(format.Time)), p.Now), plain},
			{strconv.Itoa(s.OpenTasks), yellow}, {oneLine(s.Request), plain},
		}
	}
	p.table([]column{
		{title: "PROJECT"}, {title: "WORK"}, {title: "BRANCH", dropOrder: 2}, {title: "HOST", dropOrder: 3},
		{title: "AGE"}, {title: "TASKS", right: true, dropOrder: 1}, {title: "REQUEST"},
	}, cells)
}

// Matches adds a table of what a search has found, with each one's project if roots is set.
func (p *Page) Matches(all []snapshot.Match, roots bool) {
	project, cells := column{}, make([][]cell, len(all))
	for i, m := range all {
		where, when := "here", "-"
		if m.At != nil {
			when = m.At.Local().Format(time.DateOnly)
		}
		if m.Snapshot != nil {
			where = fmt.Sprint("snapshot ", *m.Snapshot)
		}
		cells[i] = []cell{
			{}, {where, cyan}, {when, plain}, {phrase.ShortSession(m.Session), dim},
			{phrase.Safe(m.Kind), yellow}, {phrase.Handed(m.Handed, phrase.Safe(m.Excerpt)), plain},
		}
		if roots {
			project.title, cells[i][0] = "PROJECT", cell{phrase.Safe(m.Root), plain}
		}
	}
	p.table([]column{
		project, {title: "IN"}, {title: "DATE"}, {title: "SESSION", dropOrder: 2},
		{title: "KIND", dropOrder: 1}, {title: "EXCERPT"},
	}, cells)
}
