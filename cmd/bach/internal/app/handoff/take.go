package handoff

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/txn"
	"bach/format"
)

// Take merges the piece of a hand-off, which [Disarm] has seen to, into the live state. It returns the snapshot
// that it is stored as.
func Take(t *txn.Tx, snap *format.Snapshot) (format.Row, error) {
	if t.Project.DryRun() {
		next, row := t.State.Clone(), format.Row{Header: snap.Header}
		next.Merge(row, snap, nil, t.Project.Now())
		return row, t.Adopt(next, snap)
	}
	st, err := t.Store()
	if err != nil {
		return format.Row{}, err
	}
	row, err := st.Save(snap)
	if err != nil {
		return format.Row{}, err
	}
	entry, err := st.Read(row) // read back with this project's redactions applied
	if err != nil {
		return format.Row{}, err
	}
	_, err = snapshot.LoadInto(t, entry, snapshot.Merge)
	return row, err
}

// Disarm sanitises an untrusted snapshot, so that it is marked as another person's and can only add a piece
// of its own. It drops the parents, the tombstones, and every task and note that is here already.
func Disarm(t *txn.Tx, snap *format.Snapshot) (id string) {
	was := snap.Header
	snap.Header = format.Header{
		Type: format.Manual, Trigger: format.OnCreate, Name: "handoff", CreatedAt: t.Project.Now(),
		Line: format.HandOffLine, Branch: plainBranch(was.Branch), About: was.About,
	}
	snap.Format, snap.Summary.Settled, snap.Summary.Replayed = format.Version, "", nil
	dropExisting(snap, t.State)
	markHanded(snap)
	giveOwnIDs(snap, t)
	piece := &snap.Summary.Work[0]
	if own := t.State.Piece(piece.ID); own != nil { // an earlier hand-off has brought it
		*piece = *own
	}
	piece.DoneAt, piece.Branch, snap.SessionID = 0, plainBranch(piece.Branch), piece.ID
	if git := snap.Summary.Git; git != nil {
		git.Branch = plainBranch(git.Branch)
	}
	if changes := snap.Summary.Changes; changes != nil {
		// Without versions, the merge base is the edits' commit or a version that was handed off from here, so they
		// revert no edit that their sender has not had.
		changes.Clean, changes.PackBlob = takenBack(changes.Clean), format.Hash{}
		for i := range changes.Files {
			changes.Files[i].Version, changes.Files[i].PatchBlob = "", format.Hash{}
		}
		snap.EditsID, snap.EditsFrom = was.EditsID, format.Sum([]byte("handoff"+was.EditsFrom+was.EditsID)).Short()
	}
	return piece.ID
}

func dropExisting(snap *format.Snapshot, s *session.State) {
	tasks, notes := map[string]bool{}, map[string]bool{}
	for _, task := range s.Tasks {
		tasks[task.UID] = true
	}
	for _, note := range s.Memory {
		notes[note.Content], notes[note.Identity()] = true, true
	}
	isHere := func(task format.Task) bool { return tasks[task.UID] }
	snap.OpenTasks = slices.DeleteFunc(snap.OpenTasks, isHere)
	snap.Summary.DoneTasks = slices.DeleteFunc(snap.Summary.DoneTasks, isHere)
	snap.Memory = slices.DeleteFunc(snap.Memory, func(n format.Note) bool {
		return notes[n.Content] || notes[n.Identity()]
	})
}

// markHanded marks everything in a snapshot as another person's, and drops what the piece has of other work or of
// its own machine.
func markHanded(snap *format.Snapshot) {
	piece := &snap.Summary.Work[0]
	piece.Handed, piece.Said, piece.SaidIn = true, slices.Clone(piece.Said), nil
	piece.After, piece.Asides, piece.Files, piece.Left, piece.LeftAt, piece.Inferred = "", nil, nil, "", 0, false
	for i := range piece.Said {
		piece.Said[i].Handed, piece.Said[i].Step = true, 0 // its trails are excerpts
	}
	for i := range snap.Summary.Sessions {
		x := &snap.Summary.Sessions[i]
		x.Handed = true
		for j := range x.Trail {
			x.Trail[j].Handed = true
		}
	}
	for _, tasks := range [][]format.Task{snap.OpenTasks, snap.Summary.DoneTasks} {
		for i := range tasks {
			tasks[i].Handed = true
		}
	}
	for i := range snap.Memory {
		snap.Memory[i].Handed = true
	}
}

var plainID = phrase.Pattern(`^[A-Za-z0-9][A-Za-z0-9_.+:-]{0,127}$`)

// giveOwnIDs keeps a hand-off from referring to a session or a piece that it did not bring. An ID that is the
// user's, or has shell metacharacters, is replaced by one derived from its hash.
func giveOwnIDs(snap *format.Snapshot, t *txn.Tx) {
	rename := func(id string) string {
		for !plainID().MatchString(id) || belongsToUser(t, id) {
			id = redact.HandedID(id)
		}
		return id
	}
	piece, sessions := &snap.Summary.Work[0], map[string]string{}
	piece.ID = rename(piece.ID)
	snap.Summary.Sessions = slices.DeleteFunc(snap.Summary.Sessions, func(x format.Session) bool {
		_, twice := sessions[x.ID]
		sessions[x.ID] = rename(x.ID)
		return twice
	})
	first := piece.ID
	for i := range snap.Summary.Sessions {
		x := &snap.Summary.Sessions[i]
		x.ID, x.Continues, x.Branch = sessions[x.ID], sessions[x.Continues], plainBranch(x.Branch)
		x.TrailBefore, x.Work, first = format.Hash{}, piece.ID, x.ID
		x.WorkBefore, x.WorkFrom, x.WorkEarlier = "", 0, nil
	}
	for i, id := range piece.Past {
		sessions[id] = rename(id)
		piece.Past[i] = sessions[id]
	}
	owner := func(id *string) { *id = cmp.Or(sessions[*id], first) }
	for i := range piece.Said {
		owner(&piece.Said[i].SessionID)
	}
	for _, tasks := range [][]format.Task{snap.OpenTasks, snap.Summary.DoneTasks} {
		for i := range tasks {
			tasks[i].SessionID, tasks[i].AddedIn = cmp.Or(tasks[i].SessionID, tasks[i].AddedIn), ""
			owner(&tasks[i].SessionID)
		}
	}
	for i := range snap.Memory {
		owner(&snap.Memory[i].SessionID)
	}
	for i := range snap.Files {
		owner(&snap.Files[i].SessionID)
	}
}

// belongsToUser reports whether an ID is that of a session or a piece which no hand-off has brought.
func belongsToUser(t *txn.Tx, id string) bool {
	for _, line := range t.Lines() {
		if piece := line.State.Piece(id); piece != nil {
			return !piece.Handed || line.State != t.State
		}
		if x := line.State.Session(id); x != nil {
			return !x.Handed || line.State != t.State
		}
		hadSession := func(p format.Piece) bool { return !p.Handed && slices.Contains(p.Past, id) }
		if slices.ContainsFunc(line.State.Work, hadSession) {
			return true
		}
	}
	return id == t.Caller() || t.Project.Logs().Last(logs.NameOf(id)).Order != 0
}

// plainBranch returns a name that git does not take for an option.
func plainBranch(name string) string { return strings.TrimLeft(name, "-") }
