package brief

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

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
		d.fact(needed, "These are as they were last marked. The agent has edited files since, so some may be done, or done another way.")
	}
	done := slices.DeleteFunc(d.State.DoneTasks(), func(t format.Task) bool { return !d.owns(t) })
	if shown == 0 {
		d.heading("Tasks")
	}
	d.doneTasks(done)
}

func (d *draft) doneTasks(done []format.Task) {
	const most = 3
	var introduction *block
	if len(done) > most {
		introduction = d.fact(useful, "Of the %d tasks that are marked as done, the latest follow.", len(done))
	}
	before := len(d.blocks)
	for _, t := range done[:min(len(done), most)] {
		d.fact(useful, "Task %d, done: %s", t.ID, inline(t.Title, 100))
	}
	if introduction != nil {
		introduction.introduces = d.blocks[before:]
	}
}

func (d *draft) task(t format.Task, place int) {
	waiting := ""
	var waits []string
	for _, other := range d.State.Awaited(t) {
		waits = append(waits, fmt.Sprintf("task %d (%s)", other.ID, inline(other.Title, 60)))
	}
	if len(waits) > 0 {
		waiting = "; waits for " + strings.Join(waits, ", ")
	}
	d.add(taskKind, func(size int) string {
		status := strings.ReplaceAll(string(t.Status), "_", " ")
		title := inline(phrase.Title(t), min(size, 2*taskLine))
		text := fmt.Sprintf("- Task %d, %s, %s%s: %s%s\n",
			t.ID, status, t.Priority, fromHandOff(t.Handed), title, waiting)
		if size > taskLine {
			text += quotation(phrase.Shorten(t.Description, size-taskLine))
		}
		if size > taskLine && len(t.Description) > size-taskLine && !d.ForTools {
			text += fmt.Sprintf("  (whole: `bach task show %d`)\n", t.ID)
		}
		return text
	}, taskWants(t, place)...).rank = place
}

// owns reports whether a task is this work's, or everyone's. Those of other pieces are only counted.
func (d *draft) owns(t format.Task) bool {
	if t.SessionID == "" || t.Adopted || d.PieceOf == nil {
		return true
	}
	piece := d.PieceOf(t.SessionID, t.CreatedAt)
	return piece == "" || d.Story.Piece != nil && piece == d.Story.Piece.ID
}
