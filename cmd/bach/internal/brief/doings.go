package brief

import (
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/format"
)

// running tells what may still be at work.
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

// outwardActs tells what must not be done twice.
func (d *draft) outwardActs() {
	const most = 10
	d.heading("Done outside the project, latest first")
	places := d.gatherActs()
	for age, at := range places[:min(len(places), most)] {
		e := d.work[at]
		if e.Kind == format.ActEntry {
			d.fact(byAge(age, 4, important, useful), "%s.", strings.TrimSuffix(inline(e.About, 120)+": "+inline(e.Text, 300), ": ")).rank = age
			continue
		}
		var acts []string
		for _, c := range d.lines[at].Outward() {
			acts = append(acts, code(d.fromRoot(c.Text), 100))
		}
		text := "- " + strings.Join(acts[:min(len(acts), 3)], ", ") + ": " + phrase.Result(e)
		if e.Outcome == format.Failed && len(d.lines[at]) > len(acts) {
			text = "- " + d.ends(e) + d.result(at)
		}
		if d.last(len(d.work), is(format.CommitEntry)) > at+1 && d.lines[at].Runs("git", " push ") {
			text += "; later commits are not part of it"
		}
		d.add(noKind, func(size int) string { return text + d.output(e, size) }, want{byAge(age, 3, needed, useful), 300}).rank = age
	}
}

// findings tells what the agent and its subagents learned.
func (d *draft) findings() {
	d.heading("What the agent found and said earlier, oldest first; later work may have overtaken it")
	if at := d.last(len(d.work), is(format.CompactionEntry)); at >= 0 && d.work[at].Text != "" && d.Story.Lead().ID != d.Viewer {
		if at > d.latest { // its end says what was being done, and may have a request that the transcript lacks
			d.add(noKind, func(size int) string {
				return quoted("The end of the host's summary at a compaction, which came after the latest prompt", phrase.ShortenToEnd(d.work[at].Text, size))
			}, latestSummary...)
		} else {
			d.quote(noKind, "From the host's summary at a compaction", d.work[at].Text, hostSummary...).rank = 4
		}
	}
	for _, f := range d.gatherFindings() {
		e, label := d.work[f.at], "The agent said"
		switch prompt := d.last(f.at, opens); {
		case f.kind == report:
			label = `A subagent's report on "` + inline(e.About, 100) + `"`
		case f.kind == turnSummed && prompt >= 0 && prompt < d.latest && d.last(f.at, is(format.StopEntry)) < prompt:
			label = `The reply to the earlier prompt "` + inline(d.work[prompt].Text, 50) + `"`
		}
		d.digest(label, e.Text, findingWants(f, f.at > d.request)...).rank = 2 + len(d.work) - f.at
	}
}
