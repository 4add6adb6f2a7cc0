package session

import (
	"cmp"
	"slices"

	"bach/format"
)

// Merge joins the snapshot theirs into the state, three ways from their common
// ancestor base: what either side added is kept, and what either side finished
// or deleted stays so. A nil base makes it a union.
func (s *State) Merge(h format.Hash, theirs, base *format.Snapshot, now format.Time) {
	if base == nil {
		base = new(format.Snapshot)
	}
	plain := s.Clone()
	plain.Load(h, theirs, now)

	s.mergeTasks(theirs, base)
	s.mergeMemory(theirs.Memory, base.Memory)
	s.mergeFiles(theirs.Files, base.Files)
	s.tidy()
	s.Recorded = s.Recorded || !Compare(plain, s).Files.Empty()
	s.Parent, s.Saved, s.Sessions, s.Git, s.Restored = h, plain.Saved, plain.Sessions, plain.Git, true
}

func (s *State) mergeTasks(theirs, base *format.Snapshot) {
	ours := byUID(s.Tasks)
	there := byUID(theirs.OpenTasks, theirs.Summary.DoneTasks)
	before := byUID(base.OpenTasks, base.Summary.DoneTasks)
	// A snapshot lists only the latest finished tasks. If its list is full, a
	// task that is gone may have been finished rather than deleted, and calling
	// it finished loses nothing.
	listsAllDone := len(theirs.Summary.DoneTasks) < MaxDone || theirs.Trigger == format.OnLoad

	var merged []format.Task
	for _, t := range s.Tasks {
		switch other, old := there[t.UID], before[t.UID]; {
		case other != nil:
			t = mergeTask(t, *other, old)
		case old == nil || !old.Open() || !t.Open():
		case listsAllDone:
			continue
		default:
			t.Status, t.BlockReason, t.CompletedAt = format.Done, "", base.CreatedAt
		}
		merged = append(merged, t)
	}
	for _, t := range slices.Concat(theirs.OpenTasks, theirs.Summary.DoneTasks) {
		old := before[t.UID]
		if ours[t.UID] == nil && (old == nil || !old.Open() && t.Open()) {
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
	t.Title = pick(ours.Title, theirs.Title, base.Title, later)
	t.Description = pick(ours.Description, theirs.Description, base.Description, later)
	t.Priority = pick(ours.Priority, theirs.Priority, base.Priority, later)
	t.WaitsFor = pick(ours.WaitsFor, theirs.WaitsFor, base.WaitsFor, later)
	t.Mirror = pick(ours.Mirror, theirs.Mirror, base.Mirror, later)
	t.Status = pick(ours.Status, theirs.Status, base.Status, !theirs.Open() || later && ours.Open())
	t.BlockReason = pick(ours.BlockReason, theirs.BlockReason, base.BlockReason, later)
	if t.Status != ours.Status {
		t.CompletedAt = theirs.CompletedAt
	}
	if t.Status != format.Blocked {
		t.BlockReason = ""
	}
	t.UpdatedAt = max(ours.UpdatedAt, theirs.UpdatedAt)
	return t
}

func pick[T comparable](ours, theirs, base T, theirsWins bool) T {
	if ours == base || theirs != base && theirsWins {
		return theirs
	}
	return ours
}

func (s *State) mergeMemory(theirs, base []format.Note) {
	there, before := noteSet(theirs), noteSet(base)
	s.Memory = filter(s.Memory, func(n format.Note) bool { return there[keyOf(n)] || !before[keyOf(n)] })
	said := map[string]bool{}
	for _, n := range s.Memory {
		said[n.Content] = true
	}
	added := filter(theirs, func(n format.Note) bool { return !before[keyOf(n)] && !said[n.Content] })
	if len(added) > 0 {
		s.Memory = append(s.Memory, added...)
		s.tidy() // before sorting, so that our notes keep their numbers
		slices.SortStableFunc(s.Memory, func(a, b format.Note) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	}
}

// keyOf identifies a note across machines, where its number may differ.
func keyOf(n format.Note) format.Note { return format.Note{Content: n.Content, CreatedAt: n.CreatedAt} }

func noteSet(notes []format.Note) map[format.Note]bool {
	set := make(map[format.Note]bool, len(notes))
	for _, n := range notes {
		set[keyOf(n)] = true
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
	s.Files = capFound(s.Files)
}
