package secret

import (
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/model/phrase"
)

// awsSecret follows the ID of an AWS key in a row that has lost its heading.
var awsSecret = phrase.Pattern(`^A[KS]IA[A-Z0-9]{16}["']?[\s,;:|]+["']?([A-Za-z0-9+/]{40})(?:[^\w+/]|$)`)

// columns finds the secrets in a CSV, TSV, SQL or Markdown table, by the heading of their column.
func columns(text, lower string) (spans []span) {
	for _, start := range [...]string{"AKIA", "ASIA"} {
		for at := range occurrences(text, start) {
			if found, _ := capture(awsSecret(), text, span{at, min(len(text), at+96)}); found != (span{}) {
				spans = append(spans, found)
			}
		}
	}
	for _, hint := range [...]string{"password", "secret", "token", "key"} {
		done := 0
		for at := range occurrences(lower, hint) {
			if at >= done {
				heading := span{strings.LastIndexByte(text[:at], '\n') + 1, lineEnd(text, at)}
				spans, done = appendTable(spans, text, heading)
			}
		}
	}
	return spans
}

// appendTable reads the rows below a line, if it is a heading. It returns where they end.
func appendTable(spans []span, text string, heading span) (_ []span, end int) {
	const widestHeading = 512
	line, end := heading.in(text), heading.to
	first := strings.IndexAny(line, ",|│")
	if first < 0 {
		first = strings.IndexByte(line, '\t')
	}
	if first < 0 || len(line) > widestHeading || strings.ContainsAny(line, "(){}=:;<") {
		return spans, end
	}
	_, size := utf8.DecodeRuneInString(line[first:])
	separator := line[first : first+size]
	width := strings.Count(line, separator)
	if separator == "|" && strings.Count(lineAbove(text, heading.from), separator) == width {
		return spans, end // a row that speaks of a password, in a table of something else
	}
	var strengths []strength
	for end < len(text) {
		row := span{end + 1, lineEnd(text, end+1)}
		rule := containsAny(row.in(text), "---", "───") // its dashes may be joined with + or ┼
		if strings.Count(row.in(text), separator) != width && (!rule || end > heading.to) {
			break
		}
		if strengths == nil {
			strengths = columnStrengths(line, separator)
		}
		spans, end = appendCells(spans, text, row, separator, strengths), row.to
	}
	return spans, end
}

func columnStrengths(heading, separator string) (strengths []strength) {
	for label := range strings.SplitSeq(heading, separator) {
		label = strings.Trim(label, "0123456789→\ufeff \t\r\"'*`")
		s := ordinary
		if strings.Count(label, " ") <= 2 { // more is a sentence
			s = strengthOf(strings.ReplaceAll(label, " ", "_"))
		}
		strengths = append(strengths, s)
	}
	return strengths
}

func appendCells(spans []span, text string, row span, separator string, strengths []strength) []span {
	from, column := row.from, 0
	for cell := range strings.SplitSeq(row.in(text), separator) {
		if column < len(strengths) && strengths[column] >= generated {
			value := strings.Trim(cell, " \t\r\"'`")
			if !strings.Contains(value, " ") && isGenerated(value) && isRealValue(value) && !isPublicID(value) ||
				strengths[column] == password && isPasswordLike(value) {
				at := from + strings.Index(cell, value)
				spans = append(spans, span{at, at + len(value)})
			}
		}
		from, column = from+len(cell)+len(separator), column+1
	}
	return spans
}

// lineEnd returns the offset of the next line feed, or the end of the text.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

// lineAbove returns the line before the one that starts at from.
func lineAbove(text string, from int) string {
	before := text[:max(0, from-1)]
	return before[strings.LastIndexByte(before, '\n')+1:]
}
