package render

import (
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
)

// Work adds a table of pieces. Where one has moved on from its first request, the latest follows it.
func (p *Page) Work(pieces []work.Summary) {
	if len(pieces) == 0 {
		return
	}
	tree, cells := column{dropOrder: 3}, [][]cell{}
	for _, s := range pieces {
		if s.Root != "" {
			tree.title = "WORK TREE"
		}
		cells = append(cells, []cell{
			{phrase.ShortSession(s.ID), cyan}, stateCell(s), {phrase.Safe(s.Host), plain},
			{phrase.Ago(s.UpdatedAt, p.Now), plain}, {phrase.Safe(s.Branch), dim}, {phrase.Safe(s.Root), dim},
			{phrase.Handed(s.Piece.Handed, oneLine(s.Title)), plain},
		})
		if s.ResetsAt != 0 {
			cells = append(cells, []cell{6: {phrase.Reset(s.ResetsAt, p.Now), dim}})
		}
		if session.About(s.Request) != s.Title && s.Request != "" {
			cells = append(cells, []cell{6: {"now: " + oneLine(s.Request), dim}})
		}
	}
	p.table([]column{
		{title: "ID"}, {title: "STATE"}, {title: "AGENT", dropOrder: 1}, {title: "AGE"},
		{title: "BRANCH", dropOrder: 2}, tree, {title: "REQUEST"},
	}, cells)
}

func stateCell(s work.Summary) cell {
	colors := map[work.Phase]ink{work.Running: green, work.CutOff: red, work.Waiting: yellow, work.Done: dim}
	return cell{s.Describe(), colors[s.State]}
}
