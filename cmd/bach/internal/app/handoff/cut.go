package handoff

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Extract returns a snapshot of one piece alone. It has the work tree's edits and unpushed
// commits if the piece's branch is checked out.
func Extract(t *txn.Tx, piece format.Piece) (*format.Snapshot, error) {
	board, now := t.Board(), t.Project.Now()
	// foreign reports whether what a session did at some time was for another piece, or for none.
	foreign := func(id string, at format.Time) bool {
		if x := t.State.Session(id); x != nil && at < x.WorkFrom {
			// The session may have been in a third piece earlier still. It joined this one
			// when it first spoke in it.
			spoke := func(w format.Words) bool { return w.SessionID == id && w.At <= at }
			return x.WorkAt(at) != piece.ID || !slices.ContainsFunc(piece.Said, spoke)
		}
		return id == "" || board.PieceOf(id, at) != piece.ID
	}
	foreignTask := func(task format.Task) bool { return foreign(cmp.Or(task.SessionID, task.AddedIn), task.CreatedAt) }
	foreignNote := func(n format.Note) bool { return foreign(n.SessionID, n.CreatedAt) }
	foreignFile := func(f format.File) bool { return foreign(f.SessionID, f.ModifiedAt) }
	snap := &format.Snapshot{
		Header: format.Header{
			Type: format.Manual, Trigger: format.OnCreate, Name: "handoff",
			CreatedAt: now, Order: int64(now), SessionID: piece.ID,
			Line: format.HandOffLine, Branch: piece.Branch, About: session.About(piece.Title),
		},
		Summary:   format.Summary{Work: []format.Piece{piece}},
		OpenTasks: slices.DeleteFunc(slices.Clone(t.State.OpenTasks("")), foreignTask),
		Memory:    slices.DeleteFunc(slices.Clone(t.State.Memory), foreignNote),
		Files:     slices.DeleteFunc(slices.Clone(t.State.Files), foreignFile),
	}
	snap.Summary.DoneTasks = slices.DeleteFunc(slices.Clone(t.State.DoneTasks()), foreignTask)
	for _, x := range t.State.Sessions {
		if x.WasIn(piece.ID) {
			foreignEntry := func(e format.Entry) bool { return foreign(x.ID, e.At) }
			entries := slices.DeleteFunc(slices.Clone(t.Trails.Whole(x)), foreignEntry)
			snap.Summary.Sessions = append(snap.Summary.Sessions, partOf(x, entries, piece.ID))
		}
	}
	markHanded(snap)
	anonymise(snap, t.Project.Anonymiser())
	if t.Project.GitRoot == "" || piece.Branch != t.Project.Branch() {
		return snap, nil
	}
	taken, err := files.Take(t, files.All)
	if err != nil || taken.Changes == nil {
		return snap, err
	}
	snap.Summary.Git, snap.EditsID, snap.EditsFrom = t.Project.Head(project.LongGitTimeout), taken.ID, taken.From
	if snap.Summary.Changes, err = t.Project.Folder().Patches(*taken.Changes); err != nil {
		return nil, err
	}
	snap.Summary.Changes.Clean = takenBack(snap.Summary.Changes.Clean)
	return snap, nil
}

// partOf returns the record of a session with only what it said and did for a piece.
func partOf(x session.Session, entries []format.Entry, piece string) format.Session {
	part := session.Session{Session: format.Session{
		ID: x.ID, Host: x.Host, Branch: x.Branch, StartedAt: x.StartedAt, UpdatedAt: x.UpdatedAt, EndedAt: x.EndedAt,
		Head: x.Head, Scripted: x.Scripted, Work: piece, Folder: x.Folder,
	}}
	part.Summarise(entries)
	part.Trail = slices.Clone(trail.WithoutRewound(entries))
	return part.Session
}

// Contents say what is in a hand-off.
type Contents struct {
	Work     string           `json:"work"`
	Title    string           `json:"title"`
	Sessions int              `json:"sessions"`
	Tasks    int              `json:"tasks"`
	Notes    int              `json:"notes"`
	Files    []string         `json:"files"`
	Others   []string         `json:"not_by_this_work"`   // the Files that its sessions are not known to have edited
	Shared   []string         `json:"also_by_other_work"` // the rest of the Files that another piece has edited since their last commit
	LeftOut  []format.LeftOut `json:"left_out"`
	Commits  []format.Commit  `json:"commits"`
}

// ContentsOf describes what Extract has returned. folder is the project's path within its repository, with a
// final slash, and others are the project's files with uncommitted edits of other pieces.
func ContentsOf(snap *format.Snapshot, folder string, others []string) Contents {
	piece, changes := snap.Summary.Work[0], cmp.Or(snap.Summary.Changes, new(format.Changes))
	c := Contents{
		Work: piece.ID, Title: piece.Title,
		Sessions: len(snap.Summary.Sessions), Tasks: len(snap.OpenTasks), Notes: len(snap.Memory),
		LeftOut: changes.LeftOut,
	}
	if len(changes.Pack) > 0 {
		c.Commits = changes.Unpushed
	}
	edited := map[string]bool{}
	for _, x := range snap.Summary.Sessions {
		for _, e := range x.Trail {
			edited[folder+e.Path] = edited[folder+e.Path] || e.Kind == format.EditEntry
		}
	}
	for _, f := range changes.Files {
		c.Files = append(c.Files, f.Path)
		if !edited[f.Path] {
			c.Others = append(c.Others, f.Path)
		} else if slices.Contains(others, strings.TrimPrefix(f.Path, folder)) {
			c.Shared = append(c.Shared, f.Path)
		}
	}
	return c
}

// takenBack returns, without their versions, those of the clean files whose edits had come in a hand-off.
func takenBack(clean []format.Change) (handed []format.Change) {
	for _, c := range clean {
		if c.Handed != "" {
			handed = append(handed, format.Change{Path: c.Path, Handed: c.Handed})
		}
	}
	return handed
}
