package txn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
	"bach/objects"
)

// readOrRecover reads the state under the lock.
func (t *Tx) readOrRecover() error {
	home := t.Project.Home
	err := t.line.read()
	if errors.Is(err, objects.ErrDamaged) {
		err = t.recoverState(err)
	}
	if err == nil && t.line.stored == nil {
		err = home.Complete() // a folder that was copied in has no .gitignore yet
	}
	if err == nil && home.Dir().File(disk.GitAttributes).Exists() { // git may have brought the state itself
		t.State.NoteForeign(t.MayBeOthers())
	}
	return err
}

// restoreRemoved starts a line whose state was removed from the snapshot that holds its logs.
func (l *Line) restoreRemoved() {
	l.State.ResetReplayed(l.heldBySnapshots())
	if len(l.State.Replayed) == 0 {
		return
	}
	if latest, err := l.Project.Folder().PeekLatest(index.InLine(l.State.Line)); err == nil {
		l.State.Load(latest.Row.Identity(), latest.Snapshot, l.Project.Now())
		l.adopt(l.State, latest.Snapshot) // a trail that cannot be logged stays in the snapshot
	}
}

// heldBySnapshots returns how far the logs had been replayed when this line was last
// saved here. Another machine's orders are not found in these logs.
func (l *Line) heldBySnapshots() map[session.Log]int64 {
	logOf, oldest := map[int64][]session.Log{}, int64(math.MaxInt64)
	for _, name := range l.Project.Logs().Names() {
		for place := range l.Project.Logs().Positions(name) {
			logOf[place.Order], oldest = append(logOf[place.Order], name), min(oldest, place.Order)
		}
	}
	held := map[session.Log]int64{}
	if len(logOf) == 0 {
		return held
	}
	l.Project.Folder().PeekRows(func(row format.Row) (more bool) { // a torn index has fewer
		if row.OfLine() == l.Project.Home.Line && row.Trigger != format.OnLoad {
			for _, order := range cmp.Or(l.Project.Folder().Lookup(row.Hash), new(format.Snapshot)).Summary.Replayed {
				for _, name := range logOf[order] {
					held[name] = max(held[name], order)
				}
			}
		}
		return len(held) == 0 && row.Order >= oldest/1000 // a row's order counts ms, and an event's µs
	})
	return held
}

// recoverForView recovers a damaged state for a transaction that was only going to read it.
func (t *Tx) recoverForView(damage error) error {
	if t.Project.DryRun() {
		return t.rescue(damage, "a dry run does not set it aside")
	}
	err := Refresh(t.Project)
	if project.IsDenied(err) {
		return t.rescue(damage, "it cannot be set aside, as the folder is read-only")
	} else if err != nil {
		return err
	}
	return t.line.read()
}

// recoverState keeps a copy of the damaged file and starts again from the latest
// snapshot. The file is replaced only once the copy is durable.
func (t *Tx) recoverState(damage error) error {
	file := store.DamagedFile(t.Project.Home.Dir(), t.Project.Home.StatePath(), t.Project.Options.Now())
	aside, err := file.Path, error(nil)
	if unfit, is := errors.AsType[*disk.Unfit](damage); is {
		aside, err = t.Project.Disk().SetAside(unfit)
	} else {
		err = file.Write(t.Project.Home.Masked(t.line.stored))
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
	t.State.Overwrite(session.New(t.Project.Home.Line))
	t.line.count()
	next := t.State.Clone()
	latest, err := st.Latest(index.InLine(t.Project.Home.Line))
	outcome := fmt.Sprintf("starting empty, as %v", err)
	if err == nil {
		outcome = fmt.Sprintf("the state is back at snapshot %d", latest.Row.ID)
		next.Load(latest.Row.Identity(), latest.Snapshot, t.Project.Now())
		next.ResetReplayed(t.line.heldBySnapshots())
	}
	t.Share(next, true)
	if err := t.Adopt(next, cmp.Or(latest.Snapshot, new(format.Snapshot))); err != nil {
		return err
	}
	file := filepath.Base(t.Project.Home.StatePath())
	t.State.NoteSetAside(fmt.Sprintf("%s is %v; %s; %s", file, damage, kept, outcome))
	t.Project.Options.Warnf("%s", t.State.SetAside)
	return nil
}
