package brief

import (
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// currentRequest adds the task, and then the latest prompt. If that is thin, it also adds the last one that is not,
// and everything in between.
func (d *draft) currentRequest() {
	d.heading("Current request")
	d.whoseWork()
	if d.latest < 0 {
		return
	}
	statesTask := func(e format.Entry) bool {
		return trail.OpensTurn(e) && !trail.IsThin(e.Text) && e.Text != phrase.CarryOn
	}
	if first := slices.IndexFunc(d.work[:d.request], statesTask); first >= 0 &&
		d.work[first].Text != d.work[d.request].Text {
		d.prompt(first, d.userLabel(d.work[first], "The work began with this prompt"), taskWords)
	}
	if d.request != d.latest {
		d.prompt(d.request, d.userLabel(d.work[d.request], "The last request that said more"), requestWants).rank = -2
		d.followUps(d.request+1, d.latest)
	}
	label := "The user's latest prompt"
	if handed := d.work[d.latest].Handed; handed || d.Foreign {
		label = "The latest prompt, by " + d.who(handed)
	}
	if d.work[d.latest].Text == phrase.CarryOn {
		label = "The latest prompt, which `bach resume` gave"
	}
	if d.work[d.latest].About == format.Saved {
		label = savedRequest + fromHandOff(d.work[d.latest].Handed)
	}
	d.prompt(d.latest, label, requestWants).rank = -3
	d.addAnswered(d.latest)
}

// prompt adds a request, with its plan's title, the body of its slash command and its pictures.
func (d *draft) prompt(at int, label string, wants []want) *block {
	d.told[at] = true
	b := d.cite(userKind, d.source(at), label, phrase.Shorten, wants...)
	if bringsPlan(d.work, at) {
		d.fact(spoken, `That plan is "%s".`, inline(titleOf(d.work[at+1].Text), 120))
	}
	d.instruction(at, instructionWords)
	named := func(e format.Entry) bool {
		return e.Kind == format.ReadEntry && path.Ext(e.Path) == ".md" && strings.Contains(d.work[at].Text, e.Path)
	}
	if read := slices.IndexFunc(d.work[at:], named); read >= 0 {
		d.fact(needed, "The agent has read %s%s.", name(d.work[at+read].Path), d.pointer(d.source(at+read), "as it was"))
	}
	pictures, paths := false, []string{}
	for i := at + 1; i < len(d.work) && d.work[i].Kind == format.PictureEntry; i++ {
		pictures = true
		if d.work[i].Text != "" {
			paths = append(paths, d.work[i].Text)
		}
	}
	if pictures && len(paths) == 0 {
		d.fact(needed, "It came with a picture, which is not kept.")
	}
	d.list("It came with a picture", paths, urgentFiles...)
	return b
}

// instruction adds the body of the slash command at an index, if it has one.
func (d *draft) instruction(at int, wants []want) {
	if hasBody(d.work, at) {
		d.cite(noKind, d.source(at+1), "That command stands for these instructions", phrase.Shorten, wants...)
	}
}

// followUps adds what the user said between two indexes of the work.
func (d *draft) followUps(from, to int) {
	for i := from; i < to; i++ {
		e := d.work[i]
		if !trail.FromUser(e) || e.Text == "" || e.Kind == format.HostEntry {
			continue
		}
		d.told[i] = true
		agreed := d.agreement(i)
		repeats := func(later format.Entry) bool { return trail.FromUser(later) && later.Text == e.Text }
		isRepeated := repeats(d.work[d.latest]) || slices.ContainsFunc(d.work[i+1:to], repeats)
		if trail.OpensTurn(e) && (isRepeated || e.Text == phrase.CarryOn || trail.IsFiller(e.Text)) {
			continue
		}
		if !agreed {
			d.cite(userKind, d.source(i), d.labelAt(i, "After that request"), phrase.Shorten, followUpWants...).rank = -1
		}
	}
}

// addAnswered adds the agent's reply that the prompt at i answers, if the prompt is unclear without it.
func (d *draft) addAnswered(i int) {
	const label = "It follows these words of the agent's"
	reply := d.last(i, is(format.ReplyEntry))
	if reply < 0 || !d.answers(i, reply) {
		return
	}
	d.told[reply] = true
	d.cite(noKind, d.source(reply), label, proposalFor(d.work[i].Text), answeredWords...).rank = -1
}

// proposalFor cuts words that the user has answered. Where there is little room, it keeps the option that the answer
// has chosen, or else their end, which has the question.
func proposalFor(answer string) cutter {
	return func(text string, size int) string {
		if size >= 1000 {
			return abridge(text, size)
		}
		if option := trail.Chosen(answer, text); option != "" {
			return phrase.Gap + "\n" + phrase.Start(option, size) + "\n" + phrase.Gap
		}
		return phrase.ShortenToEnd(text, size)
	}
}
