package snapshot

import (
	"fmt"
	"slices"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A LoadRequest says what to load and how.
type LoadRequest struct {
	Ref   string
	Merge bool
}

// Loaded is the outcome of a load.
type Loaded struct {
	Snapshot format.Row   `json:"snapshot"`
	Undo     *format.Row  `json:"undo"` // brings the previous state back
	Drift    repo.Drift   `json:"drift"`
	Changes  session.Diff `json:"changes"`

	Edits *brief.Edits `json:"edits,omitzero"` // carried, and still to be applied

	Safety bool        `json:"-"` // the previous state had to be saved first
	Newer  *format.Row `json:"-"` // the latest snapshot, if that is another
}

// Load restores a snapshot into the live state. It never touches project files.
func Load(p *project.Project, req LoadRequest) (l Loaded, err error) {
	if !p.Home.Exists {
		return l, store.ErrEmpty
	}
	var entry store.Fetched
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		st, err := t.Store()
		if err != nil {
			return err
		}
		if entry, err = st.Get(req.Ref, p.Home.Line); err != nil {
			return err
		}
		latest, how := &entry.Row, Replace
		if req.Ref != "" {
			latest = st.LatestRow(p.Home.Line)
		}
		if req.Merge {
			how = Merge
		}
		if l, err = LoadInto(t, entry, how); err != nil {
			return err
		}
		l.Edits = files.Carried(t, entry)
		if latest == nil {
			return nil
		}
		t.State.NoteChosen(latest.Hash != entry.Row.Hash && !req.Merge)
		if format.CompareRows(*latest, entry.Row) > 0 {
			l.Newer = latest
		}
		return nil
	})
	if err == nil {
		l.Drift = p.Drift(entry.Snapshot.Files, entry.Snapshot.Summary.Git, p.Options.GitLimit)
	}
	return l, err
}

// A LoadMode is how a snapshot is taken into the state.
type LoadMode int

// The load modes.
const (
	Replace LoadMode = iota
	Merge
	Advance // a load that nobody asked for, as it loses nothing
)

// nextState returns a copy of the state with the snapshot loaded or merged into it.
func nextState(t *txn.Tx, st *store.Store, entry store.Fetched, how LoadMode) *session.State {
	s, row, lineage := t.State.Clone(), entry.Row, st.Lineage()
	sameLine := row.OfLine() == s.Line
	switch {
	case how == Replace, how == Advance && s.Blank():
		s.Load(row.Identity(), entry.Snapshot, t.Project.Now())
	case how == Advance && sameLine:
		s.Advance(row, entry.Snapshot, t.Project.Now())
	default:
		base := lineage.Base(append(slices.Clip(s.Merged), s.Parent), row.Identity())
		s.Merge(row, entry.Snapshot, base, t.Project.Now())
	}
	s.NoteLoaded(func(h format.Hash) bool { return lineage.Reaches([]format.Hash{row.Identity()}, h) })
	t.Share(s, how == Replace && !sameLine)
	return s
}

// Preview is LoadInto for a read-only transaction, which needs no safety snapshot.
func Preview(t *txn.Tx, st *store.Store, entry store.Fetched) {
	t.Adopt(nextState(t, st, entry, Advance), entry.Snapshot) // in memory, which cannot fail
}

// LoadInto loads a snapshot, first saving what that would lose.
func LoadInto(t *txn.Tx, entry store.Fetched, how LoadMode) (Loaded, error) {
	st, err := t.Store()
	if err != nil {
		return Loaded{}, err
	}
	next, dryRun := nextState(t, st, entry, how), t.Project.DryRun()
	l := Loaded{Snapshot: entry.Row, Changes: session.Compare(t.State, next)}
	l.Safety = SaveCause{Trigger: format.OnLoad, Load: l.Changes, Merges: how == Merge}.Due(t)
	switch {
	case l.Safety && dryRun:
	case l.Safety:
		notes := fmt.Sprintf("The state before loading snapshot %s.", entry.Row.Hash.Short())
		l.Undo, err = AutoSave(t, format.OnLoad, t.Act(), notes)
	case t.State.Parent != entry.Row.Identity() && !t.Unsaved():
		l.Undo, err = t.ParentRow()
	}
	if err != nil {
		return Loaded{}, fmt.Errorf("nothing was loaded, as the present state could not be kept: %w", err)
	}
	next.ResetReplayed(t.State.Replayed) // a safety snapshot may have logged more
	if err := t.Adopt(next, entry.Snapshot); err != nil || dryRun {
		return l, err
	}
	arrived := slices.ContainsFunc(st.Arrivals(), func(a store.Arrival) bool {
		return a.Hash == entry.Row.Hash && !a.Followed
	})
	if how == Replace && !arrived {
		// Loading another snapshot declines the arrivals. They are forgotten before the commit: a crash in
		// between only leaves them unmentioned, whereas in the other order they could override this load.
		route := t.Project.Routes()
		return l, st.ForgetArrivals(func(a store.Arrival) bool { return route(a.Row) == t.Project.Home.Line })
	}
	if !arrived {
		return l, nil
	}
	for _, other := range t.OtherLines() {
		other.State.ApplyTombstones(entry.Snapshot.Summary.Settled, entry.Snapshot.CreatedAt)
		other.Changed = true
	}
	if err := t.Commit(); err != nil {
		return l, err
	}
	return l, ForgetArrivals(st, entry.Row)
}

// ForgetArrivals marks arrivals as dealt with, along with the earlier ones of their lines that they
// supersede.
func ForgetArrivals(st *store.Store, rows ...format.Row) error {
	return st.ForgetArrivals(func(a store.Arrival) bool {
		return slices.ContainsFunc(rows, func(row format.Row) bool {
			return a.Identity() == row.Identity() || a.Followed && a.OfLine() == row.OfLine() && a.Order <= row.Order
		})
	})
}
