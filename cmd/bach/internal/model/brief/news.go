package brief

import (
	"fmt"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/format"
)

// advances adds what other sessions have done for this work, and the viewer does not know.
func (d *draft) advances() {
	const most = 3
	d.heading("Another session has worked on this since")
	for _, a := range d.Advances[:min(len(d.Advances), most)] {
		d.fact(vital, "Session %s%s: %s.", d.describeSession(a.Session, false), fromHandOff(a.Session.Handed), howFar(a))
		d.list("It edited", a.Files, editedFiles...)
		if a.Changed && len(a.Files) == 0 {
			d.fact(needed, "Its commands changed files.")
		}
		for _, e := range a.Session.Trail {
			if trail.FromUser(e) && e.Text != "" && e.Text != phrase.CarryOn && !trail.OnlyAssents(e) {
				label := d.userLabel(e, capital(d.who(e.Handed))+" told it")
				d.cite(userKind, source{e, a.Session.ID}, label, phrase.Shorten, steeringWords...)
			}
		}
		if a.Reply.Text != "" {
			d.cite(noKind, source{a.Reply, a.Session.ID}, "Its last words", abridge, lastWords...)
		}
	}
	d.hide(sessionKind, max(0, len(d.Advances)-most))
}

func howFar(a work.Advance) string {
	switch {
	case a.Running:
		return "it is still running, in the middle of a turn"
	case a.CutOff:
		return "it was cut off before it had finished"
	case a.Session.Stop == format.Interrupted:
		return "it was stopped in mid-turn"
	}
	return "it has finished its turn"
}

// Refusal tells a person why their agent has not gone on by itself.
func Refusal(b Facts) string {
	other := b.TakenOver.Session
	did := "has changed its files"
	if b.TakenOver.Running {
		did = "is still at it"
	}
	return fmt.Sprintf("bach has stopped this session from going on by itself: %s %s has taken over the work, and %s. "+
		"Type any prompt to go on here; the agent is then told what that session did.",
		phrase.Safe(other.Host), phrase.ShortSession(other.ID), did)
}
