package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// A step is a line of what happened in the last turn: one entry, or a run of edits or reads.
type step struct {
	first, at int // the indexes of its first and its last entry
}

func (d *draft) steps(from int) (steps []step) {
	for i := from; i < len(d.work); i++ {
		switch e, n := d.work[i], len(steps); {
		case d.told[i], e.Kind == format.EditEntry && !d.files.hasChanges[e.Path]:
		case e.Background && e.Outcome == format.Unfinished: // its result follows, or it is told as running
		case e.Path != "" && n > 0 && d.work[steps[n-1].at].Kind == e.Kind &&
			!slices.ContainsFunc(d.work[steps[n-1].at:i], trail.FromUser):
			steps[n-1].at = i
		case e.Kind == format.ReplyEntry && d.isNarration(i):
		case e.Kind == format.CallEntry && (d.wasRedone(i) || bookkeeping().MatchString(e.About)):
		case e.Path != "", e.Kind == format.ReplyEntry, e.Kind == format.CommandEntry, e.Kind == format.CommitEntry,
			e.Kind == format.CallEntry, e.Kind == format.ReportEntry && e.Text != "", d.isInterjection(i):
			steps = append(steps, step{i, i})
		}
	}
	return steps
}

// isInterjection reports whether the user said or stopped something at an index, in the course of the last turn.
func (d *draft) isInterjection(at int) bool {
	switch e := d.work[at]; {
	case !trail.FromUser(e), trail.OpensTurn(e), e.Kind == format.HostEntry:
		return false
	case e.Kind == format.RejectionEntry && e.Text == "":
		return !d.rejectionLifted(at)
	default:
		return e.Text != "" || e.About != ""
	}
}

// bookkeeping matches the tools that keep a task list, which has a section of its own, or that load other tools.
var bookkeeping = phrase.Pattern(`(?i)^(task_?(create|update|list|get)|tracker_|toolsearch)|todo|update_plan`)

var announcement = phrase.Pattern(`(?i)(^|[.!] )((now|next|first),? )?(let me|let's|i'll|i will|i need to|i'm going to) |^Now [^.]*[.:]$|^[^.]*:$`)

// isNarration reports whether a reply does little but announce the next call, and is not the agent's last.
func (d *draft) isNarration(at int) bool {
	const longest, longestLeadIn = 160, 28
	text := d.work[at].Text
	if len(text) >= longest {
		return false
	}
	found := announcement().FindStringIndex(text)
	return found != nil && found[0] < longestLeadIn &&
		at != d.last(len(d.work), is(format.ReplyEntry)) && !d.explainsDiscard(at)
}

// lastSteps adds the end of the last turn in which the agent did anything, with the user's words in their places.
func (d *draft) lastSteps() {
	from := d.latest + 1
	steps := d.steps(from)
	for len(steps) == 0 && from > d.request+1 { // sessions that were told to go on, and were cut off at once
		from = d.last(from-1, trail.OpensTurn) + 1
		steps = d.steps(from)
	}
	words := d.last(len(d.work), is(format.ReplyEntry))
	if words >= 0 && words < from && !d.told[words] {
		d.told[words] = true
		d.cite(noKind, d.source(words), "The agent's last recorded words, from before that prompt", abridge,
			wordsBefore...)
	}
	if len(steps) == 0 {
		return
	}
	finished := trail.Ending(d.work).Outcome == format.Finished
	steps = d.worthTelling(steps, finished)
	var introduction *block
	if from <= d.latest {
		introduction = d.fact(needed, "No step is recorded after the latest prompt. Of those before it, in order:")
		introduction.alone = "- No step is recorded after the latest prompt.\n"
	} else if len(steps) > 1 {
		introduction = d.fact(needed, "Some of its last steps, in order%s:", d.wholeTurn(from))
	}
	before := len(d.blocks)
	for i, s := range steps {
		age := len(steps) - 1 - i
		if b := d.step(s, stepPriority(age, finished), s.at == words); b.rank == 0 {
			b.rank = age
		}
	}
	if introduction != nil {
		introduction.introduces = d.blocks[before:]
	}
}

// wholeTurn returns the pointer to the steps from an index on, if they end their session's trail.
func (d *draft) wholeTurn(from int) string {
	const most = 40
	last := d.source(len(d.work) - 1)
	x := d.State.Session(last.session)
	if x == nil || d.sessions[from] != last.session || x.Work != cmp.Or(d.Story.Piece, new(work.Summary)).ID ||
		x.ID == d.Viewer || d.Snapshot != nil {
		return ""
	}
	if command := d.trailCommand(last.session, "last", min(last.Step-d.work[from].Step+1, most)); command != "" &&
		last.Step != 0 {
		return " (more: " + command + ")"
	}
	return ""
}

