package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// stillRunning returns the indexes of the background commands and subagents that have no recorded end.
func (d *draft) stillRunning() (places []int) {
	heard := map[string]bool{}
	for at, e := range slices.Backward(d.work) {
		key := e.Text
		if e.Kind == format.ReportEntry {
			key = e.About
		} else if e.Kind != format.CommandEntry {
			continue
		}
		if e.Outcome == format.Unfinished && (e.Background || e.Kind == format.ReportEntry) && !heard[key] {
			places = append(places, at)
		}
		heard[key] = true
	}
	return places
}

// gatherActs returns the indexes of the actions with effects outside the project, latest first. Of similar
// pushes, and of an action that was retried, only the last counts.
func (d *draft) gatherActs() (places []int) {
	seen := map[string]bool{}
	for at, e := range slices.Backward(d.work) {
		key := e.About + e.Text
		acts := d.lines[at].Outward()
		if len(acts) > 0 {
			key = strings.Join(acts[len(acts)-1].Words[:2], " ")
		}
		// These are separate actions even when their first words are the same.
		if d.lines[at].Runs("git", " --delete -d ") || d.lines[at].Runs("gh", " api comment close ") {
			key = e.Text
		}
		if e.Kind != format.ActEntry && len(acts) == 0 {
			continue
		}
		address := trail.Address(e.Output)
		if !seen[key+address] && (e.Outcome != format.Failed || !seen[key]) {
			places = append(places, at)
		}
		seen[key], seen[key+address] = true, true
	}
	return places
}

// A finding is something that the agent or a subagent said, and that would cost work to learn again.
type finding struct {
	at   int
	kind findingKind
	age  int // how many of its kind came later
}

type findingKind int

const (
	report      findingKind = iota // of a subagent
	summary                        // the host's, at a compaction
	deadEnd                        // said as changes were reverted, or about something that cannot work
	diagnosis                      // it names a cause
	turnSummary                    // the last words of an earlier turn
	aside                          // said at some length in the course of a turn
)

// gatherFindings returns the findings that no other section has, oldest first.
func (d *draft) gatherFindings() (found []finding) {
	const mostOfAKind = 8
	var ages [aside + 1]int
	for at := range slices.Backward(d.work) {
		kind, ok := d.kindOfFinding(at)
		summedUp := ages[summary] > 0 && kind != report && kind != deadEnd
		if ok && !d.told[at] && ages[kind] < mostOfAKind && !summedUp {
			found = append(found, finding{at, kind, ages[kind]})
			ages[kind]++
		}
	}
	slices.Reverse(found)
	return found
}

func (d *draft) kindOfFinding(at int) (_ findingKind, ok bool) {
	e := d.work[at]
	if e.Kind == format.CompactionEntry { // a session has its own summary already
		return summary, e.Text != "" && d.Story.Lead().ID != d.Viewer
	}
	if e.Kind != format.ReplyEntry {
		return report, e.Kind == format.ReportEntry && e.Text != ""
	}
	says := func(phrases ...string) bool {
		text := strings.ToLower(e.Text)
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
	}
	next := format.Entry{}
	if at+1 < len(d.work) {
		next = d.work[at+1]
	}
	switch {
	case len(e.Text) < 40:
		return 0, false
	case d.discardsChanges(at + 1), d.discardsChanges(at - 1),
		says("cannot work", "can't work", "won't work", "will not work", "dead end", "different approach",
			"let me revert", "reverting "):
		return deadEnd, true
	case next.Kind == format.StopEntry || trail.OpensTurn(next):
		return turnSummary, true
	case len(e.Text) > 100 &&
		says("root cause", "the problem is", "the issue is", "the bug is", "the cause is", "turns out"):
		return diagnosis, true
	}
	stated, _, _ := strings.Cut(e.Text, "Let me") // what it is about to do is in the steps
	return aside, len(e.Text) > 200 || at > d.request && len(stated) > 60
}

// discardsChanges reports whether the entry at an index is a command that discards changes. Unlike a
// phrase, that shows a dead end in any language.
func (d *draft) discardsChanges(at int) bool {
	if at < 0 || at >= len(d.lines) {
		return false
	}
	line := d.lines[at]
	return line.Runs("git", " restore revert --hard ") && !line.Runs("git", " --staged ") ||
		line.Runs("git", " checkout ") && line.Runs("git", " -- . ")
}
