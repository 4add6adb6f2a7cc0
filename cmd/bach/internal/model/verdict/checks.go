package verdict

import (
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/model/shell"
	"bach/format"
)

// judgeChecks judges a line that tests, builds or lints, as docs/resume.md sets out.
func (r Run) judgeChecks(checks []shell.Command, lines []line) format.Outcome {
	last := func(meanings ...meaning) int {
		for i, l := range slices.Backward(lines) {
			if slices.Contains(meanings, l.means) {
				return i
			}
		}
		return -1
	}
	failure, pass := last(failed), last(clean, testsPassed)
	hidden := r.Line.HidesExit() || r.Exit == format.Unknown
	// Where the exit code is a check's own, a failure that it merely prints does not count.
	summedUp := failure > pass && failure >= len(lines)-5 &&
		strings.Contains(strings.ToLower(lines[failure].bare), "fail")
	if hidden && r.Exit != format.Failed && onlyErrors(lines) {
		return format.Errors
	}
	if failure >= 0 && (hidden || r.Exit == format.Failed || summedUp) {
		return format.Failed
	}
	head, tail := r.visibleEnds(checks)
	if last(testsPassed) < 0 && (last(noTests) >= 0 || r.expectsTestCount(checks)) {
		switch {
		case head && tail:
			return format.NoTests
		case hidden:
			return format.Unknown
		}
	}
	if !hidden && r.Exit == format.Succeeded {
		return format.Succeeded
	}
	// With several checks, a stray line may be all that one of them said.
	after := lines[pass+1:]
	if len(checks) > 1 {
		after = lines
	}
	namesFailedTest := func(l line) bool { return strings.Contains(l.bare, " › ") && !namesPass(l.bare) }
	// Playwright lists the tests that failed just before those that passed, under a count that may be cut off.
	listed := !head && slices.ContainsFunc(lines[max(0, pass-2):max(0, pass)], namesFailedTest)
	passed := pass >= 0 && tail && !listed && !slices.ContainsFunc(after, looksLikeFailure)
	mayPrint := func(c shell.Command) bool { return !passesInSilence(c) }
	silentPass := len(lines) == 0 && !slices.ContainsFunc(checks, mayPrint)
	// A search that finds nothing exits with 1, whatever the check before it did.
	emptySearch := len(lines) == 0 && slices.Contains([]string{"grep", "rg"}, r.Line[len(r.Line)-1].Words[0])
	switch {
	case r.Exit != format.Failed && (passed || silentPass):
		return format.Succeeded
	case r.Exit != format.Failed, emptySearch:
		return format.Unknown
	}
	return format.Failed
}

// onlyErrors reports a summing-up that counts no failed test, and errors outside the tests, with no other failure.
func onlyErrors(lines []line) bool {
	counts := false
	for i, l := range lines {
		isCount := i > 0 && lines[i-1].bare == "0 fail"
		if counts = counts || isCount && l.means == failed; l.means == failed && !isCount {
			return false
		}
	}
	return counts
}

// expectsTestCount reports a run of Maven's or .NET's tests that was not told to be quiet. They print a
// count of the tests that they ran, and nothing if there were none.
func (r Run) expectsTestCount(checks []shell.Command) bool {
	return r.Exit == format.Succeeded && len(checks) == 1 && !checks[0].Muted &&
		strings.TrimSpace(r.Output) != "" && len(r.Output) < window &&
		(r.Line.Runs("mvn", " test ") || r.Line.Runs("dotnet", " test ")) &&
		!containsAny(checks[0].Text, " -q", "quiet", " --logger", " -l ")
}

// visibleEnds reports whether the start and the end of the checks' output survived the line's filters.
func (r Run) visibleEnds(checks []shell.Command) (head, tail bool) {
	head, tail = true, true
	printed := strings.Count(strings.TrimSpace(r.Output), "\n") + 1
	for _, c := range checks {
		for _, filter := range c.Filters {
			switch name := filter.Words[0]; {
			case name == "tee", name == "cat", (name == "head" || name == "tail") && printed < linesOf(filter):
			case name == "tail", name == "Select-Object" && slices.Contains(filter.Words, "-Last"):
				head = false
			default:
				head, tail = false, false
			}
		}
	}
	return head, tail
}

// linesOf returns how many lines head or tail lets through, or 0 if it counts otherwise.
func linesOf(filter shell.Command) int {
	if len(filter.Words) == 1 {
		return 10
	}
	if slices.Contains(filter.Words, "-c") {
		return 0
	}
	n, _ := strconv.Atoi(strings.TrimLeft(filter.Words[len(filter.Words)-1], "-n")) // 0 if it is not a number
	return n
}

// passesInSilence reports a check that prints nothing when it passes, and whose complaints would be in the output.
func passesInSilence(c shell.Command) bool {
	silent := containsAny(" "+c.Text+" ",
		" go build ", " go vet ", " tsc ", " staticcheck ", " eslint ", " flake8 ", " shellcheck ", " gcc ", " javac ")
	mayHide := func(f shell.Command) bool { return f.Muted || f.Words[0] != "head" && f.Words[0] != "tail" }
	return silent && !c.Muted && len(c.Filters) > 0 && !slices.ContainsFunc(c.Filters, mayHide)
}
