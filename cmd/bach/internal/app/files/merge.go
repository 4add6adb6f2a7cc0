package files

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// A Merge is a snapshot's edits, ready to be put into the work tree.
type Merge struct {
	*edits.Plan
	From   edits.Source
	work   *edits.Workspace
	held   *edits.Held
	t      *txn.Tx
	spared func() error // waits for spareAhead
}

// Terms say how a snapshot's edits are merged.
type Terms struct {
	// Arrives means that their branch is checked out first, and that anything in the way is an [Obstacle].
	Arrives bool
	Access  project.Access
	Limit   time.Duration // for each call of git
	// File is the hand-off's, as typed, if that has not been taken in yet.
	File string
}

// Prepare works out what applying a snapshot would do. Close must follow.
func Prepare(t *txn.Tx, entry store.Fetched, terms Terms) (*Merge, error) {
	p := t.Project
	changes, err := p.Folder().Patches(*entry.Snapshot.Summary.Changes)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, as it is %w; finish the copy or the sync, and try again", err)
	}
	t.Git.Start()
	m := &Merge{t: t, From: edits.Source{Row: entry.Row, Changes: changes, Switches: terms.Arrives}}
	if m.held, err = heldOf(t, terms.Access); err != nil {
		return nil, err
	}
	m.From.Here, m.From.Folder = entry.Row.EditsFrom == m.held.ID, folderOf(p)
	if m.work, err = edits.Open(p.Tree, terms.Limit); err != nil {
		return nil, err
	}
	arrival := arrival{m, terms}
	if terms.Arrives {
		if err := arrival.checkBranch(); err != nil {
			m.Close()
			return nil, err
		}
	}
	if terms.Access == project.ToWrite && !p.DryRun() {
		m.spared = spareAhead(t, changes)
	}
	m.Plan, err = m.work.Plan(m.From, m.held, p.Now())
	if status := t.Git.Status(); status.Git == nil && !status.TimedOut {
		err = status.Err
	}
	if terms.Arrives {
		err = arrival.explain(err)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func folderOf(p *project.Project) string { return edits.FromTop(p.Tree, ".") }

// heldOf returns what the work tree has sent and applied. If that is nothing, it starts from what a bach of format 1
// last saved or applied here.
func heldOf(t *txn.Tx, access project.Access) (*edits.Held, error) {
	held, err := t.Project.Held(access)
	if err != nil || !held.IsNew() || t.State.EditsID == "" {
		return held, err
	}
	q := index.WithEdits(false)
	q.Match = func(row format.Row) bool { return row.EditsID == t.State.EditsID && row.EditsFrom == "" }
	rows, _ := t.Project.Folder().PeekFind(q) // without them, merges start from the commit
	if len(rows) == 0 {
		return held, nil
	}
	first := rows[len(rows)-1] // the other side may have saved the same edits again
	snap := t.Project.Folder().Lookup(first.Hash)
	w, err := edits.Open(t.Project.Tree, project.LongGitTimeout)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if snap != nil && snap.Summary.Changes != nil {
		w.Inherit(edits.Source{Row: first, Changes: snap.Summary.Changes}, held, t.Project.Now()) // likewise
	}
	return held, nil
}

// Close removes the temporary files.
func (m *Merge) Close() {
	if m.work.Close(); m.spared != nil {
		m.spared()
	}
}

// HowToReach returns the git command that gets the edits' commit once they have been applied, with what it does.
// It returns "" if a branch has it already.
func (m *Merge) HowToReach() string {
	base, branch := fmt.Sprintf("%.12s", m.From.Base), m.From.Branch
	if branch == m.t.Project.Branch() {
		merge := m.adding(m.InTheWayOf(m.From.Base)) + "git merge --ff --no-edit --autostash " + base
		if m.Deferred {
			return fmt.Sprintf("`%s && bach snapshot apply %d` merges it, and brings the other edits", merge, m.From.ID)
		}
		return "`" + merge + "` merges it"
	}
	switch tip := m.work.BranchTip(branch); {
	case m.work.Descends(tip, m.From.Base):
		return ""
	case tip != "" || !m.work.IsBranchName(branch):
		branch = "carried-" + base
	}
	if m.work.BranchTip(branch) != "" {
		return ""
	}
	return "`git branch " + phrase.Quoted(branch) + " " + base + "` keeps it"
}

// adding returns a git add for files that the next command would refuse, with " && " after it, or "".
func (m *Merge) adding(paths []string) (command string) {
	for _, name := range paths {
		command = cmp.Or(command, "git add ") + phrase.Quoted(m.work.Path(name)) + " "
	}
	if command != "" {
		command += "&& "
	}
	return command
}

// Instructions returns the agent instruction files, such as AGENTS.md, that a hand-off would change.
func (m *Merge) Instructions() (paths []string) {
	for _, step := range m.Steps {
		if m.From.Line == format.HandOffLine && hosts.Instructs(step.Path) {
			paths = append(paths, step.Path)
		}
	}
	return paths
}

// Carry writes the merged files, and returns the way back if anything changes.
func (m *Merge) Carry(command string) (journal.Point, error) {
	j, err := m.t.Project.Journal(project.ToWrite, project.LongGitTimeout)
	if err != nil {
		return 0, err
	}
	defer j.Close()
	write := func() error { return m.Plan.Carry(j.GitDir(), m.From, m.t.Project.Now()) }
	moves := m.Forward != "" || m.Switch != ""
	if len(m.Steps) == 0 && !moves {
		return 0, write()
	}
	status := statusOf(m.t, j)
	if m.t.Git.Status().TimedOut {
		status = j.Workspace.Status(project.LongGitTimeout)
	}
	if err := j.Note(journal.Event{At: j.Now()}, status); err != nil {
		return 0, fmt.Errorf("nothing was changed: %w", err)
	}
	var paths []string
	for _, step := range m.Steps {
		paths = append(paths, step.Path)
	}
	const few = 20
	alone := !moves && len(paths) <= few && !strings.Contains(strings.Join(paths, "/"), ".gitignore")
	return j.Around(journal.Change{Command: command, Steps: m.Steps, Held: m.held.Excerpt(paths), Alone: alone}, write)
}
