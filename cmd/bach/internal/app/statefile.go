package app

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/format/filelock"
	"bach/objects"
)

const stateName = "state.json"

// bom starts a file as some editors save it.
var bom = []byte("\uFEFF")

func (p *Project) statePath() string { return filepath.Join(p.Home, stateName) }

// readState returns the state and the file's bytes. An error that wraps
// objects.ErrDamaged means that the bytes are not a state.
func (p *Project) readState() (*session.State, []byte, error) {
	data, err := os.ReadFile(p.statePath())
	if errors.Is(err, fs.ErrNotExist) {
		return session.New(), nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read state: %w", err)
	}
	text := bytes.TrimPrefix(data, bom)
	s := new(session.State)
	if err = json.Unmarshal(text, s); err == nil {
		err = s.Complete()
	}
	if err == nil {
		return s, data, nil
	}
	if err = format.Blame(text, err); errors.Is(err, format.ErrNewer) {
		return nil, data, fmt.Errorf("%s %w", p.statePath(), err)
	}
	return nil, data, fmt.Errorf("%w: %w", objects.ErrDamaged, err)
}

// State returns the live state. It creates nothing, and writes only to recover
// from a damaged state.json.
func (p *Project) State() (*session.State, error) {
	if !p.Exists {
		return session.New(), nil
	}
	s, _, damage := p.readState()
	if damage == nil {
		p.replaySpool(s)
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
	aside := store.AsidePath(t.Home, t.statePath(), t.opts.Now())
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
		t.opts.Warnf("%s is %v; %s; starting empty, as %v", stateName, damage, kept, err)
		return session.New(), nil
	}
	t.opts.Warnf("%s is %v; %s; the state is back at snapshot %d", stateName, damage, kept, latest.Row.ID)
	return session.Of(latest.Row.Hash, latest.Snapshot), nil
}
