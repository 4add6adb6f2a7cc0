package app

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format/filelock"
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
func (t *tx) peek() (err error) {
	if t.state, _, err = t.Home.ReadState(); err == nil {
		t.replaySpool()
	}
	if !errors.Is(err, objects.ErrDamaged) {
		return err
	}
	damage := err
	err = t.update(func(mended *tx) error {
		t.state = mended.state
		return nil
	})
	if errors.Is(err, filelock.ErrReadOnly) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return t.rescue(damage, "it cannot be set aside, as the folder is read-only")
	}
	return err
}

// recoverState keeps a copy of the damaged file and starts again from the latest
// snapshot. The file is replaced only once the copy is durable.
func (t *tx) recoverState(damage error) (err error) {
	aside := store.AsidePath(t.Home.Path, t.Home.StatePath(), t.opts.Now())
	if err := t.opts.Disk.WriteFile(aside, t.stored); err != nil {
		return fmt.Errorf("set the damaged state aside: %w", err)
	}
	if err := t.rescue(damage, "it is kept as "+aside); err != nil {
		return err
	}
	return t.commit()
}

// rescue takes the state of the latest readable snapshot, with a warning.
func (t *tx) rescue(damage error, kept string) error {
	st, err := t.store()
	if err != nil {
		return err
	}
	latest, err := st.Latest()
	if err != nil {
		t.opts.Warnf("%s is %v; %s; starting empty, as %v", filepath.Base(t.Home.StatePath()), damage, kept, err)
		t.state = session.New()
		return nil
	}
	t.opts.Warnf("%s is %v; %s; the state is back at snapshot %d", filepath.Base(t.Home.StatePath()), damage, kept, latest.Row.ID)
	t.state = session.Of(latest.Row.Hash, latest.Snapshot)
	for i, x := range t.state.Sessions { // the trails here are whole, and later
		if t.Home.HasTrail(x.ID) {
			t.state.Sessions[i].Trail = nil
		}
	}
	t.adopt(t.state)
	return nil
}
