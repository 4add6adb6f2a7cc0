package brief

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// running lists the background commands and subagents that may still be running.
func (d *draft) running() {
	const most = 5
	places := d.stillRunning()
	for _, at := range places[:min(len(places), most)] {
		e := d.work[at]
		what := "The command " + code(d.command(e), 160) + " was started in the background"
		if e.Kind == format.ReportEntry {
			what = `A subagent was started on "` + inline(e.About, 120) + `"`
		}
		d.fact(needed, "%s %s, and no end of it is recorded.", what, phrase.Ago(e.At, d.Now))
	}
}

// outwardActs lists the pushes, deployments and other outside effects, which must not be repeated.
func (d *draft) outwardActs() {
	const most = 10
	d.heading("Done outside the project, latest first")
	places := d.gatherActs()
	for age, at := range places[:min(len(places), most)] {
		e := d.work[at]
		if e.Kind == format.ActEntry {
			act := strings.TrimSuffix(inline(e.About, 120)+": "+inline(e.Text, 300), ": ")
			if e.Output != "" {
				act += `; it answered "` + inline(e.Output, 170) + `"`
			}
			d.fact(byAge(age, 4, important, useful), "%s.", act).rank = age
			continue
		}
		var acts []string
		for _, c := range d.lines[at].Outward() {
			acts = append(acts, code(c.Text, 100))
		}
		if len(acts) > 2 {
			acts = append(acts[:2], fmt.Sprintf("and %d more", len(acts)-2))
		}
		if e.Gist != "" { // which has other words than were typed, and not all of them
			acts = []string{d.commandEnds(e) + d.pointer(d.source(at), "whole")}
		}
		text := "- " + strings.Join(acts, ", ") + ": " + phrase.Result(e)
		if e.Outcome == format.Failed && len(d.lines[at]) > len(acts) {
			text = "- " + d.commandEnds(e) + d.result(at)
		}
		next := at + 1 // after the commits of its own line
		for next < len(d.work) && d.work[next].Kind == format.CommitEntry {
			next++
		}
		if d.last(len(d.work), is(format.CommitEntry)) > next && d.lines[at].Runs("git", " push ") {
			text += "; later commits are not part of it"
		}
		write := func(size int) string { return text + d.quoteOutput(at, size) }
		d.add(noKind, write, want{byAge(age, 3, needed, useful), 300}).rank = age
	}
}

// findings adds what the agent and its subagents said before the last steps, where the next step may depend on it.
func (d *draft) findings() {
	d.heading("What the agent found and said earlier, oldest first; later work may have overtaken it")
	for _, f := range d.gatherFindings() {
		var b *block
		switch label := "The agent said"; f.kind {
		case report:
			b = d.report(f.at, "")
		case summary:
			b = d.summary(f.at)
		case deadEnd:
			b = d.cite(noKind, d.source(f.at), label+", as it took changes back", abridge, deadEndWords...)
		case turnSummary:
			if asked := d.last(f.at, trail.FromUser); asked >= 0 && d.work[asked].Text != "" {
				label = `After "` + inline(d.work[asked].Text, 50) + `", the agent said`
			}
			b = d.cite(noKind, d.source(f.at), label, phrase.Start, earlierReplies[f.age]...)
		}
		b.rank = 2 + len(d.work) - f.at
	}
}

// report adds a subagent's report: whole if it is short or nothing has been done since, and else its title and step.
func (d *draft) report(at int, prefix string) *block {
	const short = 400
	e := d.work[at]
	title := prefix + `A subagent reported on "` + inline(e.About, 100) + `"`
	actedOn := func(later format.Entry) bool {
		return trail.ChangesFiles(later) || later.Kind == format.PlanEntry ||
			later.Kind == format.StopEntry && later.Outcome == format.Finished
	}
	if pointer := d.pointer(d.source(at), "its report"); len(e.Text) > short && pointer != "" &&
		slices.ContainsFunc(d.work[at:], actedOn) {
		return d.fact(important, "%s%s.", title, pointer)
	}
	return d.cite(noKind, d.source(at), title, phrase.Shorten, freshReport...)
}

// whatIsNext matches the headings from which a host's summary tells what is being done, and what comes next.
var whatIsNext = phrase.Pattern(`(?im)(^[\s#*\d.<-]*|\b(the )?)next steps?\b|\bnext[:,] |^[\s#*\d.<-]*(pending|current[ _](work|plan|state|status)|(optional |clear |immediate )?next[ _]steps?|(what )?remain|in progress|task_state|to ?do)`)

// summary adds the host's summary at a compaction. Once the work has gone on, its last parts are out of date, and the
// trail has the rest unless it begins there.
func (d *draft) summary(at int) *block {
	const label = "From the agent's summary at a compaction"
	s := d.source(at)
	if !slices.ContainsFunc(d.work[at:], func(e format.Entry) bool {
		return trail.ChangesFiles(e) || trail.Check(e) != "" || trail.OpensTurn(e) && !trail.IsThin(e.Text)
	}) {
		return d.cite(noKind, s, label, phrase.ShortenToEnd, freshSummary...)
	}
	if next := whatIsNext().FindStringIndex(s.Text); next != nil {
		s.Text = strings.TrimSpace(s.Text[:next[0]]) + "\n" + phrase.Gap
	}
	if pointer := d.pointer(s, "its summary"); pointer != "" && len(s.Text) > 400 && d.last(at, trail.OpensTurn) >= 0 {
		return d.fact(useful, "The conversation was compacted%s, and the work has gone on since.", pointer)
	}
	return d.cite(noKind, s, label+", before the latest work", phrase.Start, oldSummary...)
}
