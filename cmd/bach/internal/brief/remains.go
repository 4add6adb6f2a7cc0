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
	done := d.State.DoneTasks()
	for _, t := range done[:min(len(done), 3)] {
		if d.owns(t) {
			d.fact(useful, "Task %d, done: %s", t.ID, inline(t.Title, 100))
		}
	}
	d.plans()
}

// owns reports whether a task is this work's, or everyone's. Those of other pieces are only counted.
func (d *draft) owns(t format.Task) bool {
	if t.SessionID == "" || t.Adopted || d.PieceOf == nil {
		return true
	}
	piece := d.PieceOf(t.SessionID, t.CreatedAt)
	return piece == "" || d.Story.Piece != nil && piece == d.Story.Piece.ID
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
	const line = 200 // a size beyond it is for the description
	wants := []want{{needed, line}, {spare, line + 300}}
	switch {
	case t.Status == format.InProgress && place < 3:
		wants = []want{{spoken, line}, {needed, line + 400}, {useful, line + 1500}}
	case place >= 25:
		wants = []want{{useful, line}}
	case place >= 10:
		wants[0].worth = important
	}
	d.add(taskKind, func(size int) string {
		text := fmt.Sprintf("- Task %d, %s, %s: %s%s\n", t.ID, strings.ReplaceAll(string(t.Status), "_", " "), t.Priority, inline(phrase.Title(t), min(size, 2*line)), from)
		if size > line {
			text += quotation(phrase.Shorten(t.Description, size-line))
		}
		return text
	}, wants...).rank = place
}

// plans tells the latest plan, and the last approved one if that is another.
func (d *draft) plans() {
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
	case slices.ContainsFunc(after, trail.Spoken) || trail.Worked(after):
		d.plan(latest, "The plan that the agent last proposed")
	default:
		d.plan(latest, "The plan that the agent proposed, not yet approved")
	}
}

// approved also counts a prompt as an approval: Codex's is one, and so is a user's "go".
func (d *draft) approved(at int) bool {
	after := d.work[at+1:]
	if next := slices.IndexFunc(after, is(format.PlanEntry)); next >= 0 {
		after = after[:next]
	}
	reply := slices.IndexFunc(after, trail.Spoken)
	if reply < 0 {
		return d.work[at].Outcome == format.Approved || trail.Worked(after)
	}
	answer := strings.ToLower(after[reply].Text)
	return d.work[at].Outcome == format.Approved || opens(after[reply]) && trail.Assent(answer) && (trail.Worked(after) ||
		slices.ContainsFunc([]string{"implement", "approve", "yes", "go", "do it", "proceed"}, func(yes string) bool { return strings.HasPrefix(answer, yes) }))
}

func (d *draft) plan(at int, label string) {
	e, after := d.work[at], d.work[at+1:]
	wants := []want{{needed, 900}, {important, 2000}, {useful, 4500}}
	if slices.ContainsFunc(after, func(e format.Entry) bool { return opens(e) && !trail.Thin(e.Text) }) {
		label, wants = label+", from before the current request", []want{{needed, 900}, {spare, 2500}}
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
	if at := d.last(len(d.work), is(format.CompactionEntry)); at >= 0 && d.work[at].Text != "" && d.Story.Lead().ID != d.Viewer {
		d.quote(noKind, "The host's summary at a compaction, since overtaken by the above", d.work[at].Text, want{spare, 700}, want{idle, 2000}).rank = 20
	}
	var replies []int // the last words of earlier turns
	for end := d.latest; end > 0 && len(replies) < 3; end = d.last(end, opens) {
		if at := d.last(end, is(format.ReplyEntry)); at > d.last(end, opens) && !d.told[at] && len(d.work[at].Text) > 80 {
			replies = append(replies, at)
		}
	}
	for age, at := range slices.Backward(replies) {
		label := "An earlier reply"
		if prompt := d.last(at, opens); prompt >= 0 {
			label += `, to "` + inline(d.work[prompt].Text, 50) + `"`
		}
		w := idle
		if age == 0 {
			w = spare
		}
		d.quote(noKind, label, d.work[at].Text, want{w, 500}).rank = 10 + age
	}
	var read []string
	for _, e := range slices.Backward(d.work) {
		if e.Kind == format.ReadEntry && d.Present[e.Path] && !d.files.named[e.Path] && !slices.Contains(read, e.Path) {
			read = append(read, e.Path)
		}
	}
	d.list("Files that the agent read, latest first", read, want{useful, 700}, want{spare, 1400})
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