func (d *draft) step(s step, w priority, isLastWords bool) (b *block) {
	e, number := d.work[s.at], ""
	if e.Step != 0 {
		number = fmt.Sprintf("[%d] ", e.Step)
	}
	d.told[s.at] = true
	switch {
	case e.Kind == format.CommitEntry:
		return d.fact(w, "%sThat made commit %s.", number, inline(e.Commit, 40))
	case e.Kind == format.ReportEntry:
		return d.report(s.at, number)
	case isLastWords && e.About == format.Saved:
		b = d.cite(noKind, d.source(s.at), "What it saved", abridge, lastWords...)
	case isLastWords:
		b = d.cite(noKind, d.source(s.at), number+"The agent's last words", abridge, lastWords...)
	case e.Kind == format.ReplyEntry:
		return d.cite(noKind, d.source(s.at), number+"The agent said", abridge, wordsInTurn...)
	case e.Kind == format.EditEntry:
		return d.fact(w, "%sEdited %s", number, d.pathsOf(s))
	case e.Kind == format.ReadEntry:
		return d.fact(w, "%sRead %s", number, d.pathsOf(s))
	case e.Kind == format.CallEntry && e.Outcome == format.Failed:
		failed := number + code(e.About+" "+e.Text, 160) + " failed"
		if e.Output == "" {
			return d.fact(needed, "%s.", failed)
		}
		return d.fact(needed, `%s: "%s"`, failed, inline(e.Output, 210))
	case e.Kind == format.CallEntry && e.Outcome == format.Unfinished:
		return d.fact(w, "%sCalled %s, and no result came.", number, code(e.About+" "+e.Text, 160))
	case e.Kind == format.CallEntry:
		return d.fact(w, "%sCalled %s.", number, code(e.About+" "+e.Text, 160))
	case e.Kind == format.InterruptEntry:
		return d.fact(needed, "%s%s interrupted %s.", number, capital(d.who(e.Handed)), code(e.About, 160))
	case e.Kind == format.RejectionEntry && e.Text == "":
		return d.fact(needed, "%s%s rejected %s.", number, capital(d.who(e.Handed)), rejected(e))
	case trail.FromUser(e):
		b = d.cite(userKind, d.source(s.at), number+d.labelAt(s.at, ""), phrase.Shorten, followUpWants...)
	default:
		return d.add(noKind, func(size int) string {
			text := "- " + number + "Ran " + d.commandEnds(e) + d.result(s.at)
			if d.lines[s.at].Check() != "" || len(d.lines[s.at].Outward()) > 0 { // its output has its own section
				return text + ".\n"
			}
			return text + d.quoteOutput(s.at, size)
		}, want{w, 500})
	}
	b.rank = -1
	return b
}

// pathsOf lists the files of a run of edits or reads, each with its lines added and removed if all of its edits tell.
func (d *draft) pathsOf(s step) string {
	const most = 5
	var paths []string
	sums, unknown := map[string]format.Entry{}, map[string]bool{}
	for _, e := range d.work[s.first : s.at+1] {
		if e.Kind != d.work[s.at].Kind || e.Kind == format.EditEntry && !d.files.hasChanges[e.Path] {
			continue
		}
		paths = append(slices.DeleteFunc(paths, func(path string) bool { return path == e.Path }), e.Path)
		sums[e.Path] = format.Entry{Added: sums[e.Path].Added + e.Added, Removed: sums[e.Path].Removed + e.Removed}
		unknown[e.Path] = unknown[e.Path] || e.Added+e.Removed == 0
	}
	var listed []string
	if len(paths) > most {
		listed, paths = []string{phrase.Count(len(paths)-most, "other file")}, paths[len(paths)-most:]
	}
	for _, path := range paths {
		if listed = append(listed, name(path)); !unknown[path] {
			listed[len(listed)-1] += phrase.LinesChanged(sums[path].Added, sums[path].Removed)
		}
	}
	return strings.Join(listed, ", ")
}

// worthTelling returns all that the user said, the agent's last few remarks, and its last few doings. A finished turn
// is summed up by its last words.
func (d *draft) worthTelling(steps []step, finished bool) (kept []step) {
	remarks, reports, doings, looks := 4, 3, 6, 3 // what it looked at last hints at its next step
	if finished {
		remarks, doings, looks = 1, 3, 0
	}
	take := func(left *int) bool {
		*left--
		return *left >= 0
	}
	for i, s := range slices.Backward(steps) {
		keep := true
		switch e, age := d.work[s.at], len(steps)-1-i; {
		case trail.FromUser(e):
		case e.Kind == format.ReplyEntry:
			keep = take(&remarks)
		case e.Kind == format.ReportEntry:
			keep = take(&reports)
		case e.Kind == format.ReadEntry, e.Kind == format.CallEntry && e.Outcome != format.Failed,
			e.Kind == format.CommandEntry && d.lines[s.at].OnlyLooks():
			keep = age < looks
		default:
			keep = take(&doings)
		}
		if keep {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// wasRedone reports whether the call at an index failed, and its file has been edited since.
func (d *draft) wasRedone(at int) bool {
	call := d.work[at]
	return call.Outcome == format.Failed && slices.ContainsFunc(d.work[at:], func(e format.Entry) bool {
		return e.Kind == format.EditEntry && strings.HasSuffix(" "+call.Text, " "+e.Path)
	})
}
