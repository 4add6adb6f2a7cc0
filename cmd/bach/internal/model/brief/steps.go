package brief

import (
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A step is a line of what the agent did: one entry, or a run of edits or reads.
type step struct {
	at    int // the index of its last entry
	paths []string
}

func (d *draft) steps(from int) (steps []step) {
	for i := from; i < len(d.work); i++ {
		switch e, n := d.work[i], len(steps); {
		case e.Kind == format.EditEntry && !d.files.hasChanges[e.Path]:
		case e.Background && e.Outcome == format.Unfinished: // its result follows, or it is told as running
		case e.Path != "" && n > 0 && d.work[steps[n-1].at].Kind == e.Kind:
			steps[n-1].at = i
			if !slices.Contains(steps[n-1].paths, e.Path) {
				steps[n-1].paths = append(steps[n-1].paths, e.Path)
			}
		case e.Path != "":
			steps = append(steps, step{i, []string{e.Path}})
		case e.Kind == format.ReplyEntry, e.Kind == format.CommandEntry, e.Kind == format.CommitEntry,
			e.Kind == format.InterruptEntry && e.About != "",
			e.Kind == format.RejectionEntry && e.Text == "", e.Kind == format.ReportEntry && e.Text != "":
			steps = append(steps, step{at: i})
		}
	}
	return steps
}

// lastSteps adds the end of the last turn in which the agent did anything.
func (d *draft) lastSteps() {
	from := d.latest + 1
	steps := d.steps(from)
	for len(steps) == 0 && from > d.request+1 { // sessions that were told to go on, and were cut off at once
		from = d.last(from-1, trail.OpensTurn) + 1
		steps = slices.DeleteFunc(d.steps(from), func(s step) bool { return d.told[s.at] })
	}
	words := d.last(len(d.work), is(format.ReplyEntry))
	if words >= 0 && words < from && !d.told[words] {
		d.told[words] = true
		d.quoteAbridged("The agent has said nothing since that prompt. Before it, its last words were",
			d.work[words].Text, wordsBefore...)
	}
	if len(steps) == 0 {
		return
	}
	finished := trail.Ending(d.work).Outcome == format.Finished
	steps = d.worthTelling(steps, words, finished)
	var introduction *block
	if from <= d.latest {
		introduction = d.fact(needed, "Nothing was done after the latest prompt. The last steps before it, in order:")
		introduction.alone = "- Nothing was done after the latest prompt.\n"
	} else if len(steps) > 1 {
		introduction = d.fact(needed, "Its last steps, in order:")
	}
	before := len(d.blocks)
	for i, s := range steps {
		age := len(steps) - 1 - i
		d.step(s, stepPriority(age, finished), s.at == words, age)
	}
	if introduction != nil {
		introduction.introduces = d.blocks[before:]
	}
}

func (d *draft) step(s step, w priority, last bool, age int) {
	e, before := d.work[s.at], len(d.blocks)
	d.told[s.at] = e.Kind != format.ReportEntry
	switch {
	case e.Kind == format.CommitEntry:
		d.fact(w, "That made commit %s.", inline(e.Commit, 40))
	case e.Kind == format.ReportEntry:
		d.fact(w, `A subagent reported on "%s".`, inline(e.About, 100))
	case last && e.About == format.Saved:
		d.quoteAbridged("What it saved", e.Text, lastWords...)
		age = -1
	case last:
		d.quoteAbridged("The agent's last words", e.Text, lastWords...)
		age = -1
	case e.Kind == format.ReplyEntry:
		d.quoteAbridged("The agent said", e.Text, want{min(w, important), 300}, want{useful, 800}, want{spare, 4000})
	case e.Kind == format.EditEntry:
		d.list("Edited", s.paths, want{w, 240})
	case e.Kind == format.ReadEntry:
		d.list("Read", s.paths, want{w, 240})
	case e.Kind == format.InterruptEntry:
		d.fact(needed, "%s interrupted %s.", capital(d.who(e.Handed)), code(e.About, 160))
	case e.Kind == format.RejectionEntry:
		d.rejection(s.at, needed)
	default:
		isThisStep := func(run checkRun) bool { return run.at == s.at }
		// The output of a check or an outward action has its own section.
		if slices.ContainsFunc(d.runs, isThisStep) || len(d.lines[s.at].Outward()) > 0 {
			e.Output = ""
		}
		d.add(noKind, func(size int) string {
			return "- Ran " + d.commandEnds(e) + d.result(s.at) + d.output(e, size)
		}, want{w, 300})
	}
	d.blocks[before].rank = age
}

// worthTelling returns the last few steps, and the one with the agent's last words wherever it is.
func (d *draft) worthTelling(steps []step, words int, finished bool) []step {
	most, reading := 12, steps[max(0, len(steps)-4)].at // what it read last hints at its next step
	if finished {
		most, reading = 4, len(d.work)
	}
	steps = slices.DeleteFunc(steps, func(s step) bool {
		return s.at < reading && (d.work[s.at].Kind == format.ReadEntry || d.lines[s.at].OnlyLooks())
	})
	first := max(0, len(steps)-most)
	if said := slices.IndexFunc(steps, func(s step) bool { return s.at == words }); said >= 0 && said < first {
		return slices.Concat(steps[said:said+1], steps[first:])
	}
	return steps[first:]
}
