package files

import (
	"cmp"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// News returns what a viewer is to be told of the work that has left the project's files, up to now. It writes
// nothing. What it says of an undo is what that would find.
func News(t *txn.Tx, viewer string) (news brief.FileNews) {
	const mostLosses = 4
	p := t.Project.Independent()
	if p.GitRoot == "" || !p.HasJournal() {
		return news
	}
	j, err := p.Journal(project.ToRead, p.Options.GitLimit)
	if err != nil {
		return news
	}
	defer j.Close()
	news.UndoIsOff = j.TimedOut()
	j.Note(journal.Event{At: j.Now()}, statusOf(t, j)) // if it fails, the earlier records are used
	losses, _ := j.News(viewer, mostLosses)            // if git fails, so would an undo, and none is promised
	for _, loss := range losses {
		if told := tell(p, loss); len(told.Files()) > 0 {
			news.Losses = append(news.Losses, told)
		}
	}
	whereabouts := map[string]journal.Parking{}
	for _, parked := range j.Parked() {
		if _, asked := whereabouts[parked.Commit]; !asked {
			whereabouts[parked.Commit] = j.Whereabouts(parked)
		}
		at := whereabouts[parked.Commit]
		if path, below := inProject(p, parked.Path); below && at != (journal.Parking{}) {
			news.Parked = append(news.Parked, brief.Parked{Path: path, At: parked.At, Stash: at.Stash, Branch: at.Branch})
		}
	}
	if r := j.Rewound(viewer); r != nil && !r.Cancels {
		news.Rewound = &brief.Rewound{To: r.To.String(), Undo: r.WayBack.String(), Turns: r.Turns, OneTurn: r.OneTurn}
	}
	if point := j.Interrupted(viewer); point != 0 {
		news.Interrupted = point.String()
	}
	for _, gone := range j.RemovedWorkTrees(viewer) {
		news.Removed = append(news.Removed, brief.RemovedWorkTree{Root: gone.Root, Files: gone.Files,
			Add: addCommand(gone)})
	}
	return news
}

func inProject(p *project.Project, name string) (string, bool) {
	return worktree.Below(p.Root, filepath.Join(p.GitRoot, name))
}

func tell(p *project.Project, n journal.News) brief.Loss {
	loss := brief.Loss{By: n.By(), Next: n.Next, Later: n.Later}
	if n.Dropped != nil {
		loss.Commits, loss.Stash = n.Dropped.Commits, n.Dropped.Commits == 0
	}
	add := func(list *[]string, name string) {
		if path, below := inProject(p, name); below {
			*list = append(*list, path)
		}
	}
	for _, name := range n.Plan.Files() {
		add(&loss.Back, name)
	}
	for _, left := range n.Plan.Left {
		switch {
		case left.Reason == journal.Conflicting:
			add(&loss.Conflicts, left.Path)
		case left.Missing:
			add(&loss.Out, left.Path)
		}
	}
	return loss
}

// addCommand returns the git command that makes a removed work tree again.
func addCommand(gone journal.Removed) string {
	words := []string{"git worktree add"}
	if gone.Registered {
		words = append(words, "-f")
	}
	if gone.Branch == "" {
		words = append(words, "--detach")
	}
	return strings.Join(append(words, phrase.Quoted(gone.Root), phrase.Quoted(cmp.Or(gone.Branch, gone.Head))), " ")
}
