// Package verdict says how a command went, from its exit code and its output.
//
// A tool's own summary takes precedence over stray lines, and replaces an exit code that was hidden. Where
// neither decides, the outcome is unknown.
package verdict

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/shell"
	"bach/format"
)

// A Run is a command line that has ended.
type Run struct {
	Line   shell.CommandLine
	Exit   format.Outcome // what the exit code claims
	Output string
}

// ShowsTests reports whether a line that has no known check has run tests all the same, as the end of its output has
// a runner's summing-up.
func ShowsTests(command shell.CommandLine, output string) bool {
	const end = 1 << 10
	output = output[max(0, len(output)-end):]
	if !containsAny(output, "pass", "Pass", "fail", "FAIL", "ok ") || command.Check() != "" ||
		command.AsCheck().Check() == "" {
		return false
	}
	return slices.ContainsFunc(read(WithoutColour(output)), func(l line) bool {
		counts := containsAny(l.bare, " failed", " fail", "FAIL") && strings.ContainsAny(l.bare, "0123456789")
		return l.means == testsPassed || l.means == failed && counts && !strings.Contains(l.bare, "rror")
	})
}

// Judge returns a run's outcome, which is that of its checks if it has any, and the
// few lines that explain it. The output goes through mask before any of it is kept.
func Judge(r Run, mask func(string) string) (outcome format.Outcome, explanation string) {
	checks, acts := r.Line.Checks(), r.Line.Outward()
	isPlain := len(checks)+len(acts) == 0
	if isPlain && r.Exit != format.Failed && (!r.Line.HidesAny() || r.Line.OnlyLooks()) {
		return r.Exit, ""
	}
	text := WithoutColour(ends(r.Output))
	if isPlain && r.Exit != format.Failed && !containsAny(text[max(0, len(text)-300):], "rror", "ERR", "fatal", "FAIL") {
		return r.Exit, ""
	}
	lines := read(text)
	outcome = r.Exit
	switch {
	case r.Exit == format.Unfinished:
	case len(checks) > 0:
		outcome = r.judgeChecks(checks, lines)
	case len(acts) > 0:
		outcome = r.judgeActs(acts, lines)
	}
	// The exit code of any other line may hide a failure too, which then shows at the end of the output.
	last := lines[max(0, len(lines)-2):]
	endsBadly := isPlain && slices.ContainsFunc(last, func(l line) bool { return l.means == failed || looksLikeFailure(l) })
	wentWrong := outcome == format.Failed || outcome == format.Errors || r.Exit == format.Failed ||
		outcome == format.Unknown && slices.ContainsFunc(lines, looksLikeFailure)
	undecided := len(checks) > 0 && outcome == format.Unknown || endsBadly
	if wentWrong || undecided { // any line may be quoted then, and a secret can span several
		if masked := mask(text); masked != strings.TrimSpace(text) {
			lines = read(masked)
		}
	}
	picked := make([]bool, len(lines))
	switch {
	case wentWrong:
		pickFailure(lines, picked)
	case undecided: // a reader may know the words that the table does not
		pickEnd(picked, 3)
	case len(checks) > 0:
		pickPassCount(lines, picked)
	}
	if len(acts) > 0 {
		pickReceipts(lines, picked)
	}
	return outcome, quote(lines, picked, mask)
}

// window is how much of each end of a long output is read. Causes are at one or the other.
const window = 12 << 10

func ends(output string) string {
	if len(output) <= 2*window {
		return output
	}
	_, end, _ := strings.Cut(output[len(output)-window:], "\n")
	return output[:strings.LastIndexByte(output[:window], '\n')+1] + phrase.Gap + "\n" + end
}

// judgeActs judges a line that pushes or publishes. If its exit code is hidden, only the output can show success.
func (r Run) judgeActs(acts []shell.Command, lines []line) format.Outcome {
	hidden := slices.ContainsFunc(acts, func(c shell.Command) bool { return c.Hidden })
	if r.Exit == format.Failed || r.Exit == format.Succeeded && !hidden {
		return r.Exit
	}
	refused := slices.ContainsFunc(lines, func(l line) bool {
		return containsAny(l.shown, "error: failed to push", "! [rejected]", "! [remote rejected]",
			" create failed: ") || strings.HasPrefix(l.bare, "fatal: ")
	})
	accepted := slices.ContainsFunc(lines, isReceipt)
	switch {
	case accepted && !refused:
		return format.Succeeded
	case refused && !accepted:
		return format.Failed
	}
	return format.Unknown
}
