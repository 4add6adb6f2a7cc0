// Package verdict says how a command went, from its exit code and its output.
//
// A tool's own summing-up outranks stray lines, and stands in for an exit code that
// was hidden. Where neither says, the verdict is that it is not known.
package verdict

import (
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/shell"
	"bach/format"
)

// A Run is a command line that has ended.
type Run struct {
	Line   shell.Line
	Exit   format.Outcome // what the exit code claims
	Output string
}

// Judge returns a run's outcome, which is that of its checks if it has any, and the
// few lines that explain it. The output goes through mask before any of it is kept.
func Judge(r Run, mask func(string) string) (outcome format.Outcome, explanation string) {
	checks, acts := r.Line.Checks(), r.Line.Outward()
	if len(checks)+len(acts) == 0 && r.Exit != format.Failed {
		return r.ofOthers(mask)
	}
	text := withoutColour(ends(r.Output))
	lines := read(text)
	switch outcome = r.Exit; {
	case r.Exit == format.Unfinished:
	case len(checks) > 0:
		outcome = r.ofChecks(checks, lines)
	case len(acts) > 0:
		outcome = r.ofActs(acts, lines)
	}
	var kept []string
	if outcome == format.Failed || r.Exit == format.Failed || outcome == format.Unknown && slices.ContainsFunc(lines, alarms) {
		if masked := mask(text); masked != strings.TrimSpace(text) {
			lines = read(masked)
		}
		kept = causes(lines)
	} else if len(checks) > 0 && outcome == format.Unknown { // a reader may know the words that the table does not
		kept = lastLines(read(mask(text)))
	} else if len(checks) > 0 {
		kept = append(warnings(lines), tallies(lines)...)
	}
	if len(acts) > 0 {
		kept = append(receipts(lines), kept...)
	}
	for i := range kept {
		kept[i] = phrase.Shorten(mask(kept[i]), 200)
	}
	return outcome, strings.Join(slices.Compact(kept), "\n")
}

// window is how much of each end of a long output is read. Causes are at one or the other.
const window = 12 << 10

func ends(output string) string {
	if len(output) <= 2*window {
		return output
	}
	_, end, _ := strings.Cut(output[len(output)-window:], "\n")
	return output[:strings.LastIndexByte(output[:window], '\n')+1] + end
}

func (r Run) ofChecks(checks []shell.Command, lines []line) format.Outcome {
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
	summedUp := failure > pass && failure >= len(lines)-5 && strings.Contains(strings.ToLower(lines[failure].bare), "fail")
	if failure >= 0 && (hidden || r.Exit == format.Failed || summedUp) {
		return format.Failed
	}
	head, tail := r.seen(checks)
	if last(testsPassed) < 0 && (last(noTests) >= 0 || r.owesTally(checks)) {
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
	// Playwright lists the tests that failed just before those that passed, under a count that may be cut off.
	listed := !head && slices.ContainsFunc(lines[max(0, pass-2):max(0, pass)], func(l line) bool { return strings.Contains(l.bare, " › ") && !namesPass(l.bare) })
	passed := pass >= 0 && tail && !listed && !slices.ContainsFunc(after, alarms)
	switch end := r.Line[len(r.Line)-1]; {
	case r.Exit != format.Failed && (passed || len(lines) == 0 && !slices.ContainsFunc(checks, saysSomething)):
		return format.Succeeded
	case r.Exit != format.Failed, len(lines) == 0 && slices.Contains([]string{"grep", "rg"}, end.Words[0]):
		return format.Unknown
	}
	return format.Failed
}

// owesTally reports a run of Maven's or .NET's tests that was not told to be quiet. They
// count the tests that they ran, and say nothing if there were none.
func (r Run) owesTally(checks []shell.Command) bool {
	return r.Exit == format.Succeeded && len(checks) == 1 && !checks[0].Muted && strings.TrimSpace(r.Output) != "" && len(r.Output) < window &&
		(r.Line.Runs("mvn", " test ") || r.Line.Runs("dotnet", " test ")) && !containsAny(checks[0].Text, " -q", "quiet", " --logger", " -l ")
}

// seen reports whether the start and the end of all that the checks printed are in the output.
func (r Run) seen(checks []shell.Command) (head, tail bool) {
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
	n, _ := strconv.Atoi(strings.TrimLeft(filter.Words[len(filter.Words)-1], "-n"))
	return n
}

// saysSomething is false of a check that passes in silence, and whose complaints would be in the output.
func saysSomething(c shell.Command) bool {
	silent := containsAny(" "+c.Text+" ", " go build ", " go vet ", " tsc ", " staticcheck ", " eslint ", " flake8 ", " shellcheck ", " gcc ", " javac ")
	return !silent || c.Muted || len(c.Filters) == 0 ||
		slices.ContainsFunc(c.Filters, func(f shell.Command) bool { return f.Muted || f.Words[0] != "head" && f.Words[0] != "tail" })
}

// ofOthers judges a line that has not failed as a whole. Its output is kept only where
// a part of it seems to have, or where it is a forge's answer, which the project does not hold.
func (r Run) ofOthers(mask func(string) string) (format.Outcome, string) {
	forge := r.Line.Runs("gh", " pr run issue ") || r.Line.Runs("glab", " mr ci issue ")
	if r.Exit != format.Succeeded || !forge && (!r.Line.HidesAny() || r.Line.OnlyLooks()) {
		return r.Exit, ""
	}
	const most, end = 4, 2 << 10
	output := r.Output
	if len(output) > end {
		_, output, _ = strings.Cut(output[len(output)-end:], "\n")
	}
	lines := read(withoutColour(output))
	bad := slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		return l.means != failed && !alarms(l) && !(forge && (strings.HasPrefix(l.bare, "X ") || containsAny(l.bare, " fail ", " failure ")))
	})
	if len(bad) > 0 || !forge || len(lines) > most { // a part of an answer could mislead
		lines = bad
	}
	var kept []string
	for _, l := range lines[:min(len(lines), most)] {
		kept = append(kept, phrase.Shorten(mask(l.shown), 160))
	}
	return r.Exit, strings.Join(kept, "\n")
}

func (r Run) ofActs(acts []shell.Command, lines []line) format.Outcome {
	refused := slices.ContainsFunc(lines, func(l line) bool {
		return containsAny(l.shown, "error: failed to push", "! [rejected]", "! [remote rejected]", " create failed: ") || strings.HasPrefix(l.bare, "fatal: ")
	})
	switch {
	case r.Exit == format.Failed:
		return r.Exit
	case r.Exit == format.Succeeded && !slices.ContainsFunc(acts, func(c shell.Command) bool { return c.Hidden }):
		return r.Exit
	case refused && len(receipts(lines)) == 0:
		return format.Failed
	case refused || len(receipts(lines)) == 0:
		return format.Unknown
	}
	return format.Succeeded
}
