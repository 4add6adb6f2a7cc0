package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// approved reports whether the plan at an index was approved. A prompt can do that too: Codex's approval is
// one, and so is a user's "go".
func (d *draft) approved(at int) bool {
	after := d.work[at+1:]
	if next := slices.IndexFunc(after, is(format.PlanEntry)); next >= 0 {
		after = after[:next]
	}
	reply := slices.IndexFunc(after, trail.FromUser)
	if reply < 0 {
		return d.work[at].Outcome == format.Approved || trail.Worked(after)
	}
	// The user may ask something first, and agree afterwards.
	if work := slices.IndexFunc(after, trail.ChangesFiles); work > reply {
		last := d.last(at+1+work, trail.FromUser)
		if trail.OpensTurn(d.work[last]) && trail.IsAssent(d.work[last].Text) {
			return true
		}
	}
	answer := strings.ToLower(after[reply].Text)
	agrees := slices.ContainsFunc([]string{"implement", "approve", "yes", "go", "do it", "proceed"},
		func(yes string) bool { return strings.HasPrefix(answer, yes) })
	return d.work[at].Outcome == format.Approved ||
		trail.OpensTurn(after[reply]) && !isWithdrawn(after, reply) && trail.IsAssent(answer) &&
			(trail.Worked(after) || agrees)
}

// carriedOut reports whether a commit followed the plan at an index, and the agent then went on to another
// request, or finished its turn with no question and no task left.
func (d *draft) carriedOut(at int) bool {
	after := d.work[at+1:]
	commit := slices.IndexFunc(after, is(format.CommitEntry))
	if commit < 0 || slices.ContainsFunc(d.State.OpenTasks(""), d.owns) {
		return false
	}
	commit += at + 1
	endsTurn := func(e format.Entry) bool { return trail.OpensTurn(e) || e.Kind == format.StopEntry }
	end := slices.IndexFunc(d.work[commit:], endsTurn)
	if end < 0 {
		return false
	}
	reply := d.last(commit+end, is(format.ReplyEntry))
	ending := d.work[commit+end]
	finished := ending.Outcome == format.Finished || trail.OpensTurn(ending) && reply == commit+end-1
	return finished && reply > commit && (d.request > commit || !trail.IsQuestion(d.work[reply].Text))
}

// editedSince returns the files that the agent edited after an index, until it was asked something else.
func (d *draft) editedSince(at int) (edited []string) {
	for _, e := range d.work[at+1:] {
		if trail.OpensTurn(e) && !trail.IsThin(e.Text) && (len(edited) > 0 || !d.approved(at)) {
			break
		}
		if e.Kind == format.EditEntry && !slices.Contains(edited, e.Path) {
			edited = append(edited, e.Path)
		}
	}
	return edited
}

// bringsPlan reports whether the prompt at i says only that a plan follows.
func bringsPlan(entries []format.Entry, i int) bool {
	return strings.HasSuffix(entries[i].Text, ":") && i+1 < len(entries) && entries[i+1].Kind == format.PlanEntry
}

// isPlan reports whether what was rejected is a plan. Stored trails may name Claude Code's tool for that.
func isPlan(about string) bool { return about == "the plan" || about == "ExitPlanMode" }

// titleOf returns a plan's first line that says something.
func titleOf(plan string) string {
	for line := range strings.Lines(plan) {
		if title := strings.Trim(line, "#*-: \r\n"); title != "" && !strings.EqualFold(title, "plan") {
			return title
		}
	}
	return ""
}

func headingsOf(plan string) (headings []string) {
	for i, part := range strings.Split(plan, "```") {
		for line := range strings.Lines(part) {
			if i%2 == 0 && strings.HasPrefix(line, "#") {
				headings = append(headings, strings.Trim(line, "# \r\n"))
			}
		}
	}
	return headings
}
