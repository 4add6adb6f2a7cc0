package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

func opens(e format.Entry) bool { return e.Kind == format.PromptEntry && !e.MidTurn }

// last returns the place of the last entry of the work before end that matches, or -1.
func (d *draft) last(end int, match func(format.Entry) bool) int {
	for end--; end >= 0 && !match(d.work[end]); end-- {
	}
	return end
}

func is(kind format.EntryKind) func(format.Entry) bool {
	return func(e format.Entry) bool { return e.Kind == kind }
}

// short prompts, such as "use the second one", tend to answer something.
func short(prompt string) bool {
	return trail.Thin(prompt) || utf8.RuneCountInString(prompt) < 40 || !strings.Contains(prompt, " ") && strings.Contains(prompt, "://")
}

// currentRequest tells the latest prompt and what the user added to it. If it is
// thin, it also tells the last one that said something, and all in between.
func (d *draft) currentRequest() {
	d.heading("Current request")
	d.latest = d.last(len(d.work), opens)
	if d.latest < 0 {
		d.latest = slices.IndexFunc(d.work, is(format.PromptEntry))
	}
	d.request = d.last(len(d.work), func(e format.Entry) bool { return opens(e) && !trail.Thin(e.Text) })
	if d.request < 0 {
		d.request = slices.IndexFunc(d.work, is(format.PromptEntry))
	}
	if d.latest < 0 {
		return
	}
	whole := []want{{vital, 60}, {spoken, 500}, {needed, 1500}, {useful, 4000}}
	d.told[d.request], d.told[d.latest] = true, true
	label := "The user's latest prompt"
	if d.work[d.latest].Text == phrase.CarryOn {
		label = "The latest prompt, which `bach resume` gave"
	}
	d.quote(userKind, label, d.work[d.latest].Text, whole...).rank = -3
	d.answered(d.latest)
	d.followUps(d.latest+1, len(d.work))
	if d.request != d.latest {
		d.quote(userKind, "The last request before it that said more", d.work[d.request].Text, whole...).rank = -2
		d.followUps(d.request+1, d.latest)
	}
}

// followUps tells what the user said between two places of the work.
func (d *draft) followUps(from, to int) {
	said := map[string]bool{d.work[d.latest].Text: true, phrase.CarryOn: true}
	for i := from; i < to; i++ {
		e := d.work[i]
		if !trail.Spoken(e) || e.Text == "" || e.Kind == format.HostEntry {
			continue
		}
		d.told[i] = true
		if opens(e) && (said[e.Text] || trail.Idle(e.Text)) {
			continue
		}
		said[e.Text] = true
		d.quote(userKind, userLabel(e, "After that request"), e.Text, want{spoken, 160}, want{needed, 600}, want{useful, 2000}).rank = -1
	}
}

// answered tells the words that the prompt at i replies to, if it is one to need them.
func (d *draft) answered(i int) {
	const label = "It follows these words of the agent's"
	reply := d.last(i, is(format.ReplyEntry))
	if reply < 0 || !short(d.work[i].Text) || strings.HasPrefix(d.work[i].Text, "/") && len(d.work[i].Text) >= 30 {
		return
	}
	// After a cut, "continue" answers nothing; those words are where the work stopped.
	if between := d.work[reply+1 : i]; d.last(len(d.work), is(format.ReplyEntry)) == reply && len(between) > 0 &&
		trail.Ending(d.work[:i]).Outcome != format.Finished {
		return
	}
	if d.opensSession(i) && trail.Ending(d.work[:i]).Outcome != format.Finished && !trail.Asks(d.work[reply].Text) {
		return
	}
	d.told[reply] = true
	d.add(noKind, func(size int) string { return quoted(label, phrase.ShortenToEnd(d.work[reply].Text, size)) },
		want{spoken, 360}, want{important, 700}, want{spare, 1400}).rank = -1
}

// opensSession reports whether the entry of the work at i is the first of its session.
func (d *draft) opensSession(i int) bool {
	return slices.ContainsFunc(d.Story.Chapters, func(c format.Session) bool { return len(c.Trail) > 0 && c.Trail[0] == d.work[i] })
}

// userLabel says in what way the user said something.
func userLabel(e format.Entry, prompt string) string {
	switch {
	case e.Kind == format.AnswerEntry:
		return `Asked "` + inline(e.About, 140) + `", the user answered`
	case e.Kind == format.RejectionEntry:
		return "The user rejected " + code(e.About, 80) + ", saying"
	case e.Kind == format.HostEntry:
		return "A command to the host"
	case e.MidTurn:
		return "While the agent worked, the user added"
	}
	return prompt
}

// userWords tells all else that the user said. Corrections and prohibitions live here.
func (d *draft) userWords() {
	d.heading("What else the user said, oldest first")
	said := map[string]bool{phrase.CarryOn: true}
	for i, e := range d.work {
		said[e.Text] = said[e.Text] || d.told[i] && trail.Spoken(e)
	}
	lead, next, inWork := d.Story.Lead(), 0, !d.cleared
	for _, c := range slices.Concat(d.before, d.Story.Chapters) {
		for i, e := range c.Trail {
			if inWork {
				next++
			}
			if !trail.Spoken(e) || inWork && d.told[next-1] || e.Kind == format.HostEntry && strings.Count(e.Text, " ") < 2 {
				continue
			}
			if e.Text == "" {
				if e.Kind == format.RejectionEntry && inWork && next <= d.latest {
					d.fact(useful, "The user rejected %s.", code(e.About, 120))
				}
				continue
			}
			if e.Kind == format.PromptEntry && (said[e.Text] || trail.Idle(e.Text) || isBareCommand(e.Text) || bringsPlan(c.Trail, i)) {
				continue
			}
			said[e.Text] = true
			label := userLabel(e, "")
			if (lead == nil || c.ID != lead.ID) && !slices.ContainsFunc(c.Trail[:i], trail.Spoken) {
				label = "In an earlier session (" + d.about(c, false) + ")"
			}
			b := d.quote(userKind, label, e.Text, want{spoken, 100}, want{important, 320}, want{spare, 1200}, want{spare, 4000})
			b.rank = len(d.work) - next
			if e.Kind != format.PromptEntry || e.MidTurn || i == 0 { // the latest first, but for what steers
				b.rank, b.wants[2] = 0, want{useful, 2000}
			}
		}
	}
}

func isBareCommand(prompt string) bool {
	return strings.HasPrefix(prompt, "/") && !strings.ContainsAny(prompt, " \n")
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
		wants := []want{{needed, 200}, {important, 600}, {useful, 2000}}
		if i >= 10 {
			wants = []want{{important, 200}, {useful, 600}}
		}
		d.quote(noteKind, fmt.Sprintf("Note %d", n.ID), n.Content, wants...).rank = i
	}
	if more := len(notes) - most; more > 0 {
		d.hide(noteKind, more)
	}
	if row := d.Parent; row != nil && row.Trigger != format.OnLoad && row.Notes != row.Name && row.Notes != "" {
		d.quote(noKind, fmt.Sprintf("Notes on snapshot %d", row.ID), row.Notes, want{needed, 300}, want{useful, 1500})
	}
}

// bringsPlan reports whether the prompt at i says only that a plan follows.
func bringsPlan(entries []format.Entry, i int) bool {
	return strings.HasSuffix(entries[i].Text, ":") && i+1 < len(entries) && entries[i+1].Kind == format.PlanEntry
}
