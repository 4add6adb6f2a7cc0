package travel

import (
	"cmp"
	"errors"
	"slices"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/index"
)

// Arrivals say what has come from elsewhere, and what a session's start has done with it.
type Arrivals struct {
	Loaded    *format.Row  // by this start
	Recovered *format.Row  // saved by this start
	Parent    *format.Row  // that the state now comes from
	Forks     []format.Row // need a merge
	Elsewhere []format.Row // are for no work tree here
	Notices   []string
	// Found is the work tree as it was before the recovery save updated the state's record of it. It is nil
	// if there was no pick-up.
	Found *Found
}

// Found is how the work tree differed from the state's record of it.
type Found struct {
	Files    []format.File
	Restored bool
	Drift    repo.Drift
}

// FoundNow compares the work tree with the state's record of it.
func FoundNow(t *txn.Tx) *Found {
	return &Found{slices.Clone(t.State.Files), t.State.Restored, drift(t)}
}

// PickUp does what is due before a session starts: it loads what can be loaded
// without loss, and only then saves what an earlier session left unsaved.
func (a *Arrivals) PickUp(t *txn.Tx) error {
	prefetchGit(t)
	st, err := t.Store()
	if err != nil {
		if errors.Is(err, format.ErrNewer) {
			a.Notices = append(a.Notices, "This briefing may be out of date: "+err.Error())
		}
		a.PickUpUnlocked(t)
		return err
	}
	news := ClassifyArrivals(t, st)
	for ; news.Ahead != nil; news = ClassifyArrivals(t, st) {
		if _, err := snapshot.LoadInto(t, *news.Ahead, snapshot.Advance); err != nil {
			return err
		}
		a.Loaded = &news.Ahead.Row
	}
	a.Forks, a.Elsewhere, a.Notices = news.Forks, news.Elsewhere, news.Notices
	applyTombstones(t, news.Elsewhere)
	t.State.NoteDiverged(nil)
	if len(news.Forks) > 0 && !awaitsParents(st.Arrivals(), t.Project.Folder()) {
		t.State.NoteDiverged(news.Forks)
	}
	if err := snapshot.ForgetArrivals(st, news.Ancestors...); err != nil {
		return err
	}
	inheritPieces(t)
	inheritNotes(t)
	a.Found = FoundNow(t)
	if a.Recovered, err = snapshot.Recover(t, latestSession(t)); err != nil {
		return err
	}
	a.Parent, err = t.ParentRow()
	return err
}

// Look notes the arrivals without loading any. It does nothing if the index cannot be opened.
func (a *Arrivals) Look(t *txn.Tx) {
	if st, err := t.Store(); err == nil {
		news := ClassifyArrivals(t, st)
		a.Forks, a.Elsewhere, a.Notices = news.Forks, news.Elsewhere, news.Notices
		a.Parent, _ = t.ParentRow() // a briefing does without it
	}
}

// prefetchGit starts the git commands that a session's start needs, so that they run in parallel.
func prefetchGit(t *txn.Tx) {
	t.Git.Start()
	t.Await(parallel.Go(func() error {
		if err := t.Project.HidePulledFiles(); err != nil {
			t.Project.Options.Warnf("%v", err)
		}
		return nil
	}))
	var branches []string
	for _, p := range t.State.Work {
		if !p.Done() && p.Branch != "" {
			branches = append(branches, p.Branch)
		}
	}
	if len(branches) < 2 {
		return
	}
	fateOf := t.Board().FateOf
	parallel.Go(func() error {
		for _, branch := range branches {
			fateOf(branch)
		}
		return nil
	})
}

// inheritPieces moves here the open pieces of this branch whose work trees have been removed.
func inheritPieces(t *txn.Tx) {
	for _, other := range t.OtherLines() {
		for _, p := range slices.Clone(other.State.Work) {
			if other.Project.Root == "" && !p.Done() && p.Branch == t.Project.Branch() &&
				p.Branch != t.Project.DefaultBranch() {
				t.State.InheritPiece(other.State, p.ID, other.Board().OpenTasksOf(p.ID))
				other.Changed = true
			}
		}
	}
}

// inheritNotes moves to the main line the notes of each work tree whose branch has been merged.
func inheritNotes(t *txn.Tx) {
	if t.Project.Home.Line != format.MainLine {
		return
	}
	for _, other := range t.OtherLines() {
		if len(other.State.Memory) == 0 || len(other.State.Sessions) == 0 {
			continue
		}
		branch := cmp.Or(other.Project.Branch(), other.State.Sessions[0].Branch)
		fate := t.Board().FateOf(branch)
		if branch == "" || branch == t.Project.DefaultBranch() || fate.Exists && fate.CommittedAt == 0 {
			continue
		}
		if merged, _ := t.Board().Merged(branch); merged != nil || !fate.Exists {
			t.State.InheritNotes(other.State)
			other.Changed = true
		}
	}
}

// Preview loads into a read-only transaction what the next session's start would pick up.
func Preview(t *txn.Tx) {
	if !t.Project.Home.Exists || !t.State.Blank() && !t.Project.Folder().HasArrivals() {
		return
	}
	st, err := t.Store()
	if err != nil { // the next start says why
		return
	}
	if ahead := ClassifyArrivals(t, st).Ahead; ahead != nil {
		snapshot.Preview(t, st, *ahead)
	}
}

// awaitsParents reports whether one of the latest arrivals has come before its parent, so that it may only
// seem to be a fork.
func awaitsParents(arrivals []store.Arrival, f store.Folder) bool {
	const few = 64
	return slices.ContainsFunc(arrivals[:min(len(arrivals), few)], func(a store.Arrival) bool {
		return slices.ContainsFunc(a.Parents(), func(h format.Hash) bool {
			return !h.IsZero() && !f.Has(f.CurrentHash(h)) && !f.Deleted(h)
		})
	})
}

// applyTombstones applies only the tombstones of the arrivals that are for no work tree here: this line may
// have picked up their tasks and notes while on another branch.
func applyTombstones(t *txn.Tx, elsewhere []format.Row) {
	const few = 8
	for _, row := range elsewhere[:min(len(elsewhere), few)] {
		if len(t.State.Tasks)+len(t.State.Memory) == 0 {
			return
		}
		if snap := t.Project.Folder().Lookup(row.Hash); snap != nil {
			t.State.ApplyTombstones(snap.Summary.Settled, snap.CreatedAt)
		}
	}
}

// PickUpUnlocked gives a line without a state its latest snapshot, if the index that
// came with the folder names one.
func (a *Arrivals) PickUpUnlocked(t *txn.Tx) {
	if !t.State.Blank() {
		return
	}
	route := t.Project.Routes()
	isHere := func(row format.Row) bool { return route(row) == t.Project.Home.Line }
	latest, err := t.Project.Folder().PeekLatest(index.Query{Match: isHere})
	if err != nil {
		if t.Project.Folder().IsUsed() {
			a.Notices = append(a.Notices,
				"Snapshots from elsewhere are still being indexed; `bach startup` tells of them")
		}
		return
	}
	next := t.State.Clone()
	next.Load(latest.Row.Identity(), latest.Snapshot, t.Project.Now())
	t.Share(next, false)
	if err := t.Adopt(next, latest.Snapshot); err != nil {
		t.Project.Options.Warnf("%v", err)
	}
	a.Loaded = &latest.Row
}

// latestSession returns the session whose work a recovery saves, or nil.
func latestSession(t *txn.Tx) *session.Session {
	if len(t.State.Sessions) == 0 {
		return nil
	}
	return &t.State.Sessions[0]
}
