package verdict

import (
	"slices"
	"strings"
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

// asserts reports a line that may say what a test wanted or got.
func asserts(l line) bool {
	return containsAny(l.bare, "xpected", "Received", "Actual", "actual", "ssert", "want", "got:", "got ",
		"left:", "right:", "Which is", "!==") &&
		!containsAny(l.bare, "node_modules", "node:internal", "expect() calls") && !strings.HasPrefix(l.bare, "at ")
}

// causes picks the few lines that say why a command failed: the first tests that failed, their assertions,
// the tools' errors, their final summary, or else the last lines.
func causes(lines []line) []string {
	const most = 9
	picked, seen := make([]bool, len(lines)), map[string]bool{}
	pick := func(from, limit int, match func(line) bool) {
		for i := from; i < len(lines) && limit > 0 && len(seen) < most; i++ {
			l := lines[i]
			if !seen[l.bare] && !namesPass(l.bare) && (l.means == nothing || l.means == failed) && match(l) {
				picked[i], seen[l.bare], limit = true, true, limit-1
			}
		}
	}
	if first := slices.IndexFunc(lines, namesFailure); first >= 0 {
		pick(first, 2, namesFailure)
		const lead = 12 // bun, and go test -v, print the assertion before the name
		if !slices.ContainsFunc(lines[first:min(len(lines), first+lead)], asserts) {
			first = max(0, first-lead)
		}
		startsEquality := func(l line) bool { return l.bare == "Expected equality of these values:" }
		if at := slices.IndexFunc(lines, startsEquality); at >= 0 {
			pick(at, 4, func(line) bool { return true }) // GoogleTest gives each value a line
		}
		pick(first, 4, asserts)
		pick(first, 1, func(l line) bool {
			return hasFilePosition(l.bare) && !containsAny(l.bare, "node_modules", "node:internal", "/rustc/")
		})
	}
	pick(0, 3, func(l line) bool {
		return l.means == failed && (hasFilePosition(l.bare) || strings.Contains(l.bare, "error"))
	})
	for i := 1; i < len(lines); i++ { // Rust gives the place on the next line
		if strings.HasPrefix(lines[i].bare, "--> ") {
			picked[i], seen[lines[i].bare] = picked[i-1], true
		}
	}
	if len(seen) < 4 {
		pick(0, 2, func(l line) bool {
			return looksLikeFailure(l) || containsAny(l.bare, "Error", "error", "CONFLICT", "are ignored by")
		})
		pick(0, 2, func(l line) bool {
			return hasFilePosition(l.bare) && !containsAny(l.bare, "node_modules", "arning")
		})
		pick(0, 2, asserts)
	}
	pick(max(0, len(lines)-10), 2, func(l line) bool { return l.means == failed })
	pick(0, 3-len(seen), func(l line) bool { return l.means == failed })
	for i := len(lines) - 1; i >= 0 && len(seen) < 3; i-- {
		picked[i], seen[lines[i].bare] = picked[i] || !seen[lines[i].bare], true
	}
	counted := len(passCounts(lines)) == 1
	var kept []string
	for i, l := range lines {
		if picked[i] || counted && (l.means == testsPassed && !strings.HasPrefix(l.bare, "ok ") || l.bare == "0 fail") {
			kept = append(kept, l.shown)
		}
	}
	return kept
}

// passCounts returns the line that counts the tests that passed, if the output has just one.
func passCounts(lines []line) (kept []string) {
	for _, l := range lines {
		if l.means == testsPassed && !strings.HasPrefix(l.bare, "ok ") {
			kept = append(kept, l.shown)
		}
	}
	if len(kept) > 1 {
		return nil
	}
	return kept
}

// receipts returns the lines that say what a push moved, or give the address of what was made.
func receipts(lines []line) (kept []string) {
	for _, l := range lines {
		moved := strings.Contains(l.bare, " -> ") && !strings.HasPrefix(l.bare, "!") &&
			containsAny(l.bare, "..", "[new ") && !containsAny(l.bare, "-> origin/", "FETCH_HEAD")
		if moved || strings.HasPrefix(l.bare, "https://") && !strings.Contains(l.bare, " ") ||
			l.bare == "Everything up-to-date" {
			kept = append(kept, l.bare)
		}
	}
	return kept[:min(len(kept), 3)]
}

func lastLines(lines []line) (kept []string) {
	for _, l := range lines[max(0, len(lines)-3):] {
		kept = append(kept, l.shown)
	}
	return kept
}

// warnings returns the first few warnings of a check that passed, and the line that counts them.
func warnings(lines []line) (kept []string) {
	for _, l := range lines {
		counts := l.means == clean && containsAny(l.bare, "✖", "Found") && !strings.Contains(l.bare, " 0 warnings")
		if counts || len(kept) < 2 && containsAny(l.bare, " warning ", ": warning: ") &&
			l.means == nothing && !namesPass(l.bare) && strings.Contains(l.bare, ":") {
			kept = append(kept, l.shown)
		}
	}
	return kept[:min(len(kept), 3)]
}
