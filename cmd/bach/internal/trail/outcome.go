package trail

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/shell"
	"bach/format"
)

// Judge completes the entry of a command from its output, given the outcome that
// its exit code claims. The output is masked with mask before any of it is kept.
func Judge(e format.Entry, output string, mask func(string) string) format.Entry {
	line := shell.Parse(e.Text)
	check := line.Check() != ""
	if check && e.Outcome == format.Succeeded && (line.HidesExit() || endsInFailure(output)) {
		e.Outcome = format.Unknown
	}
	if e.Outcome != format.Failed && (!check || e.Outcome != format.Unknown) {
		return e
	}
	const window = 24 << 10 // of each end; causes are at one or the other
	if len(output) > 2*window {
		_, end, _ := strings.Cut(output[len(output)-window:], "\n")
		output = output[:strings.LastIndexByte(output[:window], '\n')+1] + end
	}
	lines := outputLines(mask(withoutColour(output)))
	if slices.ContainsFunc(lines, showsFailure) {
		e.Outcome = format.Failed
	}
	if e.Outcome == format.Failed {
		lines = causes(lines)
	} else if tallies := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isTally(line) }); len(tallies) > 0 {
		lines = tallies[max(0, len(tallies)-2):]
	} else {
		lines = nil
	}
	for i := range lines {
		lines[i] = phrase.Shorten(lines[i], 200)
	}
	e.Output = strings.Join(lines, "\n")
	return e
}

// endsInFailure reports whether a runner's summing up has failed tests, whatever it exited with.
func endsInFailure(output string) bool {
	end := output[max(0, len(output)-600):]
	return containsAny(end, "ail", "AIL") && slices.ContainsFunc(outputLines(withoutColour(end)), func(line string) bool {
		return count(line, "fail") > 0 && count(line, "pass") >= 0 || line == "FAIL" || strings.HasPrefix(line, "FAIL\t")
	})
}

func withoutColour(output string) string {
	parts := strings.Split(output, "\x1b[")
	for i := 1; i < len(parts); i++ {
		parts[i] = parts[i][strings.IndexFunc(parts[i], func(r rune) bool { return r >= '@' })+1:]
	}
	return strings.Join(parts, "")
}

// outputLines returns the lines that say something, each once.
func outputLines(output string) (lines []string) {
	seen := map[string]bool{}
	for line := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if strings.Trim(line, "-=_^~|─⎯ ") != "" && !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	return lines
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// count returns the sign of the number that goes with a word that starts with one of
// nouns, as in "3 failed" or "Failures: 3", or -1 if the line has no such count.
func count(line string, nouns ...string) int {
	sign, words := -1, strings.Fields(strings.ToLower(line))
	for i, word := range words {
		if !slices.ContainsFunc(nouns, func(noun string) bool { return strings.HasPrefix(word, noun) }) {
			continue
		}
		last, number := i+1 == len(words), ""
		switch {
		case !last && (among(" failed: failures: errors: passed: ", word) || i == 1 && len(words) == 3 && among(" # ℹ ", words[0])):
			number = strings.TrimRight(words[i+1], ",.)")
		case word == "error" && !last && !among(" in and found generated ", words[i+1]): // "returns 500 error when"
		case i > 0:
			number = strings.TrimLeft(words[i-1], "(")
		}
		if number != "" && strings.Trim(number, "0123456789") == "" {
			sign = max(sign, min(1, len(strings.TrimLeft(number, "0"))))
		}
	}
	return sign
}

func isTally(line string) bool {
	return containsAny(line, "ass", "ail", "successful", "error", "problem") && count(line, "pass", "fail", "successful", "error", "problem") >= 0 ||
		strings.HasPrefix(line, "ok ") || line == "PASS" || line == "OK"
}

// passes reports a line that names a test which passed, whatever is in the name.
func passes(line string) bool {
	return containsAny(line, "✓", "✔", "(pass)", "--- PASS", "PASSED", "XFAIL", "... ok", " 0 remaining")
}

// showsFailure reports whether a line is how a test runner or compiler says that
// it failed. A line that merely has "error" in it is not.
func showsFailure(line string) bool {
	if file, rest, _ := strings.Cut(line, ".go:"); !strings.Contains(file, " ") && rest != "" { // Go's compiler says only where
		if place, _, _ := strings.Cut(rest, ": "); strings.Contains(place, ":") && strings.Trim(place, "0123456789:") == "" {
			return true
		}
	}
	if !containsAny(line, "ail", "AIL", "rror", "RROR", "panic", "Traceback", "ERR", "not ok") || passes(line) {
		return false
	}
	if n := count(line, "fail", "error"); n >= 0 {
		return n > 0
	}
	return containsAny(line, "FAIL", "(fail)", "error TS", "error[E", ": error:", "panic:", "Traceback (most", "npm ERR!", "npm error", "exited with code", "ELIFECYCLE", "Failed to compile", "] Error ") ||
		strings.HasPrefix(line, "error:") || strings.HasPrefix(line, "not ok")
}

// hasPlace reports whether a line names a place in a file, as a.go:12 does.
func hasPlace(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if file, rest, _ := strings.Cut(word, ":"); strings.Contains(file, ".") && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return true
		}
	}
	return false
}

