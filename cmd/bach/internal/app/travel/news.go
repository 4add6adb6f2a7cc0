package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/index"
)

// News is what the arrivals mean for a line. Each list is newest first.
type News struct {
	Ahead     *store.Fetched // can be loaded without loss
	Forks     []format.Row   // need a merge
	Ancestors []format.Row   // are ancestors of the state already
	Elsewhere []format.Row   // are for no work tree here
	Notices   []string
}

// ClassifyArrivals says what the arrivals mean for this line.
func ClassifyArrivals(t *txn.Tx, st *store.Store) (n News) {
	s, arrivals, route := t.State, st.Arrivals(), t.Project.Routes()
	if s.Blank() {
		n.Ahead = firstSnapshot(t, st, arrivals, route)
	}
	lineage, ours := st.Lineage(), append(slices.Clip(s.Merged), s.Parent)
	saved := sync.OnceValue(func() bool { return !t.Unsaved() })
	// If the user chose to load an older snapshot, work that descends from the one they left must not undo
	// that choice.
	chosen := s.Chosen && !slices.ContainsFunc(arrivals, func(a store.Arrival) bool {
		return slices.Contains(a.Parents(), s.Parent)
	})
	for i, a := range arrivals {
		if a.Followed {
			continue
		}
		line := route(a.Row)
		if line == "" {
			n.Elsewhere = append(n.Elsewhere, a.Row)
		}
		if line != t.Project.Home.Line || n.Ahead != nil && n.Ahead.Row.Identity() == a.Identity() {
			continue
		}
		if slices.Contains(s.Diverged, a.Identity()) {
			n.Forks = append(n.Forks, a.Row)
			continue
		}
		entry, err := readHead(st, arrivals[i:])
		if err != nil {
			t.Project.Options.Warnf("passing over an arrival: %v", err)
		}
		switch row := entry.Row; {
		case entry.Snapshot == nil:
		case lineage.Reaches(ours, row.Identity()):
			n.Ancestors = append(n.Ancestors, row)
		case n.Ahead == nil && !chosen &&
			(row.OfLine() != s.Line && saved() ||
				!s.Changed() && lineage.Reaches([]format.Hash{row.Identity()}, s.Parent)):
			n.Ahead = &entry
		default:
			n.Forks = append(n.Forks, row)
		}
	}
	if n.Ahead != nil && !n.Ahead.Snapshot.LeavesRoom(len(n.Ahead.Data)) {
		const tooBig = "Snapshot %d is not loaded, as it would leave no room to save; " +
			"`bach snapshot load %[1]d` loads it"
		n.Notices = append(n.Notices, fmt.Sprintf(tooBig, n.Ahead.Row.ID))
		n.Ahead = nil
	}
	if err := st.Outdated(s.Parent); err != nil {
		n.Notices = append(n.Notices, "This briefing may be out of date: "+err.Error())
	}
	return n
}

// readHead reads the first of arrivals or, with an error, its nearest readable ancestor among them.
func readHead(st *store.Store, arrivals []store.Arrival) (_ store.Fetched, first error) {
	wanted := arrivals[0].Identity()
	for _, a := range arrivals {
		if a.Identity() == wanted {
			entry, err := st.Read(a.Row)
			if err == nil {
				return entry, first
			}
			first, wanted = cmp.Or(first, err), a.Parent
		}
	}
	return store.Fetched{}, first
}

// firstSnapshot returns what a line without a state starts from, or nil: its latest
// that is not for another work tree.
func firstSnapshot(
	t *txn.Tx, st *store.Store, arrivals []store.Arrival, route func(format.Row) format.Line,
) *store.Fetched {
	q := index.InLine(t.Project.Home.Line)
	q.Match = func(row format.Row) bool {
		arrived := slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return a.Identity() == row.Identity() })
		// The line's name may have belonged to another work tree before.
		if t.Project.Home.Line != format.MainLine && (t.Reborn() || row.Branch != t.Project.Branch()) {
			return false
		}
		return row.OfLine() == t.Project.Home.Line &&
			(route(row) == t.Project.Home.Line || !arrived && route(row) == "")
	}
	latest, err := st.Latest(q)
	if latest.Skipped != nil {
		t.Project.Options.Warnf("%v", latest.Skipped)
	}
	if err == nil {
		return &latest.Fetched
	}
	if !errors.Is(err, store.ErrEmpty) { // which must not stop a session
		t.Project.Options.Warnf("starting empty: %v", err)
	}
	return nil
}

// drift returns how the work tree differs from what the state has recorded of it.
func drift(t *txn.Tx) repo.Drift {
	d := t.Project.Drift(t.State.Files, t.State.Git, t.Project.Options.GitLimit)
	if move := d.Branch; move != nil &&
		move.From == (format.Git{Branch: t.Project.Home.Rules.Text(move.To.Branch), Head: move.To.Head}) {
		d.Branch = nil // its name was only redacted
	}
	return d
}
