package brief

import (
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// currentRequest adds the latest prompt and what the user added to it. If that prompt is thin, it also adds
// the last one that is not, and everything in between.
func (d *draft) currentRequest() {
	d.heading("Current request")
	d.whoseWork()
	if d.latest < 0 {
		return
	}
	d.told[d.request], d.told[d.latest] = true, true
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
	d.prompt(d.latest, label).rank = -3
	d.addAnswered(d.latest)
	d.followUps(d.latest+1, len(d.work))
	if d.request != d.latest {
		d.prompt(d.request, d.userLabel(d.work[d.request], "The last request before it that said more")).rank = -2
		d.followUps(d.request+1, d.latest)
	}
}

// prompt adds a request, with its plan's title and its pictures.
func (d *draft) prompt(at int, label string) *block {
	text := d.work[at].Text
	if bringsPlan(d.work, at) {
		text += " " + titleOf(d.work[at+1].Text)
	}
	b := d.quote(userKind, label, text, requestWants...)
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

// followUps adds what the user said between two indexes of the work.
func (d *draft) followUps(from, to int) {
	said := map[string]bool{d.work[d.latest].Text: true, phrase.CarryOn: true}
	for i := from; i < to; i++ {
		e := d.work[i]
		if !trail.FromUser(e) || e.Text == "" || e.Kind == format.HostEntry {
			continue
		}
		d.told[i] = true
		agreed := d.agreement(i)
		if trail.OpensTurn(e) && (said[e.Text] || trail.IsFiller(e.Text)) {
			continue
		}
		said[e.Text] = true
		if !agreed {
			d.quote(userKind, d.labelAt(i, "After that request"), e.Text, followUpWants...).rank = -1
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
	write := func(size int) string { return quoted(label, proposal(d.work[reply].Text, size)) }
	d.add(noKind, write, answeredWords...).rank = -1
}

// proposal cuts words that the user has answered. Where there is little room, their end has the question.
func proposal(text string, size int) string {
	if size < 1000 {
		return phrase.ShortenToEnd(text, size)
	}
	return abridge(text, size)
}
