package files

import (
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
)

// A Merge is a snapshot's edits, ready to be put into the work tree.
type Merge struct {
	*edits.Plan
	from edits.Source
	work *edits.Workspace
	held *edits.Held
	t    *txn.Tx
}

// Prepare works out what applying a snapshot would do. Close must follow.
func Prepare(t *txn.Tx, entry store.Fetched, access project.Access, limit time.Duration) (*Merge, error) {
	changes, err := t.Project.Folder().Patches(*entry.Snapshot.Summary.Changes)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, as it is %w; finish the copy or run bach sync, and try again", err)
	}
	if status := t.Git.Status(); status.Git == nil && !status.TimedOut && t.Project.GitRoot != "" {
		return nil, status.Err
	}
	w, err := edits.Open(t.Project.Tree, limit)
	if err != nil {
		return nil, err
	}
	held, err := t.Project.Held(access)
	if err != nil {
		w.Close()
		return nil, err
	}
	source := edits.Source{Row: entry.Row, Changes: changes, Here: entry.Row.EditsFrom == held.ID}
	m := &Merge{from: source, work: w, held: held, t: t}
	if m.Plan, err = w.Plan(m.from, held, t.Project.Now()); err != nil {
		w.Close()
		return nil, err
	}
	return m, nil
}

// Close removes the temporary files.
func (m *Merge) Close() { m.work.Close() }

// HowToReach returns the command that brings in the commit which the edits were made on.
func (m *Merge) HowToReach() string {
	switch base := m.from.Base[:min(len(m.from.Base), 12)]; {
	case m.from.Branch == m.t.Project.Branch() || m.from.Branch == "" || strings.HasPrefix(m.from.Branch, "-"):
		return "git merge " + base
	case len(m.from.Pack) > 0:
		return "git switch -c " + phrase.Quoted(m.from.Branch) + " " + base
	}
	return "git switch " + phrase.Quoted(m.from.Branch)
}

// Instructions returns the agent instruction files, such as AGENTS.md, that a hand-off would change.
func (m *Merge) Instructions() (paths []string) {
	for _, step := range m.Steps {
		if m.from.Line == format.HandOffLine && hosts.Instructs(step.Path) {
			paths = append(paths, step.Path)
		}
	}
	return paths
}

// Carry writes the merged files, and returns the way back if there are any.
func (m *Merge) Carry() (journal.Point, error) {
	j, err := m.t.Project.Journal(project.ToWrite, project.LongGitTimeout)
	if err != nil {
		return 0, err
	}
	defer j.Close()
	write := func() error { return m.Plan.Carry(j.GitDir(), m.from, m.t.Project.Now()) }
	if len(m.Steps) == 0 {
		return 0, write()
	}
	if err := j.Look(); err != nil {
		return 0, fmt.Errorf("nothing was changed: %w", err)
	}
	var paths []string
	for _, step := range m.Steps {
		paths = append(paths, step.Path)
	}
	return j.Around(journal.Change{Command: "bach snapshot apply", Steps: m.Steps, Held: m.held.Excerpt(paths)}, write)
}
