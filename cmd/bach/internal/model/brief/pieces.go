package brief

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// whichWork says which piece is told, and how to correct that.
func (d *draft) whichWork() {
	story := d.Story
	switch own := story.Lead() != nil && story.Lead().ID == d.Viewer; {
	case d.cleared && story.Piece != nil:
		d.fact(needed, "None: the user has cleared the conversation. Before that, the work was %s.",
			d.describe(*story.Piece))
	case story.Piece == nil && story.Lead() == nil && story.Finished != nil:
		d.fact(needed, "None: no work is open. The last piece, %s, is finished.",
			inline(phrase.ShortSession(story.Finished.ID), 40))
	case story.Piece == nil, own:
	case story.Doubtful:
		d.fact(vital, "Other work could be meant instead: %s.", d.describe(story.Others[0])).rank = 2
		fallthrough
	default:
		if len(story.Others) > 0 {
			d.fact(important, "If the user means other work, `bach resume ID` moves this session to it, "+
				"and `bach work new` begins a new piece.")
		}
	}
}

func (d *draft) describe(s work.Summary) string {
	facts := []string{s.Describe(), phrase.Ago(s.UpdatedAt, d.Now)}
	if s.Branch != "" {
		facts = append(facts, "branch "+inline(s.Branch, 60))
	}
	if s.Piece.Handed {
		facts = append(facts, "another person's hand-off")
	}
	if s.Piece.Scripted {
		facts = append(facts, "scripted")
	}
	resume := code("bach resume "+phrase.Quoted(phrase.ShortSession(s.ID)), 80)
	return fmt.Sprintf(`"%s" (%s; %s)`, inline(s.Title, 100), strings.Join(facts, ", "), resume)
}

func (d *draft) otherWork() {
	const most = 5
	d.heading("Other open work, which is not part of this")
	others := d.Story.Others
	for _, s := range others[:min(len(others), most)] {
		d.fact(needed, "%s", d.describe(s)).kind = pieceKind
	}
	if len(others) > most {
		d.hide(pieceKind, len(others)-most)
	}
}

// backgroundWords adds what the user said around this work. If bach has drawn the line between two pieces wrongly,
// the rules for this one are among them.
func (d *draft) backgroundWords() {
	d.heading("What " + d.who(false) + " said in other open work or in passing; its rules may hold here too")
	for i, w := range d.Story.Background {
		if d.isNew(w.Entry) {
			b := d.cite(noKind, source{w.Entry, w.SessionID}, d.userLabel(w.Entry, ""), phrase.Shorten,
				backgroundWords...)
			b.rank = 500 + len(d.Story.Background) - i
		}
	}
}

// isNew reports whether some words of the user's are not in the briefing yet, and notes that they now are.
func (d *draft) isNew(words format.Entry) bool {
	key := func(e format.Entry) string { return e.About + "\n" + e.Text[:min(len(e.Text), 100)] } // a piece keeps them shortened
	told := func(e format.Entry) bool { return trail.FromUser(e) && key(e) == key(words) }
	if slices.Contains(d.aside, key(words)) || slices.ContainsFunc(d.work, told) ||
		slices.ContainsFunc(d.before, func(c format.Session) bool { return slices.ContainsFunc(c.Trail, told) }) {
		return false
	}
	d.aside = append(d.aside, key(words))
	return true
}

// earlierWords come last: a rule in them may still hold, but their requests are over.
func (d *draft) earlierWords() {
	d.heading("What " + d.who(false) + " said during earlier work, which is finished")
	for i, w := range d.Story.Earlier {
		if d.isNew(w.Entry) {
			b := d.cite(noKind, source{w.Entry, w.SessionID}, d.userLabel(w.Entry, ""), phrase.Shorten, finishedWords...)
			b.rank = 1000 + len(d.Story.Earlier) - i
		}
	}
}
