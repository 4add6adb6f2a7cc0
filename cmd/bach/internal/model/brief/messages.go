package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// userWords adds everything else that the user said, which is where corrections and prohibitions are.
func (d *draft) userWords() {
	if d.drawsOnHandOff() || d.Foreign {
		d.heading("What else was said, oldest first")
	} else {
		d.heading("What else the user said, oldest first")
	}
	// Of a prompt that was repeated the last copy is told, as it may overrule what came between.
	toCome := map[string]int{phrase.CarryOn: 1}
	for _, c := range slices.Concat(d.before, d.Story.Chapters) {
		for _, e := range c.Trail {
			if e.Kind == format.PromptEntry {
				toCome[e.Text]++
			}
		}
	}
	comesAgain := func(e format.Entry) bool {
		if e.Kind != format.PromptEntry {
			return false
		}
		toCome[e.Text]--
		return toCome[e.Text] > 0
	}
	for _, c := range d.before {
		for i, e := range c.Trail {
			d.message(c, i, -1, comesAgain(e))
		}
	}
	at := 0
	for _, c := range d.Story.Chapters {
		for i, e := range c.Trail {
			if again := comesAgain(e); !d.told[at] {
				d.message(c, i, at, again)
			}
			at++
		}
	}
}

// message adds entry i of a session if it is the user's and says something new. at is its index in the
// work, or -1 if it came before a /clear.
func (d *draft) message(c format.Session, i, at int, comesAgain bool) {
	e, inWork := c.Trail[i], at >= 0
	if !trail.FromUser(e) || e.Kind == format.HostEntry && strings.Count(e.Text, " ") < 2 {
		return
	}
	if e.Text == "" {
		if e.Kind == format.RejectionEntry && inWork && !d.rejectionLifted(at) {
			d.fact(useful, "%s rejected %s.", capital(d.who(e.Handed)), rejected(e))
		}
		return
	}
	if inWork && d.agreement(at) {
		return
	}
	if e.Kind == format.PromptEntry &&
		(comesAgain || trail.IsFiller(e.Text) || isBareCommand(e.Text) && !hasBody(c.Trail, i) ||
			bringsPlan(c.Trail, i)) {
		return
	}
	label := d.userLabel(e, "")
	switch {
	case d.beginsEarlierSession(c, i):
		label = "In an earlier session (" + d.describeSession(c, false) + ")" + fromHandOff(e.Handed)
	case inWork:
		label = d.labelAt(at, "")
	}
	if steers := e.Kind != format.PromptEntry || e.MidTurn || i == 0; steers {
		d.cite(userKind, source{e, c.ID}, label, phrase.Shorten, steeringWords...)
	} else { // the later a prompt, the sooner it gets room
		d.cite(userKind, source{e, c.ID}, label, phrase.Shorten, olderWords...).rank = len(d.work) - 1 - at
	}
	if inWork {
		d.instruction(at, olderInstruction)
	}
}

// beginsEarlierSession reports whether entry i is the user's first in a session other than the lead.
func (d *draft) beginsEarlierSession(c format.Session, i int) bool {
	if lead := d.Story.Lead(); lead != nil && lead.ID == c.ID {
		return false
	}
	return c.Trail[i].About != format.Saved && !slices.ContainsFunc(c.Trail[:i], trail.FromUser)
}

// agreement adds the prompt at i together with the words that it agrees to, and reports whether there were any.
func (d *draft) agreement(i int) bool {
	reply := d.proposalTo(i)
	if reply < 0 || d.told[reply] {
		return false
	}
	d.told[reply] = true
	label := capital(d.who(d.work[i].Handed)) + ` answered "` + inline(d.work[i].Text, 160) +
		`" to these words of the agent's`
	wants := agreedWords
	if trail.Chosen(d.work[i].Text, d.work[reply].Text) != "" {
		wants = chosenOption
	} else if !trail.IsFiller(d.work[i].Text) {
		wants = append([]want{{spoken, 60}}, wants...)
	}
	d.cite(userKind, d.source(reply), label, proposalFor(d.work[i].Text), wants...).rank = 10 + len(d.work) - i
	return true
}

// labelAt is userLabel for an entry of the work, which says if a rejection was lifted.
func (d *draft) labelAt(i int, prompt string) string {
	if e := d.work[i]; e.Kind == format.RejectionEntry && d.rejectionLifted(i) {
		return capital(d.who(e.Handed)) + " said, at a call that the agent has since made again"
	}
	if isWithdrawn(d.work, i) && i != d.latest {
		return capital(d.who(d.work[i].Handed)) + " sent this, and interrupted it at once"
	}
	return d.userLabel(d.work[i], prompt)
}

const savedRequest = "The request, as the agent saved it"

// userLabel says in what way the user said something.
func (d *draft) userLabel(e format.Entry, prompt string) string {
	who := d.who(e.Handed)
	switch {
	case e.Kind == format.AnswerEntry && len(e.Output) > 40:
		return `Asked "` + inline(e.About, 140) + `", ` + who + ` chose the option for "` + inline(e.Output, 240) + `"`
	case e.Kind == format.AnswerEntry:
		return `Asked "` + inline(e.About, 140) + `", ` + who + ` answered`
	case e.Kind == format.RejectionEntry:
		return capital(who) + " rejected " + rejected(e) + ", saying"
	case e.Kind == format.HostEntry && strings.HasPrefix(e.Text, "!"):
		return capital(who) + " ran in the shell"
	case e.Kind == format.HostEntry:
		return "A built-in command" + fromHandOff(e.Handed)
	case e.About == format.Saved:
		return savedRequest + fromHandOff(e.Handed)
	case e.MidTurn:
		return "While the agent worked, " + who + " added"
	case e.Handed && prompt == "":
		return "Another person said"
	}
	return prompt + fromHandOff(e.Handed)
}

func rejected(e format.Entry) string {
	if isPlan(e.About) {
		return "a plan"
	}
	return code(e.About, 120)
}

func hasBody(entries []format.Entry, i int) bool {
	return i+1 < len(entries) && entries[i+1].Kind == format.InstructionEntry
}
