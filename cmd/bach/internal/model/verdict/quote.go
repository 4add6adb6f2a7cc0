package verdict

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
)

// looksLikeFailure reports a line that suggests a failure, though the table does not know it.
func looksLikeFailure(l line) bool {
	lower := strings.ToLower(l.bare)
	return l.means == nothing && !namesPass(l.bare) &&
		(containsAny(l.bare, "FAIL", "ERROR", "Error:", "Traceback (most", "Killed", "Terminated",
			"Segmentation fault") ||
			strings.HasPrefix(lower, "error") || strings.HasPrefix(lower, "fatal") ||
			containsAny(lower, "timed out", " failed with ", "exited with"))
}

// hasFilePosition reports whether a text names a position in a file, as a.go:12 does.
func hasFilePosition(text string) bool {
	for word := range strings.FieldsSeq(text) {
		file, rest, _ := strings.Cut(word, ":")
		if strings.Contains(file, ".") && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return true
		}
	}
	return false
}

func namesFailure(l line) bool {
	return l.bare != "● Console" && slices.ContainsFunc(names(), func(m matcher) bool { return m.matches(l.bare) })
}

// reach is how many lines from a test's name its assertion is looked for.
const reach = 14

// explains reports a line that may say what a test wanted or got.
func explains(l line) bool {
	return !namesPass(l.bare) && containsAny(l.bare, "xpected", "Received", "Actual", "actual", "ssert", "want",
		"got:", "got ", "left:", "right:", "Which is", "!==") &&
		!containsAny(l.bare, "node_modules", "node:internal", "expect() calls") && !strings.HasPrefix(l.bare, "at ")
}

var echoedSource = phrase.Pattern(`^(\d+ \|.*|[-^~ ]*)$`)

// isCount reports a line of a summing-up that starts with a number.
func isCount(l line) bool {
	return l.means != nothing && strings.IndexAny(strings.TrimLeft(l.bare, "[ "), "0123456789") == 0
}

// pickFailure picks the run of lines that says why a command failed, and the end of its output.
func pickFailure(lines []line, picked []bool) {
	const (
		whole = 10 // lines, up to which all are quoted
		end   = 3
		run   = 6
	)
	if len(lines) <= whole {
		pickEnd(picked, whole)
		return
	}
	pick := func(from, n int) { // echoed source code and tests that passed take no room
		for i := max(from, 0); i < len(lines) && n > 0; i++ {
			telling := !echoedSource().MatchString(lines[i].bare) && !namesPass(lines[i].bare)
			if picked[i] = picked[i] || telling; picked[i] {
				n--
			}
		}
	}
	pickEnd(picked, end)
	for i, l := range slices.Backward(lines) {
		if isCount(l) && l.means == failed {
			picked[i] = true
			for ; i > 0 && isCount(lines[i-1]); i-- {
				picked[i-1] = true
			}
			break
		}
	}
	at := firstCause(lines)
	if at < 0 {
		pickEnd(picked, run)
		return
	}
	if !namesFailure(lines[at]) {
		pick(at, run)
		return
	}
	// Most runners print the assertion after the test's name. bun, and go test -v, print it before.
	after, before := lines[at:min(len(lines), at+reach)], lines[max(0, at-reach):at]
	switch next, earlier := slices.IndexFunc(after, explains), slices.IndexFunc(before, explains); {
	case next >= run-2:
		pick(at, 2)
		pick(at+next, run-2)
	case next < 0 && earlier >= 0:
		pick(at-len(before)+earlier, run-1)
		pick(at, 1)
	case next < 0 && at > 0 && hasFilePosition(lines[at-1].bare):
		pick(at-2, run)
	default:
		pick(at, run+1)
	}
}

// firstCause returns the index of the first test that failed, or else of the first error, or -1. What was printed
// before a summing-up that says all is well, such as an error that a passing test has logged, is no cause.
func firstCause(lines []line) int {
	if at := slices.IndexFunc(lines, namesFailure); at >= 0 {
		return max(at, explainedAfterList(lines))
	}
	located := func(l line) bool {
		return l.means == failed && (hasFilePosition(l.bare) || strings.Contains(l.bare, "error TS"))
	}
	if at := slices.IndexFunc(lines, located); at >= 0 {
		return at
	}
	end := slices.IndexFunc(lines, func(l line) bool { return l.means == failed })
	if end < 0 {
		end = len(lines)
	} else if isCount(lines[end]) { // as "1 error" is, after "0 fail"
		end = max(0, end-3)
	}
	from := 0
	for i, l := range lines[:end] {
		if l.means == testsPassed || l.means == clean {
			from = i + 1
		}
	}
	at := slices.IndexFunc(lines[from:], func(l line) bool {
		return l.means == failed || looksLikeFailure(l) || !namesPass(l.bare) &&
			(containsAny(l.bare, " error ", "CONFLICT") ||
				hasFilePosition(l.bare) && !containsAny(l.bare, "node_modules", "arning"))
	})
	if at < 0 {
		return -1
	}
	return from + at
}

func pickEnd(picked []bool, n int) {
	for i := max(0, len(picked)-n); i < len(picked); i++ {
		picked[i] = true
	}
}

// pickPassCount picks the line that counts the tests that passed, if the output has just one.
func pickPassCount(lines []line, picked []bool) {
	counts := func(l line) bool { return l.means == testsPassed && !strings.HasPrefix(l.bare, "ok ") }
	if at := slices.IndexFunc(lines, counts); at >= 0 && !slices.ContainsFunc(lines[at+1:], counts) {
		picked[at] = true
	}
}

// isReceipt reports a line that says what a push moved, or gives the address of what was made.
func isReceipt(l line) bool {
	moved := strings.Contains(l.bare, " -> ") && !strings.HasPrefix(l.bare, "!") &&
		containsAny(l.bare, "..", "[new ") && !containsAny(l.bare, "-> origin/", "FETCH_HEAD")
	return moved || strings.HasPrefix(l.bare, "https://") && !strings.Contains(l.bare, " ") ||
		l.bare == "Everything up-to-date"
}

func pickReceipts(lines []line, picked []bool) {
	most := 3
	for i, l := range lines {
		if most > 0 && isReceipt(l) {
			picked[i], most = true, most-1
		}
	}
}

// quote joins the picked lines, with a mark wherever others are left out.
func quote(lines []line, picked []bool, mask func(string) string) string {
	if !slices.Contains(picked, true) {
		return ""
	}
	var kept []string
	for i, l := range lines {
		if picked[i] {
			kept = append(kept, phrase.Shorten(mask(l.shown), 200))
		} else if i == 0 || picked[i-1] {
			kept = append(kept, phrase.Gap)
		}
	}
	return strings.Join(kept, "\n")
}

// explainedAfterList returns where a runner that lists every test names a failed one again with the reason, or -1.
func explainedAfterList(lines []line) int {
	end := len(lines)
	for end > 0 && !namesPass(lines[end-1].bare) {
		end--
	}
	at := slices.IndexFunc(lines[end:], namesFailure)
	if end == 0 || at < 0 || !slices.ContainsFunc(lines[end+at:min(len(lines), end+at+reach)], explains) {
		return -1
	}
	return end + at
}
