package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/journal"
)

// Journal adds some rows, given newest first, by turn and with the newest at the end. If newest is not 0 it adds
// only so many, and their prompts.
func (p *Page) Journal(rows []undo.Row, newest int) {
	shown := rows
	if newest > 0 {
		shown = rows[:min(len(rows), newest)]
	}
	prompts := map[string]undo.Row{}
	for _, row := range rows {
		if row.Kind == journal.Prompt {
			prompts[row.Point] = row
		}
	}
	turn := "" // the one whose prompt stands above
	for _, row := range slices.Backward(shown) {
		if prompt, known := prompts[row.Turn]; known && row.Turn != turn { // sessions may take turns
			p.promptRow(prompt, ", continued")
			turn = row.Turn
		}
		if row.Kind != journal.Prompt {
			p.stepRow(row)
			continue
		}
		if len(row.Files)+len(row.Lost) > 0 {
			byHand := row
			byHand.Point, byHand.Kind, byHand.Unnamed = "", journal.Person, true
			p.stepRow(byHand)
		}
		p.promptRow(row, "")
		turn = row.Point
	}
	if len(rows) == 0 {
		return
	}
	p.Linef("")
	if slices.ContainsFunc(shown, func(row undo.Row) bool { return row.Out && !row.Untold }) {
		p.hint("To see what was lost", "bach undo --diff")
		p.hint("To bring it back", "bach undo")
		return
	}
	p.Linef("%s", p.paint(dim, "bach undo POINT takes back one row, and bach rewind POINT all after it; --diff shows how."))
}

func (p *Page) promptRow(row undo.Row, suffix string) {
	who := fmt.Sprintf("  %s, %s%s", phrase.Safe(row.Who), phrase.Ago(row.At, p.Now), suffix)
	prompt := p.clip(`"`+oneLine(row.About)+`"`, 7+len(who))
	p.Linef("%s %s%s", p.paint(cyan, fmt.Sprintf("%-6s", row.Point)), p.paint(bold, prompt), p.paint(dim, who))
}

// stepRow adds who did it and what, and then on lines of their own a command's files and the loss.
func (p *Page) stepRow(row undo.Row) {
	const margin = 18
	what, files := oneLine(row.About), phrase.Safe(phrase.Shorten(strings.Join(row.Files, ", "), 300))
	who := map[journal.Kind]string{
		journal.Person: "you", journal.Edit: "edit", journal.Command: "command", journal.Unknown: "unknown",
		journal.Snapshot: "you",
	}[row.Kind]
	if row.Moved {
		files = strings.TrimSuffix("another commit's files, "+files, ", ")
	}
	if row.Unnamed {
		what, files = cmp.Or(files, phrase.Safe(phrase.Shorten(strings.Join(row.Lost, ", "), 300)), "a checkpoint"), ""
	}
	var counts, painted string
	if row.Added+row.Removed > 0 {
		added, removed := fmt.Sprintf("+%d", row.Added), fmt.Sprintf("-%d", row.Removed)
		counts, painted = "  "+added+" "+removed, "  "+p.paint(green, added)+" "+p.paint(red, removed)
	}
	p.Linef("  %s %-8s %s%s", p.paint(cyan, fmt.Sprintf("%-6s", row.Point)), cmp.Or(who, "bach"),
		p.clip(phrase.Shorten(what, 200), margin+len(counts)), painted)
	if files != "" && !slices.Equal(row.Files, row.Lost) {
		p.Linef("%*s%s", margin, "", p.paint(dim, p.clip(files, margin)))
	}
	if len(row.Lost) == 0 {
		return
	}
	label, color := "lost", red
	switch {
	case row.Untold:
		label, color = "a minor loss:", dim
	case row.Stash:
		label += " a stash with"
	case row.Commits > 0:
		label += " " + phrase.Count(row.Commits, "commit") + " with"
	}
	lost := label + " " + phrase.Safe(phrase.Shorten(strings.Join(row.Lost, ", "), 300))
	if !row.Out {
		lost, color = lost+" (back since)", dim
	}
	p.Linef("%*s%s", margin, "", p.paint(color, p.clip(lost, margin)))
}
