package session

import (
	"cmp"
	"slices"

	"bach/format"
)

// Merge does a three-way merge of the snapshot theirs into the state, with base as the merge base: what
// either side added is kept, and what either side finished or deleted stays so. A nil base makes it a
// union. If theirs is from another line, an item that it lacks does not count as deleted.
func (s *State) Merge(row format.Row, theirs, base *format.Snapshot, now format.Time) {
	base = cmp.Or(base, new(format.Snapshot))
	sameLine := row.OfLine() == s.Line
	s.mergeWith(row, theirs, contentOf(base), now, func(*State) {
		s.mergeTasks(theirs, base, sameLine)
		s.mergeMemory(theirs.Memory, base.Memory, sameLine)
		s.mergeFiles(theirs.Files, base.Files)
	})
}

// Advance fast-forwards a state with no unsaved changes to a descendant snapshot of the same line. Items
// take the numbers that they have there.
func (s *State) Advance(row format.Row, theirs *format.Snapshot, now format.Time) {
	s.mergeWith(row, theirs, s.Clone(), now, func(plain *State) {
		s.Tasks, s.Memory, s.Files = slices.Clone(plain.Tasks), slices.Clone(plain.Memory), slices.Clone(plain.Files)
	})
}

// mergeWith is the part that Merge and Advance share. combine merges the lists, and is given the state that
// a plain load would produce. The ledgers of both sides then correct the result.
func (s *State) mergeWith(
	row format.Row, theirs *format.Snapshot, base *State, now format.Time, combine func(plain *State),
) {
	s.syncLedger()
	ours, plain := s.Clone(), s.Clone()
	plain.replace(theirs, now)
	if theirs.Line == "" && row.OfLine() == s.Line {
		s.recordChanges(base, contentOf(theirs), listsAllDone(theirs))
	}
	s.Settled = readLedger(s.Settled, theirs.Summary.Settled).String()
	combine(plain)
	s.applyLedger(ours, contentOf(theirs), theirs.CreatedAt)
	s.renumberItems()

	// A result that differs only in its numbers needs no snapshot, or two machines
	// would go on answering each other's merges.
	d := Compare(plain, s)
	s.Saved = plain.digest()
	if d.Tasks.Empty() && d.Notes.Empty() {
		s.Saved = s.digest()
	}
	s.Recorded = s.Recorded || !d.Files.Empty() || ours.Changed() && s.Settled != theirs.Summary.Settled
	otherParent := func(h format.Hash) bool { return !h.IsZero() && h != row.Identity() }
	s.Merged = filter(append(slices.Clip(s.Merged), s.Parent), otherParent)
	s.Parent, s.Diverged, s.Sessions, s.Git, s.Restored = row.Identity(), nil, plain.Sessions, theirs.Summary.Git, true
	s.Work, s.Foreign = plain.Work, plain.Foreign
}

// listsAllDone is false if a task that a snapshot lacks may have been finished
// rather than deleted: it lists only the latest. Calling it finished loses nothing.
func listsAllDone(snap *format.Snapshot) bool {
	return len(snap.Summary.DoneTasks) < MaxDone || snap.Trigger == format.OnLoad
}

func (s *State) mergeTasks(theirs, base *format.Snapshot, sameLine bool) {
	ours := byUID(s.Tasks)
	there := byUID(theirs.OpenTasks, theirs.Summary.DoneTasks)
	before := byUID(base.OpenTasks, base.Summary.DoneTasks)
	var merged []format.Task
	for _, t := range s.Tasks {
		switch other, old := there[t.UID], before[t.UID]; {
		case other != nil:
			t = mergeTask(t, *other, old)
		case old == nil || !old.Open() || !t.Open() || !sameLine:
		case listsAllDone(theirs):
			continue
		default:
			t.Status, t.BlockReason, t.CompletedAt = format.Done, "", base.CreatedAt
		}
		merged = append(merged, t)
	}
	for _, t := range slices.Concat(theirs.OpenTasks, theirs.Summary.DoneTasks) {
		old := before[t.UID]
		if ours[t.UID] == nil && (old == nil || t.Open() && (!old.Open() || !sameLine)) {
			merged = append(merged, t)
		}
	}
	s.Tasks = merged
}

