package app

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/index"
)

// pickUp does what is due before a session starts: it loads what can be loaded
// without loss, and only then saves what an earlier session left unsaved.
func (t *tx) pickUp(b *brief.Facts) error {
	t.askGit()
	t.catchUp()
	st, err := t.store()
	if err != nil {
		if errors.Is(err, format.ErrNewer) {
			b.Notices = append(b.Notices, "This briefing may be out of date: "+err.Error())
		}
		t.pickUpUnlocked(b)
		return err
	}
	news := t.sortArrivals(st)
	for ; news.ahead != nil; news = t.sortArrivals(st) {
		if _, err := t.load(*news.ahead, advance, false); err != nil {
			return err
		}
		b.Loaded = &news.ahead.Row
	}
	b.Forks, b.Elsewhere, b.Notices = news.forks, news.elsewhere, news.notices
	t.learnFrom(news.elsewhere)
	t.state.Apart = nil
	for _, row := range news.forks {
		t.state.Apart = append(t.state.Apart, row.Identity())
	}
	if err := t.forget(st, news.had...); err != nil {
		return err
	}
	b.Drift = t.drift()
	b.Restored, b.Files = t.state.Restored, append([]format.File{}, t.state.Files...)
	if t.Unsaved(t.state) {
		if b.Recovered, err = t.autoSave(format.OnRecovery, t.lastAtWork(), ""); err != nil {
			return err
		}
	}
	b.Parent, err = t.parentRow()
	return err
}

// learnFrom takes from work that no tree here takes up only what it has finished or
// deleted: this line may have picked those items up on another branch.
func (t *tx) learnFrom(elsewhere []format.Row) {
	const few = 8
	for _, row := range elsewhere[:min(len(elsewhere), few)] {
		if len(t.state.Tasks)+len(t.state.Memory) == 0 {
			return
		}
		if snap := t.Folder().Recall(row.Hash); snap != nil {
			t.state.Learn(snap.Summary.Settled, snap.CreatedAt)
		}
	}
}

// pickUpUnlocked gives a line without a state its latest snapshot, if the index that
// came with the folder names one.
func (t *tx) pickUpUnlocked(b *brief.Facts) {
	if !t.state.Blank() {
		return
	}
	route := t.routes()
	latest, err := t.Folder().PeekLatest(index.Query{Match: func(row format.Row) bool { return route(row) == t.Home.Line }})
	if err != nil {
		if t.Folder().Used() {
			b.Notices = append(b.Notices, "Snapshots from elsewhere are still being indexed; `bach startup` tells of them")
		}
		return
	}
	next := t.state.Clone()
	next.Load(latest.Row.Identity(), latest.Snapshot, t.now())
	if latest.Row.EditsID != "" {
		next.EditsWaiting = latest.Row.Identity()
	}
	t.share(next, false)
	t.adopt(next)
	b.Loaded = &latest.Row
}

// lastAtWork returns the session whose work a recovery saves.
func (t *tx) lastAtWork() *session.Session {
	if len(t.state.Sessions) == 0 {
		return t.act()
	}
	return &t.state.Sessions[0]
}

// news is what the arrivals mean for a line. Each list is newest first.
type news struct {
	ahead     *store.Entry // can be taken up without loss
	forks     []format.Row // are to be merged
	had       []format.Row // the state has gone on from them
	elsewhere []format.Row // no work tree here takes them up
	notices   []string
}

func (t *tx) sortArrivals(st *store.Store) (n news) {
	s, arrivals, route := t.state, st.Arrivals(), t.routes()
	if s.Blank() {
		n.ahead = t.firstSnapshot(st, arrivals, route)
	}
	lineage, ours := st.Lineage(), append(slices.Clip(s.Merged), s.Parent)
	saved := sync.OnceValue(func() bool { return !t.Unsaved(s) })
	// Work that went on from what a load chose to leave must not undo that choice.
	chosen := s.Chosen && !slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return slices.Contains(a.Parents(), s.Parent) })
	for i, a := range arrivals {
		if a.Followed {
			continue
		}
		line := route(a.Row)
		if line == "" {
			n.elsewhere = append(n.elsewhere, a.Row)
		}
		if line != t.Home.Line || n.ahead != nil && n.ahead.Row.Identity() == a.Identity() {
			continue
		}
		if slices.Contains(s.Apart, a.Identity()) {
			n.forks = append(n.forks, a.Row)
			continue
		}
		entry, err := readHead(st, arrivals[i:])
		if err != nil {
			t.opts.Warnf("passing over an arrival: %v", err)
		}
		switch row := entry.Row; {
		case entry.Snapshot == nil:
		case lineage.Reaches(ours, row.Identity()):
			n.had = append(n.had, row)
		case n.ahead == nil && !chosen && (row.OfLine() != s.Line && saved() || !s.Changed() && lineage.Reaches([]format.Hash{row.Identity()}, s.Parent)):
			n.ahead = &entry
		default:
			n.forks = append(n.forks, row)
		}
	}
	if err := st.Outdated(s.Parent); err != nil {
		n.notices = append(n.notices, "This briefing may be out of date: "+err.Error())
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
func (t *tx) firstSnapshot(st *store.Store, arrivals []store.Arrival, route func(format.Row) format.Line) *store.Entry {
	q := index.InLine(t.Home.Line)
	q.Match = func(row format.Row) bool {
		arrived := slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return a.Identity() == row.Identity() })
		if t.Home.Line != format.MainLine && (t.usurped || row.Branch != t.Branch()) { // a name may have been another work tree's
			return false
		}
		return row.OfLine() == t.Home.Line && (route(row) == t.Home.Line || !arrived && route(row) == "")
	}
	latest, err := st.Latest(q)
	if latest.Skipped != nil {
		t.opts.Warnf("%v", latest.Skipped)
	}
	if err == nil {
		return &latest.Entry
	}
	if !errors.Is(err, store.ErrEmpty) { // which must not stop a session
		t.opts.Warnf("starting empty: %v", err)
	}
	return nil
}

// forget marks arrivals as dealt with, and those that they followed.
func (t *tx) forget(st *store.Store, rows ...format.Row) error {
	return st.ForgetArrivals(func(a store.Arrival) bool {
		return slices.ContainsFunc(rows, func(row format.Row) bool {
			return a.Identity() == row.Identity() || a.Followed && a.OfLine() == row.OfLine() && a.Order <= row.Order
		})
	})
}

// addNews tells a briefing of the arrivals, if the index can be had.
func (t *tx) addNews(b *brief.Facts) {
	if st, err := t.store(); err == nil {
		news := t.sortArrivals(st)
		b.Forks, b.Elsewhere, b.Notices = news.forks, news.elsewhere, news.notices
		b.Parent, _ = t.parentRow()
	}
}
