package resume

import (
	"cmp"
	"fmt"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// handOverNotes tells a person what becomes of the agent that the work stopped in: whether it will go on by itself,
// and how to go back to it.
func handOverNotes(t *txn.Tx, lead *format.Session) (notes []string) {
	x := t.State.Session(cmp.Or(lead, new(format.Session)).ID)
	if x == nil || x.Handed || x.ID == t.Caller() {
		return nil
	}
	h, err := hosts.Named(x.Host)
	if err != nil {
		return nil
	}
	open := x.EndedAt == 0 && t.Board().Alive(*x)
	mayBeOpen := open || x.RanHere() && x.EndedAt == 0 && x.Process == "" && !x.Scripted
	if x.Stop == format.UsageLimit && h.WakesUp && mayBeOpen {
		notes = append(notes, wakeUpNote(t, *x, h, open))
	} else if open {
		notes = append(notes, h.Title+" is still open on this work")
	}
	if h.Reopen != "" && x.Transcript != "" && (project.Exists(x.Transcript) || h.Export != nil && x.Hooked) {
		notes = append(notes, fmt.Sprintf("to go on in %s instead: %s %s %s", h.Title, h.Program(), h.Reopen,
			phrase.Quoted(x.ID)))
	}
	return notes
}

func wakeUpNote(t *txn.Tx, x session.Session, h *host.Host, seenOpen bool) string {
	note, when := "if "+h.Title+" is still open, it", "when its limit resets"
	if seenOpen {
		note = h.Title + " is still open, and"
	}
	if now := t.Project.Now(); x.ResetsAt > now {
		when += " at " + phrase.Clock(x.ResetsAt, now)
	}
	note += " goes on by itself " + when
	if x.Hooked {
		return note + "; bach stops that if another session has taken over"
	}
	return note + "; without its hooks bach can neither stop that nor tell it what has happened, so close it"
}