// mergeTask takes each field from the side that changed it. Where both did, a
// finish wins, and otherwise the later edit.
func mergeTask(ours, theirs format.Task, base *format.Task) format.Task {
	if base == nil {
		base = new(format.Task)
	}
	later := theirs.UpdatedAt > ours.UpdatedAt
	t := ours
	t.Title = mergeField(ours.Title, theirs.Title, base.Title, later)
	t.Description = mergeField(ours.Description, theirs.Description, base.Description, later)
	t.Priority = mergeField(ours.Priority, theirs.Priority, base.Priority, later)
	t.WaitsFor = mergeField(ours.WaitsFor, theirs.WaitsFor, base.WaitsFor, later)
	t.Mirror = mergeField(ours.Mirror, theirs.Mirror, base.Mirror, later)
	t.Status = mergeField(ours.Status, theirs.Status, base.Status, !theirs.Open() || later && ours.Open())
	t.BlockReason = mergeField(ours.BlockReason, theirs.BlockReason, base.BlockReason, later)
	if t.Status != ours.Status {
		t.CompletedAt = theirs.CompletedAt
	}
	if t.Status != format.Blocked {
		t.BlockReason = ""
	}
	t.UpdatedAt = max(ours.UpdatedAt, theirs.UpdatedAt)
	return t
}

// mergeField is a three-way merge of one value. theirsWins decides a conflict.
func mergeField[T comparable](ours, theirs, base T, theirsWins bool) T {
	if ours == base || theirs != base && theirsWins {
		return theirs
	}
	return ours
}

func (s *State) mergeMemory(theirs, base []format.Note, sameLine bool) {
	ours, there, before := noteSet(s.Memory), noteSet(theirs), noteSet(base)
	s.Memory = filter(s.Memory, func(n format.Note) bool {
		return there[noteIdentity(n)] || !before[noteIdentity(n)] || !sameLine
	})
	onlyOurs := map[string]format.Note{}
	for _, n := range s.Memory {
		if !there[noteIdentity(n)] {
			onlyOurs[n.Content] = n
		}
	}
	added := filter(theirs, func(n format.Note) bool {
		return !ours[noteIdentity(n)] && (!before[noteIdentity(n)] || !sameLine)
	})
	l := readLedger(s.Settled)
	for _, n := range added { // where both sides wrote the same text, every machine keeps the later note
		twin, both := onlyOurs[n.Content]
		if both && l[noteIdentity(n)].fate != deleted && l[noteIdentity(twin)].fate != deleted {
			if cmp.Or(cmp.Compare(n.CreatedAt, twin.CreatedAt), cmp.Compare(n.Identity(), twin.Identity())) < 0 {
				twin = n
			}
			s.recordFate(deleted, noteIdentity(twin))
		}
	}
	s.addNotes(added)
}

func noteSet(notes []format.Note) map[identity]bool {
	set := make(map[identity]bool, len(notes))
	for _, n := range notes {
		set[noteIdentity(n)] = true
	}
	return set
}

func (s *State) mergeFiles(theirs, base []format.File) {
	there, before := byPath(theirs), byPath(base)
	var merged []format.File
	for _, f := range s.Files {
		other, old := there[f.Path], before[f.Path]
		if other != nil && other.ModifiedAt > f.ModifiedAt {
			f = *other
		}
		if other != nil || old == nil || *old != f {
			merged = append(merged, f)
		}
	}
	s.Files = merged
	s.addFiles(filter(theirs, func(f format.File) bool { return before[f.Path] == nil }))
	s.Files = capDiscovered(s.Files)
}
