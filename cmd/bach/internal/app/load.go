package app

import (
	"fmt"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A LoadRequest says what to load and how.
type LoadRequest struct {
	Ref           string
	Merge, DryRun bool
}

// Loaded is the outcome of a load.
type Loaded struct {
	Snapshot format.Row     `json:"snapshot"`
	Undo     *format.Row    `json:"undo"` // brings the previous state back
	Drift    worktree.Drift `json:"drift"`
	Changes  session.Diff   `json:"changes"`

	Safety bool        `json:"-"` // the previous state had to be saved first
	Newer  *format.Row `json:"-"` // the latest snapshot, if that is another
}

// Load restores a snapshot into the live state. It never touches project files.
func (p *Project) Load(req LoadRequest) (l Loaded, err error) {
	if !p.Home.Exists {
		return l, store.ErrEmpty
	}
	var entry store.Entry
	err = p.attempt(req.DryRun, func(t *tx) error {
		st, err := t.store()
		if err != nil {
			return err
		}
		if entry, err = st.Get(req.Ref); err != nil {
			return err
		}
		latest := &entry.Row
		if req.Ref != "" {
			if latest, err = st.LatestRow(); err != nil {
				return err
			}
		}
		if l, err = t.load(entry, req); err != nil || latest == nil {
			return err
		}
		if t.state.Chosen = latest.Hash != entry.Row.Hash; format.CompareRows(*latest, entry.Row) > 0 {
			l.Newer = latest
		}
		return nil
	})
	if err == nil {
		l.Drift = p.Drift(entry.Snapshot.Files, entry.Snapshot.Summary.Git, p.opts.GitLimit)
	}
	return l, err
}

func (t *tx) load(entry store.Entry, req LoadRequest) (Loaded, error) {
	t.catchUp()
	st, next := t.opened, t.state.Clone()
	if req.Merge {
		lineage, err := st.Lineage()
		if err != nil {
			return Loaded{}, err
		}
		next.Merge(entry.Row.Hash, entry.Snapshot, lineage.Base(t.state.Parent, entry.Row.Hash), t.now())
	} else {
		next.Load(entry.Row.Hash, entry.Snapshot, t.now())
	}
	l := Loaded{Snapshot: entry.Row, Changes: session.Compare(t.state, next)}
	// A merge that changes nothing loses nothing, however much is unsaved.
	unsaved := t.Unsaved(t.state)
	l.Safety = l.Changes.Reopens() || unsaved && !(req.Merge && l.Changes.Empty())
	var err error
	switch {
	case l.Safety && req.DryRun:
	case l.Safety:
		l.Undo, err = t.autoSave(format.OnLoad, t.act(), fmt.Sprintf("The state before loading snapshot %s.", entry.Row.Hash.Short()))
	case !unsaved && t.state.Parent != entry.Row.Hash:
		l.Undo, err = t.parentRow()
	}
	if err != nil {
		return Loaded{}, fmt.Errorf("nothing was loaded, as the present state could not be kept: %w", err)
	}
	if t.adopt(next); req.DryRun {
		return l, nil
	}
	// Arrivals are forgotten first: after a crash in between, one goes
	// unmentioned, whereas the other order could override this load.
	return l, st.ForgetArrivals()
}
