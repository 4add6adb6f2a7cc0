package agent

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/files"
	"bach/cmd/bach/internal/handoff"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/travel"
	"bach/cmd/bach/internal/work"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Brief describes the live state, or the snapshot that ref means.
func Brief(p *project.Project, ref string) (b *brief.Facts, err error) {
	if ref != "" {
		entry, err := p.Get(ref)
		if err != nil {
			return nil, err
		}
		t := p.Detached(session.Of(entry.Row.Identity(), entry.Snapshot))
		return complete(t, "", session.Fresh, brief.Facts{Edits: files.Carried(t, entry), Snapshot: &entry.Row, Parent: &entry.Row, Drift: travel.Drift(t)}), nil
	}
	err = capture.CaughtUp(p, func(t *project.Tx) error {
		facts := brief.Facts{Drift: travel.Drift(t)}
		travel.AddNews(t, &facts)
		b = complete(t, p.Named(t.State), session.Fresh, facts)
		return nil
	})
	return b, err
}

// complete completes b for the session viewer, which from now on continues what it is told.
func complete(t *project.Tx, viewer string, occasion session.Occasion, b brief.Facts) *brief.Facts {
	t.AskGit()
	t.ReadAhead()
	if b.Snapshot == nil {
		handoff.MarkEarlier(t)
	}
	b.State, b.Viewer, b.Occasion, b.Now = t.State, viewer, occasion, t.Now()
	b.Operation, b.Root, b.Foreign = t.Operation(), t.Root, t.MayBeOthers()
	if b.Files == nil { // else they are as they were before a recovery
		b.Restored, b.Files = t.State.Restored, t.State.Files
	}
	if b.Snapshot == nil {
		surroundings(t, &b)
	}
	v := work.Viewer{Session: viewer, Newcomer: b.Newcomer, Piece: b.Lead, Cleared: occasion == session.Cleared}
	if x := t.State.Session(viewer); x != nil {
		v.Folder = x.Folder
	}
	b.Story, b.PieceOf = t.Story(v), t.Board().PieceOf
	if x, lead := t.State.Session(viewer), b.Story.Lead(); x != nil && lead != nil && lead.ID != viewer {
		x.NoteBriefedOn(lead.ID)
	}
	ownFilesOnly(&b)
	if slices.ContainsFunc(b.Story.Chapters, func(c format.Session) bool { return lacksParts(t, c.ID) }) {
		b.Notices = append(b.Notices, "This briefing is incomplete: earlier turns of this work have not arrived yet; `bach sync` fetches them")
	}
	b.Commits, b.AllCommits = commitsOf(t, b.Story)
	for i, c := range b.Commits {
		b.Commits[i].Subject = secret.Mask(t.Home.Rules.Text(c.Subject))
	}
	b.Status = t.GitStatus()
	b.Present = t.Present(b.Paths())
	if b.HasChecks() {
		b.Written, b.Moved = t.Written(b.Changed()), t.Moved()
	}
	return &b
}

// commitsOf returns those that have been made since the work in hand began.
func commitsOf(t *project.Tx, story work.Story) (_ []worktree.Commit, all bool) {
	const slack = 1000 // git counts in seconds
	if len(story.Chapters) == 0 {
		return nil, false
	}
	first := slices.MinFunc(story.Chapters, func(a, b format.Session) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	if first.Head != "" && first.Head == t.HeadCommit() {
		return nil, true
	}
	commits, all := t.Commits(min(max(first.StartedAt, first.WorkFrom), t.Now())-slack, t.Options.GitLimit)
	if start := slices.IndexFunc(commits, func(commit worktree.Commit) bool { return commit.Hash == first.Head }); start >= 0 {
		return commits[:start], true
	}
	return commits, all
}

// ownFilesOnly leaves out what other pieces have edited, and the drift that comes of a visit to their branches.
func ownFilesOnly(b *brief.Facts) {
	piece := b.Story.Piece
	if piece == nil {
		return
	}
	move := b.Drift.Branch
	back := move != nil && move.From.Branch != move.To.Branch && move.To.Branch == piece.Branch
	if back {
		b.Drift.Branch = nil
	}
	foreign := map[string]bool{}
	b.Files = slices.DeleteFunc(slices.Clone(b.Files), func(f format.File) bool {
		owner := b.PieceOf(f.SessionID, f.ModifiedAt)
		foreign[f.Path] = owner != "" && owner != piece.ID || back && f.Source == format.Dirty
		return foreign[f.Path]
	})
	b.Drift.Changed = slices.DeleteFunc(b.Drift.Changed, func(path string) bool { return foreign[path] })
	b.Drift.Missing = slices.DeleteFunc(b.Drift.Missing, func(path string) bool { return foreign[path] })
}

// surroundings adds what lies outside this line's state.
func surroundings(t *project.Tx, b *brief.Facts) {
	b.Lines, b.Edits = overview(t), files.Waiting(t)
	b.Departures, b.Rewound = files.Departures(t)
	for _, other := range t.OtherLines() {
		if other.Home.Line == format.MainLine {
			b.SharedNotes = other.State.Memory
		}
	}
	if lost := t.Lost(); lost != "" {
		b.Notices = append(b.Notices, "Earlier work is missing here: "+lost)
	}
	if t.State.SetAside != "" {
		b.Notices = append(b.Notices, "Unsaved work was set aside: "+t.State.SetAside)
	}
}

// overview sums up the other lines that have something to show.
func overview(t *project.Tx) (lines []brief.Line) {
	for _, other := range t.OtherLines() {
		line := brief.Line{Name: other.Home.Line, Root: other.Root, Branch: other.Branch(), OpenTasks: len(other.State.OpenTasks(""))}
		if s := other.Board().Glance(); s != nil {
			line.Branch, line.Host, line.UpdatedAt, line.Request = cmp.Or(line.Branch, s.Branch), s.Host, s.UpdatedAt, s.Request
		}
		if line.OpenTasks > 0 || line.Root != "" && line.Request != "" {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b brief.Line) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return lines
}

func lacksParts(t *project.Tx, id string) bool {
	x := t.State.Session(id)
	return x != nil && !t.Folder().Trail(x.Session).TrailBefore.IsZero()
}