// causes picks the few lines that say why a command failed: the first that name a
// failure, then errors, then places in files, and else the last ones.
func causes(lines []string) []string {
	const most = 5
	picked, n := make([]bool, len(lines)), 0
	pick := func(limit int, match func(string) bool) {
		for i := 0; i < len(lines) && limit > 0 && n < most; i++ {
			if !picked[i] && match(lines[i]) && !passes(lines[i]) && (!isTally(lines[i]) || showsFailure(lines[i])) {
				picked[i], n, limit = true, n+1, limit-1
			}
		}
	}
	pick(2, showsFailure)
	pick(2, func(line string) bool {
		return containsAny(line, "Error", "error:", "fatal:", "CONFLICT", "xpected", "Received", "ssert") && !showsFailure(line)
	})
	pick(1, func(line string) bool { return hasPlace(line) && !containsAny(line, "node_modules", "arning") })
	pick(most, func(line string) bool { return containsAny(line, "rror", "ERROR", "fail", "FAIL") })
	for i := len(lines) - 1; i >= 0 && n < 3; i-- {
		if !picked[i] {
			picked[i], n = true, n+1
		}
	}
	var kept []string
	for i, line := range lines {
		if picked[i] {
			kept = append(kept, line)
		}
	}
	return kept
}

// Commits returns the commits that git's output says were made, as it does with
// "[main 86025ed] Fix add".
func Commits(command, output string) (commits []format.Entry) {
	if !strings.Contains(output, "] ") || !containsAny(command, "commit", "cherry-pick", "revert", "rebase", "merge") && !strings.Contains(output, " changed, ") {
		return nil
	}
	for line := range strings.Lines(output) {
		if place, subject, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(place, "[") {
			space := strings.LastIndexByte(place, ' ')
			if hash := place[space+1:]; space > 0 && len(hash) >= 7 && len(hash) <= 64 && strings.Trim(hash, "0123456789abcdef") == "" {
				commits = append(commits, format.Entry{Kind: format.CommitEntry, Commit: hash, Text: strings.TrimSpace(subject)})
			}
		}
	}
	return commits
}

// Command returns what the command line of e does.
func Command(e format.Entry) shell.Line { return shell.Parse(cmp.Or(e.Gist, e.Text)) }

// Check returns the tests, builds and linters that e ran, or "".
func Check(e format.Entry) string {
	if e.Kind != format.CommandEntry {
		return ""
	}
	return Command(e).Check()
}

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// Address returns the first web address in a text, or "".
func Address(text string) string {
	at := strings.Index(text, "https://")
	if at < 0 {
		return ""
	}
	address := text[at:]
	return strings.TrimRight(address[:strings.IndexAny(address+" ", " \t\r\n\"'<>)\\")], ".,")
}
