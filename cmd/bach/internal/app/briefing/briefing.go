// Package briefing gathers the facts that a model is told, from the state, the work tree and the snapshots.
// Package brief turns them into text.
package briefing

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Brief describes the live state, or the snapshot that ref means.
func Brief(p *project.Project, ref string) (b *brief.Facts, err error) {
	if ref != "" {
		entry, err := p.Get(ref)
		if err != nil {
			return nil, err
		}
		state, arrivals := session.Of(entry.Row.Identity(), entry.Snapshot), travel.Arrivals{Parent: &entry.Row}
		err = txn.Detached(p, state, func(t *txn.Tx) error {
			b = Gather(t, Request{Occasion: session.Fresh, Snapshot: &entry.Row, Arrivals: arrivals})
			b.Edits = files.Carried(t, entry)
			return nil
		})
		return b, err
	}
	err = txn.View(p, txn.Options{KeepTranscripts: true, Audience: txn.ToCaller}, func(t *txn.Tx) error {
		req := Request{Viewer: t.Caller(), Occasion: session.Fresh}
		req.Arrivals.Look(t)
		b = Gather(t, req)
		return nil
	})
	return b, err
}

// A Request says whom a briefing is for, and what has just happened.
type Request struct {
	Viewer   string // the session that is briefed, if any
	Occasion session.BriefingCause
	Newcomer bool        // the viewer is briefed with a prompt, and is told only of other sessions
	Lead     string      // the piece to describe instead of the leading one
	Snapshot *format.Row // the snapshot that is described; nil for the live state
	Arrivals travel.Arrivals
}

// Gather returns the facts of a briefing. It changes nothing.
func Gather(t *txn.Tx, req Request) *brief.Facts {
	t.Git.Start()
	t.Trails.ReadAhead()
	p, a, viewer, occasion := t.Project, req.Arrivals, req.Viewer, req.Occasion
	if a.Found == nil {
		a.Found = travel.FoundNow(t)
	}
	b := brief.Facts{
		State: t.State, Viewer: viewer, Newcomer: req.Newcomer, Occasion: occasion, Now: p.Now(),
		Root: p.Root, Operation: p.Operation(), Foreign: t.MayBeOthers(),
		Files: a.Found.Files, Restored: a.Found.Restored, Drift: a.Found.Drift,
		Snapshot: req.Snapshot, Parent: a.Parent, Loaded: a.Loaded, Recovered: a.Recovered,
		Forks: a.Forks, Elsewhere: a.Elsewhere, Notices: a.Notices,
	}
	if b.Snapshot == nil {
		addOutsideState(t, &b)
	}
	v := work.Viewer{Session: viewer, Newcomer: b.Newcomer, Piece: req.Lead, Cleared: occasion == session.Cleared}
	if x := t.State.Session(viewer); x != nil {
		v.Folder = x.Folder
	}
	b.Story, b.PieceOf = t.Story(v), t.Board().PieceOf
	beside := p.Independent().Logs() // it may be asked during the commit, which a failed read must not stop
	b.HasTrail = func(id string) bool {
		return beside.Last(logs.NameOf(id)).Order != 0 || beside.Past(logs.NameOf(id)).Exists()
	}
	ownFilesOnly(&b, t.Board())
	lacksWords := b.Story.Piece != nil && len(b.Story.Piece.Piece.SaidIn) > 0
	if lacksWords || slices.ContainsFunc(b.Story.Chapters, func(c format.Session) bool { return lacksParts(t, c.ID) }) {
		b.Notices = append(b.Notices,
			"This briefing is incomplete: earlier turns of this work have not arrived yet, so the copy or the sync has to be finished")
	}
	b.Commits, b.AllCommits = commitsOf(t, b.Story)
	for i, c := range b.Commits {
		b.Commits[i].Subject = secret.Mask(t.Project.Home.Rules.Text(c.Subject))
	}
	b.Status = t.Git.Status()
	b.Present = t.Project.Present(b.Paths())
	if b.HasChecks() {
		b.Written, b.Moved = t.Project.Written(b.Changed()), t.Project.Moved()
	}
	return &b
}

// commitsOf returns the commits made since the story's first session began, and whether the list is complete.
func commitsOf(t *txn.Tx, story work.Story) (_ []repo.Commit, all bool) {
	const slack = 1000 // git counts in seconds
	if len(story.Chapters) == 0 {
		return nil, false
	}
	first := slices.MinFunc(story.Chapters, func(a, b format.Session) int {
		return cmp.Compare(a.StartedAt, b.StartedAt)
	})
	if first.Head != "" && first.Head == t.Project.HeadCommit() {
		return nil, true
	}
	since := min(max(first.StartedAt, first.WorkFrom), t.Project.Now()) - slack
	commits, all := t.Project.Commits(since, t.Project.Options.GitLimit)
	isStart := func(commit repo.Commit) bool { return commit.Hash == first.Head }
	if start := slices.IndexFunc(commits, isStart); start >= 0 {
		return commits[:start], true
	}
	return commits, all
}

// ownFilesOnly leaves out the files that other pieces have edited, and the drift caused by switching to their
// branches and back.
func ownFilesOnly(b *brief.Facts, board work.Board) {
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
		owner := board.EditorOf(f)
		foreign[f.Path] = owner != "" && owner != piece.ID || back && f.Source == format.Dirty
		return foreign[f.Path]
	})
	b.Drift.Changed = slices.DeleteFunc(b.Drift.Changed, func(path string) bool { return foreign[path] })
	b.Drift.Missing = slices.DeleteFunc(b.Drift.Missing, func(path string) bool { return foreign[path] })
}

// addOutsideState adds the facts that this line's state does not hold: other work trees, carried edits,
// and lost work.
func addOutsideState(t *txn.Tx, b *brief.Facts) {
	b.Lines, b.Edits = Overview(t), files.Waiting(t)
	b.News = files.News(t, b.Viewer)
	for _, other := range t.OtherLines() {
		if other.State.Line == format.MainLine {
			b.SharedNotes = other.State.Memory
		}
	}
	if lost := t.Project.LostNotice(); lost != "" {
		b.Notices = append(b.Notices, "Earlier work is missing here: "+lost)
	}
	if t.State.SetAside != "" {
		b.Notices = append(b.Notices, "Unsaved work was set aside: "+t.State.SetAside)
	}
}

// Overview sums up the other lines that have something to show.
func Overview(t *txn.Tx) (lines []brief.Line) {
	for _, other := range t.OtherLines() {
		line := brief.Line{
			Name: other.State.Line, Root: other.Project.Root, Branch: other.Project.Branch(),
			OpenTasks: len(other.State.OpenTasks("")),
		}
		if s := other.Board().Leading(); s != nil {
			line.Branch = cmp.Or(line.Branch, s.Branch)
			line.Host, line.UpdatedAt, line.Request = s.Host, s.UpdatedAt, s.Request
		}
		if line.OpenTasks > 0 || line.Root != "" && line.Request != "" {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b brief.Line) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return lines
}

func lacksParts(t *txn.Tx, id string) bool {
	x := t.State.Session(id)
	return x != nil && !t.Project.Folder().Trail(x.Session).TrailBefore.IsZero()
}
