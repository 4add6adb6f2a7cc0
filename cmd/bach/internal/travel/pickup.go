package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/index"
)

// PickUp does what is due before a session starts: it loads what can be loaded
// without loss, and only then saves what an earlier session left unsaved.
func PickUp(t *project.Tx, b *brief.Facts) error {
	t.AskGit()
	t.AskBranches()
	t.Await(parallel.Go(func() error { // while git is at work
		if err := t.HidePulledFiles(); err != nil {
			t.Options.Warnf("%v", err)
		}
		return nil
	}))
	capture.CatchUp(t)
	st, err := t.Store()
	if err != nil {
		if errors.Is(err, format.ErrNewer) {
			b.Notices = append(b.Notices, "This briefing may be out of date: "+err.Error())
		}
		PickUpUnlocked(t, b)
		return err
	}
	news := SortArrivals(t, st)
	for ; news.Ahead != nil; news = SortArrivals(t, st) {
		if _, err := history.TakeIn(t, *news.Ahead, history.Advance, false); err != nil {
			return err
		}
		b.Loaded = &news.Ahead.Row
	}
	b.Forks, b.Elsewhere, b.Notices = news.Forks, news.Elsewhere, news.Notices
	learnFrom(t, news.Elsewhere)
	t.State.NoteDiverged(nil)
	if len(news.Forks) > 0 && !awaitsParents(st.Arrivals(), t.Folder()) {
		t.State.NoteDiverged(news.Forks)
	}
	if err := history.ForgetArrivals(t, st, news.Had...); err != nil {
		return err
	}
	t.InheritNotes()
	b.Drift = Drift(t)
	b.Restored, b.Files = t.State.Restored, append([]format.File{}, t.State.Files...)
	if t.Unsaved() {
		if b.Recovered, err = history.AutoSave(t, format.OnRecovery, lastAtWork(t), ""); err != nil {
			return err
		}
	}
	b.Parent, err = t.ParentRow()
	return err
}

// Preview loads into a turn that writes nothing what the next session's start would pick up.
func Preview(t *project.Tx) {
	if !t.Home.Exists || !t.State.Blank() && !t.Folder().HasArrivals() {
		return
	}
	st, err := t.Store()
	if err != nil { // the next start says why
		return
	}
	if ahead := SortArrivals(t, st).Ahead; ahead != nil {
		history.TakeIn(t, *ahead, history.Advance, true) // in memory, which cannot fail
	}
}

// awaitsParents reports whether one of the latest arrivals has come before its parent, so that it may only seem to be a fork.
func awaitsParents(arrivals []store.Arrival, f store.Folder) bool {
	const few = 64
	return slices.ContainsFunc(arrivals[:min(len(arrivals), few)], func(a store.Arrival) bool {
		return slices.ContainsFunc(a.Parents(), func(h format.Hash) bool { return !h.IsZero() && !f.Has(f.Current(h)) && !f.Deleted(h) })
	})
}

// learnFrom takes from work that no tree here takes up only what it has finished or
// deleted: this line may have picked those items up on another branch.
func learnFrom(t *project.Tx, elsewhere []format.Row) {
	const few = 8
	for _, row := range elsewhere[:min(len(elsewhere), few)] {
		if len(t.State.Tasks)+len(t.State.Memory) == 0 {
			return
		}
		if snap := t.Folder().Recall(row.Hash); snap != nil {
			t.State.Learn(snap.Summary.Settled, snap.CreatedAt)
		}
	}
}

// PickUpUnlocked gives a line without a state its latest snapshot, if the index that
// came with the folder names one.
func PickUpUnlocked(t *project.Tx, b *brief.Facts) {
	if !t.State.Blank() {
		return
	}
	route := t.Routes()
	latest, err := t.Folder().PeekLatest(index.Query{Match: func(row format.Row) bool { return route(row) == t.Home.Line }})
	if err != nil {
		if t.Folder().Used() {
			b.Notices = append(b.Notices, "Snapshots from elsewhere are still being indexed; `bach startup` tells of them")
		}
		return
	}
	next := t.State.Clone()
	next.Load(latest.Row.Identity(), latest.Snapshot, t.Now())
	t.Share(next, false)
	if err := t.Adopt(next, latest.Snapshot); err != nil {
		t.Options.Warnf("%v", err)
	}
	b.Loaded = &latest.Row
}

// lastAtWork returns the session whose work a recovery saves.
func lastAtWork(t *project.Tx) *session.Session {
	if len(t.State.Sessions) == 0 {
		return t.Act()
	}
	return &t.State.Sessions[0]
}

