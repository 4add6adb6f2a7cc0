package app

import (
	"cmp"
	"errors"
	"slices"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
)

// Startup starts a session at the command line.
func (p *Project) Startup() (facts *brief.Facts, err error) {
	err = p.update(func(t *tx) error {
		var b brief.Facts
		if err := t.pickUp(&b); err != nil {
			return err
		}
		id := cmp.Or(p.named(t.state), session.NewID(p.now()))
		t.state.Touch(id, session.CLI, p.Branch(), p.now())
		facts = t.facts(id, session.Fresh, b)
		return nil
	})
	return facts, err
}

// Shutdown saves an auto snapshot, always, and ends the session.
func (p *Project) Shutdown(summary string) (row *format.Row, err error) {
	if err := format.CheckText("the summary", summary); err != nil {
		return nil, err
	}
	err = p.update(func(t *tx) error {
		x := t.act()
		x.EndedAt = p.now()
		row, err = t.autoSave(format.OnShutdown, x, summary)
		return err
	})
	return row, err
}

// pickUp does what is due before a session starts: it loads what can be loaded
// without loss, and only then saves what an earlier session left unsaved.
func (t *tx) pickUp(b *brief.Facts) error {
	t.askGit()
	t.catchUp()
	st, err := t.store()
	if err != nil {
		return err
	}
	var next *format.Row
	if t.state.Blank() {
		next = t.latest(st)
	} else {
		next, b.Fork, err = t.arrival(st, t.state)
	}
	if err == nil && next != nil {
		b.Loaded, err = t.fastForward(st, *next)
	}
	if err != nil {
		return err
	}
	b.Drift = t.drift()
	b.Restored, b.Files = t.state.Restored, slices.Clone(t.state.Files)
	if t.Unsaved(t.state) {
		if b.Recovered, err = t.autoSave(format.OnRecovery, t.lastAtWork(), ""); err != nil {
			return err
		}
	}
	b.Parent, err = t.parentRow()
	return err
}

// latest returns nil if nothing can be loaded, which must not stop a session.
func (t *tx) latest(st *store.Store) *format.Row {
	entry, err := st.Latest()
	if err != nil {
		if !errors.Is(err, store.ErrEmpty) {
			t.opts.Warnf("starting empty: %v", err)
		}
		return nil
	}
	return &entry.Row
}

func (t *tx) fastForward(st *store.Store, row format.Row) (*format.Row, error) {
	entry, err := st.Read(row)
	if err != nil {
		return nil, err
	}
	if _, err := t.load(entry, LoadRequest{}); err != nil {
		return nil, err
	}
	return &row, nil
}

// lastAtWork returns the session whose work a recovery saves.
func (t *tx) lastAtWork() *session.Session {
	if len(t.state.Sessions) == 0 {
		return t.act()
	}
	return &t.state.Sessions[0]
}

// arrival sorts the newest readable arrival: it is ahead of s and can be loaded
// without loss, or it is a fork, or s has it already.
func (p *Project) arrival(st *store.Store, s *session.State) (ahead, fork *format.Row, err error) {
	arrivals := st.Arrivals()
	i := slices.IndexFunc(arrivals, func(row format.Row) bool {
		_, err := st.Read(row)
		if err != nil {
			p.opts.Warnf("passing over an arrival: %v", err)
		}
		return err == nil
	})
	if i < 0 {
		return nil, nil, nil
	}
	newest := &arrivals[i]
	lineage, err := st.Lineage()
	if err != nil || lineage.Descends(s.Parent, newest.Hash) {
		return nil, nil, err
	}
	// Work that went on from what a load chose to leave must not undo that choice.
	overrides := s.Chosen && !slices.ContainsFunc(arrivals, func(row format.Row) bool { return row.Parent == s.Parent })
	if lineage.Descends(newest.Hash, s.Parent) && !p.Unsaved(s) && !overrides {
		return newest, nil, nil
	}
	return nil, newest, nil
}
