package session

import (
	"cmp"
	"maps"
	"slices"

	"bach/format"
)

// MaxDone is how many finished tasks a snapshot carries.
const MaxDone = 20

// Snapshot returns the state, without its sessions, under the given header. A safety snapshot lists every
// finished task, since its job is to undo their reopening.
func (s *State) Snapshot(h format.Header) *format.Snapshot {
	s.syncLedger()
	h.Parent, h.Merged, h.Line = s.Parent, format.Join(s.Merged...), s.Line
	if s.Git != nil {
		h.Branch = s.Git.Branch
	}
	snap := &format.Snapshot{
		Header: h, OpenTasks: s.OpenTasks(h.SessionID), Memory: slices.Clone(s.Memory), Files: slices.Clone(s.Files),
		Summary: format.Summary{
			DoneTasks: s.DoneTasks(), Git: s.Git, Settled: s.Settled, Replayed: slices.Sorted(maps.Values(s.Replayed)),
		},
	}
	if done := snap.Summary.DoneTasks; h.Trigger != format.OnLoad {
		snap.Summary.DoneTasks = done[:min(len(done), MaxDone)]
	}
	snap.Summary.Work, snap.Summary.Foreign = slices.Clone(s.Work), s.Foreign
	return snap
}

// NoteStored records that the state has just been stored as the snapshot h.
func (s *State) NoteStored(h format.Hash) {
	s.SaveOwed = nil
	s.markSaved(h)
}

// markSaved records that the state now equals the snapshot h.
func (s *State) markSaved(h format.Hash) {
	s.Parent, s.Merged, s.Saved = h, nil, s.digest()
	s.Recorded, s.Restored, s.Chosen = false, false, false
}

// Of returns the state that a snapshot holds.
func Of(h format.Hash, snap *format.Snapshot) *State {
	s := New(snap.OfLine())
	s.Load(h, snap, snap.CreatedAt)
	return s
}

// Load makes the open tasks, memory and files exactly the snapshot's, and brings back its finished tasks
// and sessions. Tasks that were finished here stay, and are renumbered if the snapshot uses their number.
func (s *State) Load(h format.Hash, snap *format.Snapshot, now format.Time) {
	l := readLedger(s.Settled, snap.Summary.Settled)
	s.Settled = l.String()
	s.Tasks = filter(s.Tasks, func(t format.Task) bool { return l[taskIdentity(t)].fate != deleted })
	s.replace(snap, now)
	s.syncLedger()
	s.markSaved(h)
	s.Git, s.Restored, s.Diverged = snap.Summary.Git, true, nil
}

func (s *State) replace(snap *format.Snapshot, now format.Time) {
	theirs := byUID(snap.OpenTasks, snap.Summary.DoneTasks)
	doneHere := filter(s.Tasks, func(t format.Task) bool { return !t.Open() && theirs[t.UID] == nil })
	// What the snapshot left unnumbered is numbered by the snapshot alone, so
	// that a second load gives the same result.
	tasks := slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks)
	alone := State{Items: Items{Tasks: tasks, Memory: slices.Clone(snap.Memory)}}
	alone.renumberItems()
	s.Tasks, s.Memory, s.Files = append(alone.Tasks, doneHere...), alone.Memory, slices.Clone(snap.Files)
	s.renumberItems()
	s.loadSessions(snap.Summary.Sessions, now)
	s.JoinPieces(snap.Summary.Work)
	// Its only session has moved to another piece, here or there.
	s.Work = filter(s.Work, func(p format.Piece) bool { return p.DoneAt != 0 || len(p.Past) > 0 || !s.isEmpty(p) })
	s.Foreign = s.Foreign || snap.Summary.Foreign // even a plain load keeps the sessions that are here
	if snap.Format == 1 {
		s.PiecesFromChains(snap.Summary.Sessions)
	}
}

// loadSessions adds the records. Where this machine has the session too, its own record is kept unless the
// other is newer. The caller merges their trails.
//
// Clocks differ between machines, so each side's list order takes precedence: a session's time is clamped
// to now, and to the times of the sessions before it in its list.
func (s *State) loadSessions(records []format.Session, now format.Time) {
	rank, limit := map[string]format.Time{}, now
	for _, x := range s.Sessions {
		limit = min(limit, x.UpdatedAt)
		rank[x.ID] = limit
	}
	var taken []Session
	limit = now
	for _, record := range records {
		limit = min(limit, record.UpdatedAt)
		x := Session{Session: record, ChangesUntil: record.UpdatedAt}
		if i := s.sessionIndex(record.ID); i >= 0 {
			if own := s.Sessions[i]; own.UpdatedAt >= record.UpdatedAt && (own.Goal != "" || record.Goal == "") {
				s.Sessions[i].Work = cmp.Or(own.Work, record.Work)
				rank[own.ID] = min(rank[own.ID], limit)
				continue
			}
			x.Work = cmp.Or(x.Work, s.Sessions[i].Work)
			x.EditedAt, x.Informed = s.Sessions[i].EditedAt, s.Sessions[i].Informed
			x.Transcript, s.Sessions = s.Sessions[i].Transcript, slices.Delete(s.Sessions, i, i+1)
		}
		taken, rank[x.ID] = append(taken, x), limit
	}
	s.Sessions = append(taken, s.Sessions...)
	place := func(x Session) int {
		return slices.IndexFunc(records, func(r format.Session) bool { return r.ID == x.ID })
	}
	slices.SortStableFunc(s.Sessions, func(a, b Session) int {
		if rank[a.ID] == rank[b.ID] && place(a) >= 0 && place(b) >= 0 {
			return place(a) - place(b)
		}
		return cmp.Compare(rank[b.ID], rank[a.ID])
	})
}
