package app

import (
	"fmt"
	"slices"

	"bach/cmd/bach/internal/brief"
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

	Edits *brief.Edits `json:"edits,omitzero"` // carried, and still to be applied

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
		if entry, err = st.Get(req.Ref, p.Home.Line); err != nil {
			return err
		}
		latest, how := &entry.Row, replace
		if req.Ref != "" {
			latest = st.LatestRow(p.Home.Line)
		}
		if req.Merge {
			how = merge
		}
		if l, err = t.load(entry, how, req.DryRun); err != nil {
			return err
		}
		if l.Edits = t.waiting(); latest == nil {
			return nil
		}
		if t.state.Chosen = latest.Hash != entry.Row.Hash && !req.Merge; format.CompareRows(*latest, entry.Row) > 0 {
			l.Newer = latest
		}
		return nil
	})
	if err == nil {
		l.Drift = p.Drift(entry.Snapshot.Files, entry.Snapshot.Summary.Git, p.opts.GitLimit)
	}
	return l, err
}

// A way is how a snapshot is taken into the state.
type way int

const (
	replace way = iota
	merge
	advance // unasked, as nothing would be lost
)

// joined returns the state with the snapshot taken in.
func (t *tx) joined(entry store.Entry, how way) *session.State {
	s, row, lineage := t.state.Clone(), entry.Row, t.opened.Lineage()
	sameLine := row.OfLine() == s.Line
	switch {
	case how == replace, how == advance && s.Blank():
		s.Load(row.Identity(), entry.Snapshot, t.now())
	case how == advance && sameLine:
		s.Advance(row, entry.Snapshot, t.now())
	default:
		s.Merge(row, entry.Snapshot, lineage.Base(append(slices.Clip(s.Merged), s.Parent), row.Identity()), t.now())
	}
	s.Merged = slices.DeleteFunc(s.Merged, func(h format.Hash) bool { return lineage.Reaches([]format.Hash{row.Identity()}, h) })
	s.Chosen = false
	t.noteEdits(s, row, how)
	t.share(s, how == replace && !sameLine)
	return s
}

func (t *tx) load(entry store.Entry, how way, dryRun bool) (Loaded, error) {
	t.catchUp()
	st, next := t.opened, t.joined(entry, how)
	l := Loaded{Snapshot: entry.Row, Changes: session.Compare(t.state, next)}
	// A merge that changes nothing loses nothing, however much is unsaved.
	unsaved := t.Unsaved(t.state)
	l.Safety = l.Changes.Reopens() || unsaved && !(how == merge && l.Changes.Empty())
	var err error
	switch {
	case l.Safety && dryRun:
	case l.Safety:
		l.Undo, err = t.autoSave(format.OnLoad, t.act(), fmt.Sprintf("The state before loading snapshot %s.", entry.Row.Hash.Short()))
	case !unsaved && t.state.Parent != entry.Row.Identity():
		l.Undo, err = t.parentRow()
	}
	if err != nil {
		return Loaded{}, fmt.Errorf("nothing was loaded, as the present state could not be kept: %w", err)
	}
	if t.adopt(next); dryRun {
		return l, nil
	}
	arrived := slices.ContainsFunc(st.Arrivals(), func(a store.Arrival) bool { return a.Hash == entry.Row.Hash && !a.Followed })
	if how == replace && !arrived {
		// The user has turned the offers down. They go first: after a crash in between
		// they are only unmentioned, whereas the other order could override this load.
		route := t.routes()
		return l, st.ForgetArrivals(func(a store.Arrival) bool { return route(a.Row) == t.Home.Line })
	}
	if !arrived {
		return l, nil
	}
	for _, other := range t.otherLines() {
		other.state.Learn(entry.Snapshot.Summary.Settled, entry.Snapshot.CreatedAt)
		other.altered = true
	}
	if err := t.commit(); err != nil {
		return l, err
	}
	return l, t.forget(st, entry.Row)
}
