package brief

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// maxQuestions is how many passing questions get a line.
const maxQuestions = 3

// background adds what helps but is not essential.
func (d *draft) background() {
	d.heading("Background")
	var read []string
	for _, e := range slices.Backward(d.work) {
		if e.Kind == format.ReadEntry && d.Present[e.Path] && !d.files.named[e.Path] && !slices.Contains(read, e.Path) {
			read = append(read, e.Path)
		}
	}
	d.list("Files that the agent read, latest first", read, readFiles...)
	for i, x := range d.Story.Questions[:min(len(d.Story.Questions), maxQuestions)] {
		w := useful
		if len(d.Story.Chapters) == 0 {
			w = needed
		}
		session := d.describeSession(x, true)
		label := "A passing question (" + session + ")" + fromHandOff(x.Handed)
		d.quote(sessionKind, label, inline(cmp.Or(x.Goal, "no prompt"), 400), want{w, 200}).rank = i
		for _, prompt := range x.Prompts {
			if prompt != x.Goal && !trail.IsFiller(prompt) && d.isNew(format.Entry{Text: prompt}) {
				d.quote(noKind, "Later in that session", inline(prompt, 400), want{w, 200}).rank = i
			}
		}
	}
	if more := len(d.Story.Questions) - maxQuestions; more > 0 {
		d.hide(sessionKind, more)
	}
	d.otherLines()
	if lead := d.Story.Lead(); lead != nil && !d.hasTrail(lead.ID) {
		d.onlyWords = true
	} else if lead != nil {
		id := inline(phrase.Quoted(phrase.ShortSession(lead.ID)), 200)
		d.closing = "`bach trail " + id + "` lists that session's steps; with `--step N` it prints one with its output.\n"
		if d.ForTools {
			d.closing = "The tool `trail` lists the steps of session " + id + ", or prints one with its output.\n"
		}
	}
}

func (d *draft) otherLines() {
	for i, line := range d.Lines {
		label := "Another work tree has its own work (" + inline(line.Describe(d.Now), 240) + ")"
		if line.Request == "" {
			d.fact(useful, "%s.", label).kind = lineKind
		} else {
			d.quote(lineKind, label, inline(line.Request, 120), want{useful, 120}).rank = i
		}
	}
	for _, row := range d.Elsewhere[:min(len(d.Elsewhere), 5)] {
		d.fact(useful,
			"Snapshot %s is work on %s, which no work tree here has checked out; `bach brief %d` tells of it.",
			inline(phrase.Arrival(row), 120), name(phrase.Place(format.Git{Branch: row.Branch})), row.ID)
	}
}
