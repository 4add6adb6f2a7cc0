package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// otherSessions is how many passing questions get a line.
const otherSessions = 3

func (d *draft) whatRemains() {
	d.heading("What remains")
	const most = 150 // more than any budget has room for
	owner := d.Viewer
	if lead := d.Story.Lead(); lead != nil {
		owner = lead.ID
	}
	shown := 0
	for _, t := range d.State.OpenTasks(owner) {
		if d.owns(t) && shown < most {
			d.task(t, shown)
			shown++
		} else {
			d.hide(taskKind, 1)
		}
	}
	marked := format.Time(0)
	for _, t := range d.State.Tasks {
		marked = max(marked, t.UpdatedAt)
	}
	if edit := d.last(len(d.work), is(format.EditEntry)); shown > 0 && edit >= 0 && d.work[edit].At > marked {
		d.fact(needed, "These are as they were last marked. The agent has edited files since, so some may be done.")
	}
	done := slices.DeleteFunc(d.State.DoneTasks(), func(t format.Task) bool { return !d.owns(t) })
	if shown == 0 {
		d.heading("Tasks")
	}
	if len(done) > 3 {
		d.fact(useful, "Of the %d tasks that are marked as done, the latest follow.", len(done))
	}
	for _, t := range done[:min(len(done), 3)] {
		d.fact(useful, "Task %d, done: %s", t.ID, inline(t.Title, 100))
	}
	d.plans()
}

func (d *draft) task(t format.Task, place int) {
	from := ""
	var waits []string
	for _, other := range d.State.Awaited(t) {
		waits = append(waits, fmt.Sprintf("task %d (%s)", other.ID, inline(other.Title, 60)))
	}
	if len(waits) > 0 {
		from = "; waits for " + strings.Join(waits, ", ")
	}
	d.add(taskKind, func(size int) string {
		text := fmt.Sprintf("- Task %d, %s, %s: %s%s\n", t.ID, strings.ReplaceAll(string(t.Status), "_", " "), t.Priority, inline(phrase.Title(t), min(size, 2*taskLine)), from)
		if size > taskLine {
			text += quotation(phrase.Shorten(t.Description, size-taskLine))
		}
		return text
	}, taskWants(t, place)...).rank = place
}

// plans tells the latest plan, and the last approved one if that is another.
func (d *draft) plans() {
	d.heading("The plan")
	latest := d.last(len(d.work), is(format.PlanEntry))
	at := latest
	for at >= 0 && !d.approved(at) {
		at = d.last(at, is(format.PlanEntry))
	}
	if at >= 0 {
		d.plan(at, "The approved plan")
	}
	switch after := d.work[latest+1:]; {
	case latest == at:
	case len(after) > 0 && after[0].Kind == format.RejectionEntry:
		d.plan(latest, "The plan that the agent last proposed, which the user did not approve as it stood")
	case slices.ContainsFunc(after, trail.Spoken) || trail.Worked(after):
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

// background tells what helps but can be done without.
func (d *draft) background() {
	d.heading("Background")
	var read []string
	for _, e := range slices.Backward(d.work) {
		if e.Kind == format.ReadEntry && d.Present[e.Path] && !d.files.named[e.Path] && !slices.Contains(read, e.Path) {
			read = append(read, e.Path)
		}
	}
	d.list("Files that the agent read, latest first", read, readFiles...)
	for i, x := range d.Story.Questions[:min(len(d.Story.Questions), otherSessions)] {
		w := useful
		if len(d.Story.Chapters) == 0 {
			w = needed
		}
		d.quote(otherKind, "A passing question, which changed nothing ("+d.about(x, true)+")", inline(cmp.Or(x.Goal, "no prompt"), 400), want{w, 140}, want{spare, 400}).rank = i
	}
	if more := len(d.Story.Questions) - otherSessions; more > 0 {
		d.hide(otherKind, more)
	}
	d.otherLines()
	if lead := d.Story.Lead(); lead != nil {
		d.closing = "`bach trail " + inline(phrase.ShortSession(lead.ID), 60) + "` prints that session in full.\n"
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
		d.fact(useful, "Snapshot %s is work on %s, which no work tree here has checked out; `bach brief %d` tells of it.",
			inline(phrase.Arrival(row), 120), name(phrase.Place(format.Git{Branch: row.Branch})), row.ID)
	}
}

func (d *draft) notes() {
	d.heading("Notes, newest first")
	const most = 200 // more than any budget has room for
	notes := slices.Clone(d.State.Memory)
	for _, n := range d.SharedNotes[:min(len(d.SharedNotes), most)] {
		if !slices.ContainsFunc(d.State.Memory, func(own format.Note) bool { return own.Content == n.Content }) {
			notes = append(notes, n)
		}
	}
	if len(d.SharedNotes) > 0 {
		slices.SortStableFunc(notes, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	}
	for i, n := range notes[:min(len(notes), most)] {
		wants := recentNote
		if i >= 10 {
			wants = olderNote
		}
		d.quote(noteKind, fmt.Sprintf("Note %d", n.ID), n.Content, wants...).rank = i
	}
	if more := len(notes) - most; more > 0 {
		d.hide(noteKind, more)
	}
	if row := d.Parent; row != nil && row.Trigger != format.OnLoad && row.Notes != row.Name && row.Notes != "" {
		d.quote(noKind, fmt.Sprintf("Notes on snapshot %d", row.ID), row.Notes, snapshotNotes...)
	}
}
