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

// gatherActs returns the indexes of the actions with effects outside the project, latest first. Of one that was
// repeated only the last success counts, and a failure only until its kind is tried again.
func (d *draft) gatherActs() (places []int) {
	tried, done := map[string]bool{}, map[string]bool{}
	for at, e := range slices.Backward(d.work) {
		kind, act := e.About+e.Text, e.About+e.Text
		if acts := d.lines[at].Outward(); len(acts) > 0 {
			kind, act = strings.Join(acts[len(acts)-1].Words[:2], " "), ""
			for _, c := range acts {
				act += c.Text + "\n"
			}
		} else if e.Kind != format.ActEntry {
			continue
		}
		if line := d.lines[at]; line.Runs("git", " --delete -d ") || line.Runs("gh", " api comment close ") {
			kind = act // their first words say too little
		}
		act += trail.Address(e.Output)
		failed := e.Outcome == format.Failed
		if failed && !tried[kind] || !failed && !done[act] {
			places = append(places, at)
		}
		tried[kind], done[act] = true, done[act] || !failed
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
	deadEnd                        // said as changes were taken back
	turnSummary                    // the last words of an earlier turn
)

// gatherFindings returns the findings that no other section has, oldest first.
func (d *draft) gatherFindings() (found []finding) {
	most := [...]int{report: 4, summary: 1, deadEnd: 2, turnSummary: len(earlierReplies)}
	var ages [len(most)]int
	for at := range slices.Backward(d.work) {
		if kind, ok := d.kindOfFinding(at); ok && !d.told[at] && ages[kind] < most[kind] {
			found = append(found, finding{at, kind, ages[kind]})
			ages[kind]++
		}
	}
	slices.Reverse(found)
	return found
}

func (d *draft) kindOfFinding(at int) (_ findingKind, ok bool) {
	switch e := d.work[at]; {
	case e.Kind == format.CompactionEntry: // a session has its own summary already
		return summary, e.Text != "" && d.Story.Lead().ID != d.Viewer
	case e.Kind != format.ReplyEntry:
		return report, e.Kind == format.ReportEntry && e.Text != ""
	case d.explainsDiscard(at):
		return deadEnd, true
	}
	endsTurn := at+1 < len(d.work) && (d.work[at+1].Kind == format.StopEntry || trail.OpensTurn(d.work[at+1]))
	return turnSummary, endsTurn && len(d.work[at].Text) >= 40
}

// explainsDiscard reports whether the reply at an index comes next to a command that takes changes back. Unlike a
// phrase, that shows a dead end in any language.
func (d *draft) explainsDiscard(at int) bool {
	return len(d.work[at].Text) >= 40 && (at > 0 && d.lines[at-1].Discards() ||
		at+1 < len(d.lines) && d.lines[at+1].Discards())
}
