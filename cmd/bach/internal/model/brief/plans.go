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
		d.fact(important, `The agent has worked on the plan "%s"%s, and committed.`,
			inline(titleOf(e.Text), 120), d.pointer(d.source(at), "whole"))
		if headings := headingsOf(e.Text); len(headings) > 1 {
			d.quote(noKind, "Its headings", strings.Join(headings[1:], " "+phrase.Gap+" "), finishedPlan...)
		}
		return
	}
	if at < d.request {
		label, wants = label+", from before the current request", earlierPlan
	}
	edited := d.editedSince(at)
	if len(edited) > 0 {
		label += "; the agent has since edited " + phrase.Count(len(edited), "file") + ", so parts may be done"
	}
	cut := func(plan string, size int) string { return outline(plan, size, edited) }
	d.cite(noKind, d.source(at), label, cut, wants...).rank = 1
}
