package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// plans adds the latest plan, and the last approved one if that is another.
func (d *draft) plans() {
	d.heading("The plan")
	latest := d.last(len(d.work), is(format.PlanEntry))
	at := latest
	for at >= 0 && !d.approved(at) {
		at = d.last(at, is(format.PlanEntry))
	}
	if at >= 0 {
		d.plan(at, "The approved plan"+fromHandOff(d.work[at].Handed))
	}
	switch after := d.work[latest+1:]; {
	case latest == at:
	case len(after) > 0 && after[0].Kind == format.RejectionEntry:
		who := d.who(after[0].Handed)
		d.plan(latest, "The plan that the agent last proposed, which "+who+" did not approve as it stood")
	case slices.ContainsFunc(after, trail.FromUser) || trail.Worked(after):
		d.plan(latest, "The plan that the agent last proposed")
	default:
		d.plan(latest, "The plan that the agent proposed, not yet approved")
	}
}

func (d *draft) plan(at int, label string) {
	e, wants := d.work[at], currentPlan
	if d.carriedOut(at) {
		d.fact(important, `The agent has worked through the plan "%s", and committed.`, inline(titleOf(e.Text), 120))
		if headings := headingsOf(e.Text); len(headings) > 1 {
			d.quote(noKind, "Its parts were", strings.Join(headings[1:], "; "), finishedPlan...)
		}
		return
	}
	if at < d.request {
		label, wants = label+", from before the current request", earlierPlan
	}
	if edited := d.editedSince(at); edited > 0 {
		label += " (the agent has since edited " + phrase.Count(edited, "file") + ", so some or all of it is done)"
	}
	d.add(noKind, func(size int) string {
		if len(e.Text) <= size {
			return "- " + label + ":\n" + quotation(e.Text)
		}
		return "- " + label + ", with lines left out (`bach trail` has all):\n" + quotation(outline(e.Text, size))
	}, wants...).rank = 1
}
