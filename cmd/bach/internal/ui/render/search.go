package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
)

// Matches adds what a search has found, under a heading for each session, with the words highlighted. If roots is
// set, each heading names its project.
func (p *Page) Matches(all []snapshot.Match, text string, roots bool) {
	type group struct{ root, session string }
	var order []group
	groups := map[group][]snapshot.Match{}
	for _, m := range all {
		g := group{m.Root, m.Session}
		if m.Kind == "task" || m.Kind == "note" || m.Kind == "snapshot" {
			g.session = ""
		}
		if groups[g] == nil {
			order = append(order, g)
		}
		groups[g] = append(groups[g], m)
	}
	for i, g := range order {
		if i > 0 {
			p.Linef("")
		}
		matches := groups[g]
		if g.session != "" {
			slices.Reverse(matches)
			slices.SortStableFunc(matches, func(a, b snapshot.Match) int { return cmp.Compare(a.Step, b.Step) })
		}
		p.matchHeading(matches[0], g.session, roots)
		for _, m := range matches {
			p.match(m, strings.Fields(text))
		}
	}
}

func (p *Page) matchHeading(first snapshot.Match, session string, root bool) {
	name, facts := "Tasks, notes and snapshots", []string{}
	if session != "" {
		name = phrase.ShortSession(session)
	}
	if root {
		facts = append(facts, first.Root)
	}
	if about := first.About; about != nil && session != "" {
		facts = append(facts, about.Host, about.Branch, about.Request)
	}
	rest := phrase.Safe(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "  "))
	p.Linef("%s", strings.TrimSpace(p.paint(cyan, name)+"  "+p.paint(dim, p.clip(rest, len(name)+2))))
}

func (p *Page) match(m snapshot.Match, words []string) {
	where, when := "", "-"
	switch {
	case m.Step != 0:
		where = fmt.Sprint("step ", m.Step)
	case m.Snapshot != nil:
		where = fmt.Sprint("snapshot ", *m.Snapshot)
	}
	if m.At != nil {
		when = m.At.Local().Format("Mon 2006-01-02 15:04")
	}
	place, kind := fmt.Sprintf("  %-20s  %-8s  ", when, where), fmt.Sprintf("%-7s  ", phrase.Safe(m.Kind))
	excerpt := p.clip(phrase.Handed(m.Handed, phrase.Safe(m.Excerpt)), len(place+kind))
	p.Linef("%s%s%s", p.paint(dim, place), p.paint(yellow, kind), p.highlight(excerpt, words))
}

// highlight paints each of the words where safe text has it, in any case.
func (p *Page) highlight(text string, words []string) string {
	if !p.Color || len(words) == 0 {
		return text
	}
	patterns := make([]string, len(words))
	for i, word := range words {
		patterns[i] = regexp.QuoteMeta(norm.NFC.String(strings.ToValidUTF8(word, "")))
	}
	return regexp.MustCompile("(?i)"+strings.Join(patterns, "|")).ReplaceAllStringFunc(text, func(found string) string {
		return p.paint(bold+";"+red, found)
	})
}
