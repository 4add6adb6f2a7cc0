package files

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/checkpoint"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Merge is a snapshot's edits, ready to be put into the work tree.
type Merge struct {
	*edits.Plan
	from edits.Source
	work *edits.Workspace
	t    *txn.Tx
}

// Prepare works out what applying a snapshot would do. Close must follow.
func Prepare(t *txn.Tx, entry store.Fetched, limit time.Duration) (*Merge, error) {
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
	held := edits.ReadHeld(t.Project.Disk(), t.Project.GitRoot, t.Project.Home.Rules)
	source := edits.Source{Row: entry.Row, Changes: changes, Here: entry.Row.EditsFrom == held.ID}
	m := &Merge{from: source, work: w, t: t}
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

const applyCommand = "bach snapshot apply"

// Carry takes a checkpoint, writes the merged files, and returns the checkpoint.
func (m *Merge) Carry() (checkpoint.Point, error) {
	s, err := open(m.t.Project, project.LongGitTimeout, false)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	s.Snapshots = func() (map[int64]bool, error) { return nil, errors.ErrUnsupported } // t has the index locked
	return s.Around(applyCommand, m.Steps, func() error { return m.Plan.Carry(m.from, m.t.Project.Now()) })
}
