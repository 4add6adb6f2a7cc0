package app

import (
	"errors"
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/index"
	"bach/objects"
)

// State returns the live state. It creates nothing, and writes only to recover
// from a damaged state.json.
func (p *Project) State() (s *session.State, err error) {
	err = p.rehearse(func(t *tx) error {
		s = t.state
		return nil
	})
	return s, err
}

// peek reads the state without its lock.
func (t *tx) peek() error {
	err := t.readState()
	if err == nil {
		t.previewSpool()
	}
	if !errors.Is(err, objects.ErrDamaged) {
		return err
	}
	damage := err
	err = t.update(func(mended *tx) error {
		t.state = mended.state
		return nil
	})
	if denied(err) {
		return t.rescue(damage, "it cannot be set aside, as the folder is read-only")
	}
	return err
}

func (t *tx) readState() (err error) {
	if t.state, t.stored, err = t.Home.ReadState(); err != nil {
		return err
	}
	if t.state.Line == "" {
		t.state.Upgrade(t.Home.Line)
	}
	if t.state.Line = t.Home.Line; t.Home.Line != format.MainLine && t.Root != "" {
		t.checkBirth()
	}
	t.count()
	return nil
}

// count makes a linked line go on from the project's counters.
func (t *tx) count() {
	if t.Home.Line != format.MainLine {
		t.counted = t.Home.Counters()
		t.state.LastTask, t.state.LastNote = max(t.state.LastTask, t.counted.Task), max(t.state.LastNote, t.counted.Note)
	}
}

// recoverState keeps a copy of the damaged file and starts again from the latest
// snapshot. The file is replaced only once the copy is durable.
func (t *tx) recoverState(damage error) (err error) {
	aside := store.AsidePath(t.Home.Path, t.Home.StatePath(), t.opts.Now())
	masked, _ := t.Home.Rules.Local(t.stored)
	if err := t.opts.Disk.WriteFile(aside, masked); err != nil {
		return fmt.Errorf("set the damaged state aside: %w", err)
	}
	if err := t.rescue(damage, "it is kept as "+aside); err != nil {
		return err
	}
	return t.commit()
}

// rescue takes the state of the line's latest readable snapshot, with a warning.
func (t *tx) rescue(damage error, kept string) error {
	st, err := t.store()
	if err != nil {
		return err
	}
	t.state = session.New(t.Home.Line)
	t.count()
	next, outcome := t.state.Clone(), ""
	if latest, err := st.Latest(index.InLine(t.Home.Line)); err != nil {
		outcome = fmt.Sprintf("starting empty, as %v", err)
	} else {
		outcome = fmt.Sprintf("the state is back at snapshot %d", latest.Row.ID)
		next.Load(latest.Row.Identity(), latest.Snapshot, t.now())
	}
	t.share(next, true)
	t.adopt(next)
	t.state.SetAside = fmt.Sprintf("%s is %v; %s; %s", filepath.Base(t.Home.StatePath()), damage, kept, outcome)
	t.opts.Warnf("%s", t.state.SetAside)
	return nil
}
