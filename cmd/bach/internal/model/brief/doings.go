package brief

import (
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
			d.fact(byAge(age, 4, important, useful), "%s.", act).rank = age
			continue
		}
		var acts []string
		for _, c := range d.lines[at].Outward() {
			acts = append(acts, code(d.fromRoot(c.Text), 100))
		}
		text := "- " + strings.Join(acts[:min(len(acts), 3)], ", ") + ": " + phrase.Result(e)
		if e.Outcome == format.Failed && len(d.lines[at]) > len(acts) {
			text = "- " + d.commandEnds(e) + d.result(at)
		}
		if d.last(len(d.work), is(format.CommitEntry)) > at+1 && d.lines[at].Runs("git", " push ") {
			text += "; later commits are not part of it"
		}
		write := func(size int) string { return text + d.output(e, size) }
		d.add(noKind, write, want{byAge(age, 3, needed, useful), 300}).rank = age
	}
}

// findings adds what the agent and its subagents learned.
func (d *draft) findings() {
	d.heading("What the agent found and said earlier, oldest first; later work may have overtaken it")
	for _, f := range d.gatherFindings() {
		text, label, cut := d.work[f.at].Text, "The agent said", abridge
		switch prompt := d.last(f.at, trail.OpensTurn); {
		case f.kind == summary: // its end says what was being done, and may have a request that the transcript lacks
			label, cut = "From the host's summary at a compaction", phrase.ShortenToEnd
		case f.kind == report:
			label = `From a subagent's report on "` + inline(d.work[f.at].About, 100) +
				`", which only ` + "`bach trail`" + ` keeps`
			cut = phrase.Shorten
		case f.kind == turnSummary && prompt >= 0 && prompt < d.latest && d.last(f.at, is(format.StopEntry)) < prompt:
			label = `The reply to the earlier prompt "` + inline(d.work[prompt].Text, 50) + `"`
		}
		write := func(size int) string { return quoted(label, cut(text, size)) }
		d.add(noKind, write, findingWants(f, f.at > d.request)...).rank = 2 + len(d.work) - f.at
	}
}
