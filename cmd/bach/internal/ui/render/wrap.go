package render

import (
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// wrap breaks a line of safe text at spaces so that it fits a number of cells, and starts each
// further line with indent. A word that is too long stays whole, so that it can be copied.
func wrap(line string, cells int, indent string) (lines []string) {
	const narrowest = 20
	if cells < narrowest+width(indent) || width(line) <= cells {
		return []string{line}
	}
	current, used := "", 0
	for word := range strings.SplitAfterSeq(line, " ") {
		if needed := width(strings.TrimRight(word, " ")); needed > 0 && used > width(indent) && used+needed > cells {
			lines = append(lines, strings.TrimRight(current, " "))
			current, used = indent, width(indent)
		}
		current, used = current+word, used+width(word)
	}
	return append(lines, strings.TrimRight(current, " "))
}

// hang adds text after a lead of the given width, with its further lines aligned. On a
// terminal it is wrapped at words.
func (p *Page) hang(lead string, cells int, text string) {
	var lines []string
	for _, line := range phrase.Lines(text) {
		lines = append(lines, wrap(line, p.Width-cells, "")...)
	}
	for i, line := range lines {
		if i == 0 {
			line = lead + line
		} else if line != "" {
			line = strings.Repeat(" ", cells) + line
		}
		p.Linef("%s", line)
	}
}

// Briefing adds a briefing, whose text is safe. On a terminal it is wrapped at words, and its headings stand out.
func (p *Page) Briefing(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		color, indent := plain, line[:len(line)-len(strings.TrimLeft(line, "-> "))]
		if strings.HasPrefix(line, "#") {
			color = bold
		}
		for _, part := range wrap(line, p.Width, strings.ReplaceAll(indent, "-", " ")) {
			p.Linef("%s", p.paint(color, part))
		}
	}
}

// Headed adds a text of bach's own, in which a line that an indented one follows is a heading.
func (p *Page) Headed(text string) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], " ") && !strings.HasPrefix(line, " ") {
			line = p.paint(bold, line)
		}
		p.Linef("%s", line)
	}
}
