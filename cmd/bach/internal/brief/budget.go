package brief

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/phrase"
)

// Sizes of a briefing, in bytes. Claude Code and Codex cut one at 10,000.
const (
	DefaultBudget = 4000
	MinBudget     = 200
)

const briefingTitle = "# Where this project stood, as recorded by bach\n"

// A section is a heading and its lines.
type section struct {
	heading string
	items   []item
	// What is left out is counted as so many nouns, which command shows.
	hidden        int
	noun, command string
}

// An item is stored text between words of bach's. When room is short, the text
// is cut to a length in proportion to its weight.
type item struct {
	before, text, after string
	weight              int
}

func (s *section) add(before, text string, weight int, after string) {
	if text != "" {
		s.items = append(s.items, item{before, text, after, weight})
	}
}

// brief returns stored text as one line of at most size bytes. It cannot close
// the tag that a host wraps a briefing in.
func brief(text string, size int) string {
	cut := func(s string) string {
		if len(s) <= size {
			return s
		}
		end := size - len("…")
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		return s[:end] + "…"
	}
	return cut(strings.ReplaceAll(phrase.Safe(cut(text)), "</", `<\/`))
}

// layout shortens all texts evenly until every line fits. If that would leave
// too little of them, lines are left out from the end.
func layout(sections []section, budget int) string {
	if !slices.ContainsFunc(sections, func(s section) bool { return len(s.items)+s.hidden > 0 }) {
		return tail(budget)
	}
	shortest := max(budget/100, 8)
	for unit := budget / 4; ; unit = max(unit*3/4, shortest) {
		text, whole := fill(sections, budget, unit)
		if whole || unit == shortest {
			return text
		}
	}
}

// tail returns the closing lines, unless they would crowd out the facts.
func tail(room int) string {
	if room < len(howToRecord) {
		return ""
	}
	return howToRecord
}

// fill writes the lines that fit, giving each text unit bytes for each of its weight.
func fill(sections []section, budget, unit int) (text string, whole bool) {
	closing := tail(budget / 3)
	shown := make([]int, len(sections))
	var lines []string
	var owners []int // the section of each line
	size := len(briefingTitle)
	for i, s := range sections {
		for j, it := range s.items {
			line := "- " + it.before + brief(it.text, unit*it.weight) + it.after + "\n"
			if j == 0 {
				line = "\n## " + s.heading + "\n" + line
			}
			lines, owners, size = append(lines, line), append(owners, i), size+len(line)
			shown[i]++
		}
	}
	for n := len(lines); ; n-- {
		end := "\n" + leftOut(sections, shown, budget) + closing
		if size+len(end) <= budget || n == 0 {
			return briefingTitle + strings.Join(lines[:n], "") + end, n == len(lines)
		}
		size -= len(lines[n-1])
		shown[owners[n-1]]--
	}
}

// leftOut counts what a briefing does not show, in a third of the budget at most.
func leftOut(sections []section, shown []int, budget int) string {
	var parts []string
	total := 0
	for i, s := range sections {
		if n := len(s.items) - shown[i] + s.hidden; n > 0 {
			parts, total = append(parts, fmt.Sprintf("%s (`%s`)", phrase.Count(n, s.noun), s.command)), total+n
		}
	}
	switch line := "Left out: " + strings.Join(parts, ", ") + ".\n"; {
	case total == 0:
		return ""
	case len(line) <= budget/3:
		return line
	}
	return fmt.Sprintf("Left out: %s (`bach brief`).\n", phrase.Count(total, "item"))
}
