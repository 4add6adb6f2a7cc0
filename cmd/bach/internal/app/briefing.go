package app

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Brief describes the live state, or the snapshot that ref means.
func (p *Project) Brief(ref string) (b *brief.Facts, err error) {
	if ref != "" {
		entry, err := p.Get(ref)
		if err != nil {
			return nil, err
		}
		t := p.newTx(session.Of(entry.Row.Identity(), entry.Snapshot))
		for _, x := range t.state.Sessions { // this machine may know more of them by now
			t.draft(x.ID).entries = session.Recorded(x)
		}
		if entry.Row.EditsID != "" {
			t.state.EditsWaiting = entry.Row.Identity()
		}
		return t.facts("", session.Fresh, brief.Facts{Edits: t.waiting(), Snapshot: &entry.Row, Parent: &entry.Row, Drift: t.drift()}), nil
	}
	err = p.caughtUp(func(t *tx) error {
		facts := brief.Facts{Drift: t.drift()}
		t.addNews(&facts)
		b = t.facts(p.named(t.state), session.Fresh, facts)
		return nil
	})
	return b, err
}

func (t *tx) drift() worktree.Drift {
	d := t.Drift(t.state.Files, t.state.Git, t.opts.GitLimit)
	if move := d.Branch; move != nil && move.From == (format.Git{Branch: t.Home.Rules.Text(move.To.Branch), Head: move.To.Head}) {
		d.Branch = nil // its name was only redacted
	}
	return d
}

// facts completes b for the session viewer, which from now on continues what it is told.
func (t *tx) facts(viewer string, occasion session.Occasion, b brief.Facts) *brief.Facts {
	t.askGit()
	b.State, b.Viewer, b.Occasion, b.Now = t.state, viewer, occasion, t.now()
	b.Operation, b.Root = t.Operation(), t.Root
	if b.Files == nil { // else they are as they were before a recovery
		b.Restored, b.Files = t.state.Restored, t.state.Files
	}
	if b.Snapshot == nil {
		t.surroundings(&b)
	}
	told := t.state
	if b.Newcomer {
		told = t.state.Clone()
		told.Sessions = slices.DeleteFunc(told.Sessions, func(x session.Session) bool { return x.ID == viewer })
	}
	b.Story = told.Story(cmp.Or(b.Lead, viewer), t.Branch(), t.trail)
	if x, last := t.state.Session(viewer), b.Story.Last(); x != nil && last != "" && last != viewer && occasion != session.Cleared {
		x.Continues = last
	}
	b.Commits, b.AllCommits = t.commits(b.Story)
	for i, c := range b.Commits {
		b.Commits[i].Subject = secret.Mask(t.Home.Rules.Text(c.Subject))
	}
	b.Status = t.gitStatus()
	b.Present = t.Present(b.Paths())
	return &b
}

// commits returns those that have been made since the work in hand began.
func (t *tx) commits(story session.Story) (_ []worktree.Commit, all bool) {
	const slack = 1000 // git counts in seconds
	for _, c := range story.Chapters {
		if c.Earlier {
			continue
		}
		if c.Head != "" && c.Head == t.LooseHead() {
			return nil, true
		}
		commits, all := t.Commits(min(c.StartedAt, t.now())-slack, t.opts.GitLimit)
		if start := slices.IndexFunc(commits, func(commit worktree.Commit) bool { return commit.Hash == c.Head }); start >= 0 {
			return commits[:start], true
		}
		return commits, all
	}
	return nil, false
}

// surroundings adds what lies outside this line's state.
func (t *tx) surroundings(b *brief.Facts) {
	b.Lines, b.Edits = t.overview(), t.waiting()
	for _, other := range t.otherLines() {
		if other.Home.Line == format.MainLine {
			b.SharedNotes = other.state.Memory
		}
	}
	if lost := t.Lost(); lost != "" {
		b.Notices = append(b.Notices, "Earlier work is missing here: "+lost)
	}
	if t.state.SetAside != "" {
		b.Notices = append(b.Notices, "Unsaved work was set aside: "+t.state.SetAside)
	}
}
