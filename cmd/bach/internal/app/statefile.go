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
func (p *Project) State() (*session.State, error) {
	if !p.Home.Exists {
		return session.New(), nil
	}
	s, _, damage := p.Home.ReadState()
	if damage == nil {
		p.Home.ReplaySpool(s)
		return s, nil
	}
	if !errors.Is(damage, objects.ErrDamaged) {
		return nil, damage
	}
	err := p.update(func(t *tx) error {
		s = t.state
		return nil
	})
	if !errors.Is(err, filelock.ErrReadOnly) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return s, err
	}
	t := &tx{Project: p}
	defer t.close()
	return t.rescue(damage, "it cannot be set aside, as the folder is read-only")
}

// recoverState keeps a copy of the damaged file and starts again from the latest
// snapshot. The file is replaced only once the copy is durable.
func (t *tx) recoverState(damage error) (err error) {
	aside := store.AsidePath(t.Home.Path, t.Home.StatePath(), t.opts.Now())
	if err := t.opts.Disk.WriteFile(aside, t.stored); err != nil {
		return fmt.Errorf("set the damaged state aside: %w", err)
	}
	if t.state, err = t.rescue(damage, "it is kept as "+aside); err != nil {
		return err
	}
	return t.commit()
}

// rescue returns the state of the latest readable snapshot, with a warning.
func (t *tx) rescue(damage error, kept string) (*session.State, error) {
	st, err := t.store()
	if err != nil {
		return nil, err
	}
	latest, err := st.Latest()
	if err != nil {
		t.opts.Warnf("%s is %v; %s; starting empty, as %v", filepath.Base(t.Home.StatePath()), damage, kept, err)
		return session.New(), nil
	}
	t.opts.Warnf("%s is %v; %s; the state is back at snapshot %d", filepath.Base(t.Home.StatePath()), damage, kept, latest.Row.ID)
	return session.Of(latest.Row.Hash, latest.Snapshot), nil
}
