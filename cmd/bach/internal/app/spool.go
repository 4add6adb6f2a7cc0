package app

import (
	"slices"
	"time"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Drain applies the events that hooks have left in the spool, with all that follows
// from them. It hardly waits for a lock: whoever has it sees to them, or comes next.
// It also applies a redaction that has arrived.
func (p *Project) Drain() {
	if p.DrainOthers(); len(p.Home.Spooled()) > 0 {
		p.drainLine(*p)
	}
}

// DrainOthers is Drain for a command that is about to see to its own line.
func (p *Project) DrainOthers() {
	if p.Home.Exists && (p.unapplied || p.Home.Tainted()) {
		p.Folder().Unseal()
		p.update(func(*tx) error { return nil })
	}
	p.drainOthers(func(session.Event) bool { return true })
}

// drainOthers sees to the other lines where an event that matches is waiting.
func (p *Project) drainOthers(match func(session.Event) bool) {
	for _, line := range p.Home.Spooling() {
		if line != p.Home.Line && slices.ContainsFunc(p.Home.In(line).Spooled(), match) {
			p.drainLine(*p.inLine(line, p.checkouts()))
		}
	}
}

func (p *Project) drainLine(q Project) {
	q.opts.Wait = 100 * time.Millisecond
	if t := q.newTx(nil); t.run(func(*tx) error { return nil }) == nil && t.saved && q.AutoSync() {
		p.exchangeSoon(0)
	}
}

// drainSpool commits if it has saved a snapshot, since the change that follows may fail.
func (t *tx) drainSpool() error {
	events := t.Home.Spooled()
	t.spooled = events
	for _, e := range events {
		switch {
		case slices.Contains(t.state.Applied, e.ID), t.outlived(e):
			continue
		case e.Session == "":
			text := "an event that was waiting in the spool could not be read, and is lost"
			t.opts.Warnf("%s", text)
			t.Home.Report("hook", text, t.now())
			continue
		}
		t.state.NoteApplied(e.ID, events)
		if e.Kind == session.Save {
			if err := t.saveFor(e, format.Trigger(e.Text)); err != nil {
				t.opts.Warnf("%v", err)
			}
			continue
		}
		b, due, err := t.handle(e)
		if err != nil {
			t.opts.Warnf("%v", err)
		}
		// Its session has been told what could be known without the lock.
		if x := t.state.Session(e.Session); due != "" && (b.Loaded != nil || len(b.Forks) > 0) {
			x.Owed = due
		}
	}
	if !t.saved {
		return nil
	}
	return t.commit()
}

// outlived reports an edit in a work tree that has been removed since, and whose name this one has.
func (t *tx) outlived(e session.Event) bool {
	return t.usurped && e.Kind == session.Edit && e.At < t.state.Born
}

// previewSpool applies the waiting events to a state that is not going to be written.
func (t *tx) previewSpool() {
	for _, e := range t.Home.Spooled() {
		if e.Session != "" && e.Kind != session.Save && !slices.Contains(t.state.Applied, e.ID) && !t.outlived(e) && !t.state.Echoed(e) {
			t.apply(e)
		}
	}
}
