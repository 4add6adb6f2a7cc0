package app

import (
	"cmp"
	"errors"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
	"bach/format"
	"bach/format/filelock"
)

// handle applies e with all that follows from it, and returns the start of the
// briefing that is due, if one is. The error is only about snapshots.
func (t *tx) handle(e session.Event) (b brief.Facts, due session.Occasion, err error) {
	if t.state.Echoed(e) {
		return b, "", nil
	}
	x := t.state.Session(e.Session)
	b.Newcomer = e.Kind == session.Prompt && x != nil && x.Goal == ""
	late := e.Kind == session.Prompt && x != nil && (x.PickUp || e.Back)
	if e.Kind == session.Start || late {
		err = t.pickUp(&b)
	}
	due = t.apply(e)
	if x = t.state.Session(e.Session); e.Kind == session.Start || late {
		x.PickUp = busy(err) || e.Unsynced
	}
	if late && !e.Briefed && (b.Loaded != nil || len(b.Forks) > 0) {
		due, b.Newcomer = cmp.Or(due, session.Fresh), b.Newcomer || b.Loaded != nil && len(b.Loaded.About) > 0
	}
	switch e.Kind {
	case session.Compact:
		err = t.saveFor(e, format.OnCompact)
	case session.End:
		err = t.saveFor(e, format.OnShutdown)
	case session.Reply, session.Halt:
		if t.AutoSync() {
			err = t.saveFor(e, format.OnCreate)
		}
	}
	t.finishLater(err)
	return b, due, err
}

// apply records e in the state and the trail, with what is new in the transcript.
func (t *tx) apply(e session.Event) (due session.Occasion) {
	if t.Home.Rules.Silences(e.Session) {
		e.Silence()
	}
	known := t.state.Session(e.Session)
	if known != nil {
		t.seed(known)
	}
	moved := known == nil && t.Home.HasTrail(e.Session) // from another work tree, or out of the latest
	heard := e.Entries()
	if len(heard) > 0 || len(e.Items) > 0 && !t.Home.HasTrail(e.Session) {
		t.addRecord(e.Session, trail.Record{Event: e.ID, Heard: heard})
	}
	var news *session.Reading
	if e.Kind.Follows() {
		if x := t.state.Session(e.Session); x != nil && e.Transcript == "" {
			e.Transcript = x.Transcript
		}
		if news, t.followed[e.Session] = t.read(e.Session, e.Host, e.Transcript), true; news != nil && news.Tokens > 0 {
			e.Tokens = &news.Tokens
		}
	}
	due = t.state.Apply(e)
	x := t.state.Session(e.Session)
	if t.absorb(x, news); moved {
		x.Summarise(t.trail(*x))
	}
	return due
}

// saveFor takes the snapshot that e calls for, or leaves it to the next command.
func (t *tx) saveFor(e session.Event, trigger format.Trigger) error {
	t.catchUp()
	x := t.state.Session(e.Session)
	if x == nil || !t.Unsaved(t.state) && (trigger != format.OnShutdown || !t.state.Chosen) && !t.editsUnsaved(t.autoCarrying()) {
		return nil
	}
	_, err := t.autoSave(trigger, x, "")
	if busy(err) {
		owed := session.Event{ID: home.EventID(t.opts.Now()), Kind: session.Save, At: e.At, Host: e.Host, Session: e.Session, Text: string(trigger)}
		err = errors.Join(err, t.Home.Spool(owed, true))
	}
	return err
}

// busy reports that the index could not be had in time.
func busy(err error) bool { return errors.Is(err, filelock.ErrBusy) || errors.Is(err, store.ErrNoTime) }

// finishLater leaves to a child what a hook had no time for.
func (t *tx) finishLater(err error) {
	if errors.Is(err, store.ErrNoTime) && t.opts.Detach != nil {
		t.opts.Detach(0, "-C", t.Root, "snapshot", "list")
	}
}
