package brief

import (
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// describeSession names a session. With standing, it also says if its last turn is unfinished.
func (d *draft) describeSession(x format.Session, standing bool) string {
	facts := []string{strings.TrimSpace(inline(x.Host, 20) + " " + inline(phrase.ShortSession(x.ID), 40))}
	if x.Branch != "" && (d.Status.Git == nil || d.Status.Git.Branch != x.Branch) {
		facts = append(facts, "branch "+inline(x.Branch, 60))
	}
	if x.Scripted {
		facts = append(facts, "scripted")
	}
	facts = append(facts, phrase.Ago(x.UpdatedAt, d.Now))
	if standing && x.Awaiting {
		facts = append(facts, "unfinished")
	}
	return strings.Join(facts, ", ")
}

// standing opens the briefing with one line on how things stand.
func (d *draft) standing() {
	d.heading("")
	piece, lead := d.Story.Piece, d.Story.Lead()
	if piece == nil || lead == nil || lead.ID == d.Viewer {
		return
	}
	line := "The work is " + piece.Describe()
	switch {
	case piece.State == work.CutOff && mayHaveFinished(*lead):
		line = "The work stopped after a reply"
	case piece.State == work.CutOff && d.mayBeRunning(*lead):
		line = "The work was cut off or is still running"
	case piece.State == work.CutOff:
		line = "The work was " + piece.Describe()
	case piece.State == work.Waiting:
		line += " after its last turn"
	}
	if n := len(d.files.edited); n > 0 && d.Status.Git != nil {
		line += ", with " + phrase.Count(n, "edited file") + " uncommitted"
	}
	switch {
	case d.failedCommit() >= 0:
		line += "; its last try to commit failed"
	case len(d.runs) == 0 || d.runs[0].baseline || d.runs[0].stale():
	case d.hasFailed(d.runs[0]):
		line += "; its last check failed"
	case d.work[d.runs[0].at].Outcome == format.Succeeded && !slices.ContainsFunc(d.runs, d.hasFailed):
		line += "; its last check passed"
	}
	d.add(noKind, func(int) string { return line + ".\n" }, want{needed, 1}).rank = -2
}

func (d *draft) hasFailed(run checkRun) bool { return trail.WentWrong(d.work[run.at]) }

// whereItStopped adds how the last turn ended, and what led up to that.
func (d *draft) whereItStopped() {
	d.heading("Where it stopped")
	lead := d.Story.Lead()
	if lead == nil {
		return
	}
	who := "Session " + d.describeSession(*lead, false)
	if lead.ID == d.Viewer {
		who = "This session"
	}
	d.fact(vital, "%s: %s.", who, d.ending(*lead)).rank = 1
	if lead.ResetsAt != 0 && lead.Stop == format.UsageLimit {
		d.fact(important, "%s.", capital(phrase.Reset(lead.ResetsAt, d.Now)))
	}
	d.lastSteps()
	d.savedProgress()
	d.running()
	at := d.last(len(d.work), is(format.SkillEntry))
	if at > d.latest && trail.Ending(d.work).Outcome != format.Finished {
		d.fact(important, "The last skill that the agent opened in this turn was %s.", code(d.work[at].Text, 100))
	}
}

// savedProgress adds what an agent last saved of the work, where it is not among the last steps.
func (d *draft) savedProgress() {
	isSaved := func(e format.Entry) bool { return e.Kind == format.ReplyEntry && e.About == format.Saved }
	at := d.last(len(d.work), isSaved)
	if at >= 0 && !d.told[at] {
		d.told[at] = true
		label := "Where the work stood " + phrase.Ago(d.work[at].At, d.Now) + ", as the agent saved it"
		d.cite(noKind, d.source(at), label, abridge, lastWords...)
	}
}

// mayHaveFinished reports a turn that has no recorded end, and whose last step is a reply. Some versions of the hosts
// do not mark the reply that ends a turn.
func mayHaveFinished(x format.Session) bool {
	for _, e := range slices.Backward(x.Trail) {
		if e.Kind != format.HostEntry && e.Kind != format.CompactionEntry {
			return e.Kind == format.ReplyEntry
		}
	}
	return false
}

// mayBeRunning reports a recent turn that has not ended, as a host's process cannot always be checked.
func (d *draft) mayBeRunning(x format.Session) bool {
	return x.Stop == "" && x.EndedAt == 0 && d.Now.Sub(x.UpdatedAt) < 30*time.Minute
}

// ending says why a session stopped.
func (d *draft) ending(x format.Session) string {
	lastStop := d.last(len(d.work), is(format.StopEntry))
	switch end, who := trail.Ending(x.Trail), d.who(x.Handed); {
	case x.Host == "" && x.Work == "" && d.Story.Piece != nil:
		return "only what " + who + " said in it is here"
	case d.Story.Piece != nil && x.Work != d.Story.Piece.ID:
		return "it has since gone on to other work"
	case x.Host == session.MCP:
		return "the agent saved where it stood, and what it did after that is not recorded"
	case end.Kind == format.StopEntry && end.Text != "":
		return phrase.Stop(end) + ` before it had finished ("` + inline(end.Text, 240) + `")`
	case end.Kind == format.StopEntry && end.Outcome == format.Finished:
		return "the agent finished its turn"
	case end.Kind == format.StopEntry:
		return phrase.Stop(end) + " before it had finished"
	case end.Kind == format.RejectionEntry && trail.IsQuestion(end.Text):
		return who + " rejected " + rejected(end) + " with a question, which is still open"
	case end.Kind == format.RejectionEntry && end.Text != "":
		return who + " rejected " + rejected(end) + " with a comment, which the agent has not acted on"
	case end.Kind != "":
		return who + " stopped the agent in mid-turn"
	case x.ID == d.Viewer:
		return "the turn is not finished"
	case d.Story.Piece != nil && d.Story.Piece.State == work.Running:
		return "it is still running, in the middle of a turn"
	case lastStop > d.latest && d.work[lastStop].Outcome == format.Finished:
		return "the agent had finished its turn, went on at a background notice, and was cut off"
	case len(x.Trail) == 0 && !x.Awaiting: // as after a redaction
		return "what it did is not recorded"
	case mayHaveFinished(x):
		return "its last step is a reply; whether that ended the turn is not recorded"
	case x.EndedAt != 0:
		return "it ended before replying in full"
	case d.mayBeRunning(x):
		return "cut off before replying in full, or still running"
	}
	return "cut off before replying in full"
}
