package verdict

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/phrase"
)

// A meaning is what a line says of a run.
type meaning int

const (
	nothing     meaning = iota
	clean               // a build or a linter found no fault
	testsPassed         // at least one ran, and none failed
	noTests
	failed
)

// A row of the table gives the meaning of some lines of a tool's output.
type row struct {
	tools    string // only a label
	means    meaning
	patterns []string
}

// A matcher is a pattern that is compiled only once its longest literal, needle, has been seen.
type matcher struct {
	means  meaning
	needle string
	regexp func() *regexp.Regexp
}

func compile(rows ...row) (matchers []matcher) {
	wildcards := map[byte]string{'*': `.*`, '#': `\b[1-9]\d*`, '%': `\d+`}
	for _, r := range rows {
		for _, pattern := range r.patterns {
			expression, plain, longest := "", "", ""
			for i := 0; i < len(pattern); i++ {
				if wild, ok := wildcards[pattern[i]]; ok {
					expression, plain = expression+regexp.QuoteMeta(plain)+wild, ""
					continue
				}
				if pattern[i] == '\\' {
					i++
				}
				if plain += pattern[i : i+1]; len(plain) > len(longest) {
					longest = plain
				}
			}
			matchers = append(matchers, matcher{r.means, longest, sync.OnceValue(func() *regexp.Regexp {
				return regexp.MustCompile("^" + expression + regexp.QuoteMeta(plain) + "$")
			})})
		}
	}
	return matchers
}

var (
	summaries = sync.OnceValue(func() []matcher { return compile(summaryRows...) })
	names     = sync.OnceValue(func() []matcher { return compile(testNames) })
)

func (m matcher) matches(text string) bool {
	return strings.Contains(text, m.needle) && m.regexp().MatchString(text)
}

// A line is one line of output that is not blank or a horizontal rule.
type line struct {
	shown  string // as it may be quoted
	bare   string // as it is matched
	means  meaning
	logged bool // a Go test has logged it, which says nothing of the outcome
}

var goLog = phrase.Pattern(`^ +[^\s/]+\.go:\d+: `)

// read splits output into lines and looks each up in the table.
func read(output string) (lines []line) {
	const longest = 400
	var all strings.Builder
	for text := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '\r' }) {
		logged := strings.HasPrefix(text, "    ") && goLog().MatchString(text)
		if text = strings.TrimSpace(text); strings.Trim(text, "-=_^~|─⎯━ ") != "" {
			bare := withoutPrefix(strings.Join(strings.Fields(text[:min(len(text), longest)]), " "))
			lines = append(lines, line{shown: text, bare: strings.Trim(bare, "= "), logged: logged})
			all.WriteString(bare + "\n")
		}
	}
	var present []matcher
	for _, m := range summaries() {
		if strings.Contains(all.String(), m.needle) {
			present = append(present, m)
		}
	}
	for i, l := range lines {
		at := slices.IndexFunc(present, func(m matcher) bool { return m.matches(l.bare) })
		if at >= 0 && !namesPass(l.bare) && !l.logged {
			lines[i].means = present[at].means
		}
	}
	return lines
}

// withoutPrefix takes off the name of the task that printed a line, as in
// "[lint:go] ", "web:test: " or "packages/web test: ".
func withoutPrefix(text string) string {
	first, rest, _ := strings.Cut(text, " ")
	second, third, _ := strings.Cut(rest, " ")
	isTask := func(word string) bool {
		return strings.HasSuffix(word, ":") && containsAny(word, "test", "lint", "build", "check") &&
			!containsAny(word, ".", "(", "::")
	}
	switch {
	case strings.HasPrefix(first, "[") && strings.HasSuffix(first, "]") && !strings.Contains(first, "%"):
		return rest
	case isTask(first) && strings.Count(first, ":") > 1:
		return rest
	case isTask(second) && strings.Contains(first, "/"), second == "|" && strings.Contains(first, "-"):
		return third
	}
	return text
}

// namesPass reports a line that names a test which passed, whatever is in the name.
func namesPass(text string) bool {
	if strings.HasPrefix(text, "✓ built in ") || strings.HasPrefix(text, "✔ No ESLint") ||
		containsAny(text, "Pytest: ", "Go test: ") {
		return false
	}
	return containsAny(text, "✓", "✔", "(pass)", "--- PASS", " PASSED [", "XFAIL", "... ok", "# TODO")
}

// WithoutColour takes the sequences that colour text out of an output.
func WithoutColour(output string) string {
	parts := strings.Split(output, "\x1b[")
	for i := 1; i < len(parts); i++ {
		parts[i] = parts[i][strings.IndexFunc(parts[i], func(r rune) bool { return r >= '@' })+1:]
	}
	return strings.Join(parts, "")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
