package render

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/work"
)

// Work adds a line for each piece.
func (p *Page) Work(pieces []work.Standing) {
	for _, s := range pieces {
		p.Linef("%s", p.piece(s, 0))
	}
}

// piece returns the line of a piece, given how much of the screen is taken before it.
func (p *Page) piece(s work.Standing, taken int) string {
	color := map[work.Status]ink{work.Running: green, work.CutOff: red, work.Waiting: yellow, work.Done: dim}[s.State]
	facts := slices.DeleteFunc([]string{s.Host, s.Branch, s.Root, phrase.Ago(s.UpdatedAt, p.Now)}, func(fact string) bool { return fact == "" })
	id, state, rest := phrase.Safe(phrase.ShortSession(s.ID)), fmt.Sprintf("%-7s", s.Words()), phrase.Safe("("+strings.Join(facts, ", ")+")")
	title := p.clip(oneLine(s.Title), taken+len(id)+len(state)+len(rest)+5)
	return p.paint(cyan, id) + "  " + p.paint(color, state) + "  " + title + " " + p.paint(dim, rest)
}
