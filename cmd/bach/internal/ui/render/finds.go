package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/app/resume"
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
		{title: "SESSION"}, {title: "AGENT"}, {title: "AGE"}, {title: "BRANCH", dropOrder: 1}, {title: "STATE"},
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
		{title: "PROJECT"}, {title: "WORK"}, {title: "BRANCH", dropOrder: 2}, {title: "AGENT", dropOrder: 3},
		{title: "AGE"}, {title: "TASKS", right: true, dropOrder: 1}, {title: "REQUEST"},
	}, cells)
}
