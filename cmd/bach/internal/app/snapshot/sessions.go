package snapshot

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/format"
	"bach/index"
)

// FindSession returns the session whose ID starts with prefix. If only snapshots have
// it, it comes with its trail from the newest of them.
func FindSession(t *txn.Tx, prefix string) (session.Session, error) {
	x, unknown := t.FindSession(prefix)
	if !errors.Is(unknown, session.ErrNoSession) || !t.Project.Home.Exists {
		return x, unknown
	}
	st, err := t.Store()
	if err != nil {
		return x, err
	}
	rows, err := st.Find(index.Query{})
	if err != nil {
		return x, err
	}
	old := new(session.State)
	for _, row := range rows {
		for _, record := range cmp.Or(st.Skim(row.Hash), new(format.Snapshot)).Summary.Sessions {
			if strings.HasPrefix(record.ID, prefix) && old.Session(record.ID) == nil {
				old.AddSession(session.Session{Session: record})
			}
		}
	}
	if len(old.Sessions) == 0 {
		return x, unknown
	}
	id, err := session.ExpandID(old.SessionIDs(), prefix)
	if err != nil {
		return x, err
	}
	return *old.Session(id), nil
}

// sessionSnapshots yields the snapshots that describe some work, newest first. It skips a per-turn snapshot
// if its session has saved a later one.
func sessionSnapshots(t *txn.Tx) (iter.Seq[*format.Snapshot], error) {
	st, err := t.Store()
	if errors.Is(err, store.ErrEmpty) {
		return func(func(*format.Snapshot) bool) {}, nil
	}
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	rows, err := st.Find(index.Query{Match: func(row format.Row) bool {
		last := !seen[row.SessionID] || !row.Turn
		seen[row.SessionID] = true
		return last && (row.About != "" || !row.Was.IsZero()) // a redaction may have emptied it
	}})
	return func(yield func(*format.Snapshot) bool) {
		for _, row := range rows {
			if snap := st.Lookup(row.Hash); snap != nil && !yield(snap) {
				return
			}
		}
	}, err
}

// OlderWork returns the pieces that snapshots have and listed lacks, and adds them to listed.
func OlderWork(t *txn.Tx, listed map[string]bool) (older []work.Summary, err error) {
	snapshots, err := sessionSnapshots(t)
	if err != nil {
		return nil, err
	}
	for snap := range snapshots {
		unlisted := func(p format.Piece) bool { return !listed[p.ID] }
		if snap.Format > 1 && !slices.ContainsFunc(snap.Summary.Work, unlisted) {
			continue
		}
		for _, s := range work.Offline(session.Of(format.Hash{}, snap), t.Project.StoredTrail).Summaries() {
			movedOn := func(id string) bool { x := t.State.Session(id); return x != nil && !x.WasIn(s.ID) }
			if !listed[s.ID] && (s.State == work.Done || len(s.Sessions) != 1 || !movedOn(s.Sessions[0])) {
				older, listed[s.ID] = append(older, s), true
			}
		}
	}
	return older, nil
}

// RestoreSession puts into the live state a session or a piece, with that piece's sessions and open tasks, each from
// the newest snapshot that has it.
func RestoreSession(t *txn.Tx, id string) error {
	snapshots, err := sessionSnapshots(t)
	if err != nil {
		return err
	}
	part, piece, found := new(format.Snapshot), id, false
	for snap := range snapshots {
		deadline := t.Project.Options.Deadline
		if p := t.State.Piece(piece); p != nil && snap.CreatedAt < p.StartedAt ||
			!deadline.IsZero() && time.Now().After(deadline) {
			break
		}
		old := work.Offline(session.Of(format.Hash{}, snap), t.Project.StoredTrail)
		if !found && old.Piece(id) == nil {
			piece = cmp.Or(old.PieceOf(id, 0), id)
		}
		for _, x := range old.Sessions {
			if (x.ID == id || x.WasIn(piece)) && t.State.Session(x.ID) == nil {
				t.State.AddSession(x)
				part.Summary.Sessions = append(part.Summary.Sessions, x.Session)
			}
		}
		if p := old.Piece(piece); p != nil {
			t.State.JoinPieces([]format.Piece{*p})
		}
		if !found && len(part.Summary.Sessions) > 0 {
			found = true
			t.State.Revive(old.OpenTasksOf(piece))
		}
	}
	if found {
		return t.Adopt(t.State, part)
	}
	for _, x := range t.PastSessions() {
		if x.ID == id && t.State.Piece(id) == nil {
			x.Summarise(t.Trails.Whole(x))
			t.State.AddSession(x)
		}
	}
	return nil
}

// WarnOfOthers warns if the state may be another person's. It is for output that does not label each text
// with its author.
func WarnOfOthers(t *txn.Tx) {
	if t.MayBeOthers() {
		t.Project.Options.Warnf("some of this .bach came with the repository, and may be another person's; " +
			"bach init says that it is yours")
	}
}
