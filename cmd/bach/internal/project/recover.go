package project

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/index"
)

func (t *Tx) readState() (err error) {
	t.State, t.stored, err = t.Home.ReadState()
	if err != nil {
		return err
	}
	t.State.Bind(t.Home.Line)
	if t.Home.Line != format.MainLine && t.Root != "" {
		t.checkBirth()
	}
	t.count()
	if t.stored == nil && !t.Usurped {
		t.findAgain()
	}
	return nil
}

// count makes a linked line go on from the project's counters.
func (t *Tx) count() {
	if t.Home.Line != format.MainLine {
		t.counted = t.Home.Counters()
		t.State.RaiseCounters(t.counted.Task, t.counted.Note)
	}
}

// findAgain starts a line whose state was removed from the snapshot that holds its logs.
func (t *Tx) findAgain() {
	t.State.ResetReplayed(t.heldBySnapshots())
	if len(t.State.Replayed) == 0 {
		return
	}
	if latest, err := t.Folder().PeekLatest(index.InLine(t.Home.Line)); err == nil {
		t.State.Load(latest.Row.Identity(), latest.Snapshot, t.Now())
		t.Adopt(t.State, latest.Snapshot)
	}
}

// heldBySnapshots returns how far the logs had been replayed when this line was last
// saved here. Another machine's orders are not found in these logs.
func (t *Tx) heldBySnapshots() map[session.Log]int64 {
	logOf, oldest := map[int64][]session.Log{}, int64(math.MaxInt64)
	for _, name := range t.Logs().Names() {
		for place := range t.Logs().Places(name) {
			logOf[place.Order], oldest = append(logOf[place.Order], name), min(oldest, place.Order)
		}
	}
	held := map[session.Log]int64{}
	if len(logOf) == 0 {
		return held
	}
	t.Folder().PeekRows(func(row format.Row) (more bool) { // a torn index has fewer
		if row.OfLine() == t.Home.Line && row.Trigger != format.OnLoad {
			for _, order := range cmp.Or(t.Folder().Recall(row.Hash), new(format.Snapshot)).Summary.Replayed {
				for _, name := range logOf[order] {
					held[name] = max(held[name], order)
				}
			}
		}
		return len(held) == 0 && row.Order >= oldest/1000
	})
	return held
}

// peekDamaged recovers a damaged state for a turn that was only going to read it.
func (t *Tx) peekDamaged(damage error) error {
	err := t.Update(func(mended *Tx) error {
		t.State = mended.State
		return nil
	})
	if !denied(err) {
		return err
	}
	if err := t.rescue(damage, "it cannot be set aside, as the folder is read-only"); err != nil {
		return err
	}
	t.Replay()
	return nil
}

// recoverState keeps a copy of the damaged file and starts again from the latest
// snapshot. The file is replaced only once the copy is durable.
func (t *Tx) recoverState(damage error) error {
	file := store.DamagedFile(t.Home.Dir(), t.Home.StatePath(), t.Options.Now())
	aside, err := file.Path, error(nil)
	if unfit, is := errors.AsType[*disk.Unfit](damage); is {
		aside, err = t.Disk().SetAside(unfit)
	} else {
		err = file.Write(t.Home.masked(t.stored))
	}
	if err != nil {
		return fmt.Errorf("set the damaged state aside: %w", err)
	}
	if err := t.rescue(damage, "it is kept as "+aside); err != nil {
		return err
	}
	return t.Commit()
}

// rescue takes the state of the line's latest readable snapshot, with a warning.
func (t *Tx) rescue(damage error, kept string) error {
	st, err := t.Store()
	if err != nil {
		return err
	}
	t.State = session.New(t.Home.Line)
	t.count()
	next := t.State.Clone()
	latest, err := st.Latest(index.InLine(t.Home.Line))
	outcome := fmt.Sprintf("starting empty, as %v", err)
	if err == nil {
		outcome = fmt.Sprintf("the state is back at snapshot %d", latest.Row.ID)
		next.Load(latest.Row.Identity(), latest.Snapshot, t.Now())
		next.ResetReplayed(t.heldBySnapshots())
	}
	t.Share(next, true)
	if err := t.Adopt(next, cmp.Or(latest.Snapshot, new(format.Snapshot))); err != nil {
		return err
	}
	t.State.NoteSetAside(fmt.Sprintf("%s is %v; %s; %s", filepath.Base(t.Home.StatePath()), damage, kept, outcome))
	t.Options.Warnf("%s", t.State.SetAside)
	return nil
}
