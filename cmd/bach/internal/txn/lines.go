package txn

import (
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Lines returns the transaction's own line, and then the others.
func (t *Tx) Lines() []*Line { return append([]*Line{t.line}, t.OtherLines()...) }

// OtherLines returns the lines besides this one, with their logs replayed. One that cannot be
// read is mended when it is next used.
func (t *Tx) OtherLines() []*Line {
	if t.others != nil || !t.Project.Home.Exists {
		return t.others
	}
	t.others = []*Line{}
	for _, q := range t.Project.OtherProjects() {
		other := newLine(q, nil)
		if err := other.read(); err != nil {
			t.Project.Options.Warnf("passing over %s: %v", q.Home.StatePath(), err)
			continue
		}
		other.replayAll()
		if t.allLines && !t.line.writes && q.Root != "" { // a line that is written may hold only what is logged
			other.followAll()
		}
		if t.allLines {
			other.decide(work.Listener(""))
		}
		t.others = append(t.others, other)
	}
	return t.others
}

// raiseCounters tells the main line of the numbers that a linked one has given out.
func (t *Tx) raiseCounters() error {
	now := project.Counters{Task: t.State.LastTask, Note: t.State.LastNote}
	if t.State.Line == format.MainLine || now == t.line.counted {
		return nil
	}
	others := t.OtherLines()
	if len(others) == 0 || others[0].State.Line != format.MainLine {
		return nil
	}
	others[0].State.RaiseCounters(now.Task, now.Note)
	t.line.counted = now
	return others[0].write()
}

// Share gives each item that a load has brought into next to one work tree. One that
// another work tree holds stays there, and is copied only if asked for; one whose
// work tree is gone moves here.
func (t *Tx) Share(next *session.State, copies bool) {
	var states []*session.State
	for _, other := range t.OtherLines() {
		if other.Project.Root == "" {
			other.State.CedeItems(next, new(session.State))
			if !copies {
				next.ApplyTombstones(other.State.Settled, t.Project.Now())
			}
			other.Changed = true
		} else if !copies {
			next.CedeItems(other.State, t.State)
		}
		states = append(states, other.State)
	}
	if len(states) > 0 {
		next.RenumberAround(states)
	}
}

// followMoves ends the part that a session had in another line's piece, once it changes files in this one. The lines
// share its log, and would each take all of it for their own.
func (t *Tx) followMoves() {
	for _, x := range t.Board().FirstEditors() {
		for _, other := range t.OtherLines() {
			if other.State.Session(x.ID) != nil {
				other.decide(work.Audience{})
				other.Changed = t.Board().TakeFrom(other.Board(), x) || other.Changed
			}
		}
	}
}