// News is what the arrivals mean for a line. Each list is newest first.
type News struct {
	Ahead     *store.Entry // can be taken up without loss
	Forks     []format.Row // are to be merged
	Had       []format.Row // the state has gone on from them
	Elsewhere []format.Row // no work tree here takes them up
	Notices   []string
}

// SortArrivals says what the arrivals mean for this line.
func SortArrivals(t *project.Tx, st *store.Store) (n News) {
	s, arrivals, route := t.State, st.Arrivals(), t.Routes()
	if s.Blank() {
		n.Ahead = firstSnapshot(t, st, arrivals, route)
	}
	lineage, ours := st.Lineage(), append(slices.Clip(s.Merged), s.Parent)
	saved := sync.OnceValue(func() bool { return !t.Unsaved() })
	// Work that went on from what a load chose to leave must not undo that choice.
	chosen := s.Chosen && !slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return slices.Contains(a.Parents(), s.Parent) })
	for i, a := range arrivals {
		if a.Followed {
			continue
		}
		line := route(a.Row)
		if line == "" {
			n.Elsewhere = append(n.Elsewhere, a.Row)
		}
		if line != t.Home.Line || n.Ahead != nil && n.Ahead.Row.Identity() == a.Identity() {
			continue
		}
		if slices.Contains(s.Diverged, a.Identity()) {
			n.Forks = append(n.Forks, a.Row)
			continue
		}
		entry, err := readHead(st, arrivals[i:])
		if err != nil {
			t.Options.Warnf("passing over an arrival: %v", err)
		}
		switch row := entry.Row; {
		case entry.Snapshot == nil:
		case lineage.Reaches(ours, row.Identity()):
			n.Had = append(n.Had, row)
		case n.Ahead == nil && !chosen && (row.OfLine() != s.Line && saved() || !s.Changed() && lineage.Reaches([]format.Hash{row.Identity()}, s.Parent)):
			n.Ahead = &entry
		default:
			n.Forks = append(n.Forks, row)
		}
	}
	if n.Ahead != nil && !n.Ahead.Snapshot.LeavesRoom(len(n.Ahead.Data)) {
		n.Notices = append(n.Notices, fmt.Sprintf("Snapshot %d is not loaded, as it would leave no room to save; `bach snapshot load %[1]d` loads it", n.Ahead.Row.ID))
		n.Ahead = nil
	}
	if err := st.Outdated(s.Parent); err != nil {
		n.Notices = append(n.Notices, "This briefing may be out of date: "+err.Error())
	}
	return n
}

// readHead reads the first of arrivals or, with an error, its nearest readable ancestor among them.
func readHead(st *store.Store, arrivals []store.Arrival) (_ store.Entry, first error) {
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
	return store.Entry{}, first
}

// firstSnapshot returns what a line without a state starts from, or nil: its latest
// that is not for another work tree.
func firstSnapshot(t *project.Tx, st *store.Store, arrivals []store.Arrival, route func(format.Row) format.Line) *store.Entry {
	q := index.InLine(t.Home.Line)
	q.Match = func(row format.Row) bool {
		arrived := slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return a.Identity() == row.Identity() })
		if t.Home.Line != format.MainLine && (t.Usurped || row.Branch != t.Branch()) { // a name may have been another work tree's
			return false
		}
		return row.OfLine() == t.Home.Line && (route(row) == t.Home.Line || !arrived && route(row) == "")
	}
	latest, err := st.Latest(q)
	if latest.Skipped != nil {
		t.Options.Warnf("%v", latest.Skipped)
	}
	if err == nil {
		return &latest.Entry
	}
	if !errors.Is(err, store.ErrEmpty) { // which must not stop a session
		t.Options.Warnf("starting empty: %v", err)
	}
	return nil
}

// AddNews tells a briefing of the arrivals, if the index can be had.
func AddNews(t *project.Tx, b *brief.Facts) {
	if st, err := t.Store(); err == nil {
		news := SortArrivals(t, st)
		b.Forks, b.Elsewhere, b.Notices = news.Forks, news.Elsewhere, news.Notices
		b.Parent, _ = t.ParentRow()
	}
}

// Drift returns how the work tree differs from what the state has recorded of it.
func Drift(t *project.Tx) worktree.Drift {
	d := t.Drift(t.State.Files, t.State.Git, t.Options.GitLimit)
	if move := d.Branch; move != nil && move.From == (format.Git{Branch: t.Home.Rules.Text(move.To.Branch), Head: move.To.Head}) {
		d.Branch = nil // its name was only redacted
	}
	return d
}
