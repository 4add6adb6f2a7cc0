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

// Judge returns a run's outcome, which is that of its checks if it has any, and the
// few lines that explain it. The output goes through mask before any of it is kept.
func Judge(r Run, mask func(string) string) (outcome format.Outcome, explanation string) {
	checks, acts := r.Line.Checks(), r.Line.Outward()
	if len(checks)+len(acts) == 0 && r.Exit != format.Failed {
		return r.judgeOther(mask)
	}
	text := withoutColour(ends(r.Output))
	lines := read(text)
	outcome = r.Exit
	switch {
	case r.Exit == format.Unfinished:
	case len(checks) > 0:
		outcome = r.judgeChecks(checks, lines)
	case len(acts) > 0:
		outcome = r.judgeActs(acts, lines)
	}
	wentWrong := outcome == format.Failed || r.Exit == format.Failed ||
		outcome == format.Unknown && slices.ContainsFunc(lines, looksLikeFailure)
	undecided := len(checks) > 0 && outcome == format.Unknown
	if wentWrong || undecided { // any line may be quoted then, and a secret can span several
		if masked := mask(text); masked != strings.TrimSpace(text) {
			lines = read(masked)
		}
	}
	var kept []string
	switch {
	case wentWrong:
		kept = causes(lines)
	case undecided: // a reader may know the words that the table does not
		kept = lastLines(lines)
	case len(checks) > 0:
		kept = append(warnings(lines), passCounts(lines)...)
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

// judgeOther judges a line with no check or outward action that has not failed as a whole. Its output is
// kept only if one of its commands seems to have failed, or if it is a reply from GitHub or GitLab, which
// the project's files do not hold.
func (r Run) judgeOther(mask func(string) string) (format.Outcome, string) {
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
		return l.means != failed && !looksLikeFailure(l) &&
			!(forge && (strings.HasPrefix(l.bare, "X ") || containsAny(l.bare, " fail ", " failure ")))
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
	accepted := len(receipts(lines)) > 0
	switch {
	case accepted && !refused:
		return format.Succeeded
	case refused && !accepted:
		return format.Failed
	}
	return format.Unknown
}
