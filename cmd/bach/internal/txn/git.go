package txn

import (
	"sync"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn/project"
)

// Git has git's answers about a work tree, each asked for once.
type Git struct {
	project *project.Project
	status  func() repo.Status
	edits   func() (*edits.Outgoing, error)
}

// NewGit takes the function that waits for a git status which has been started, or nil.
func NewGit(p *project.Project, status func() repo.Status) *Git {
	return &Git{project: p, status: status}
}

// Start starts git status. It is the slowest part of a save or a briefing, and
// can run while the index is checked and transcripts are read.
func (g *Git) Start() *Git {
	if g.status == nil {
		g.status = g.project.Status(g.project.Options.GitLimit)
	}
	return g
}

// Status waits for git's answer.
func (g *Git) Status() repo.Status { return g.Start().status() }

// Edits returns the work tree's uncommitted edits. Only a hook is in too much of a
// hurry to wait for a slow git.
func (g *Git) Edits() (*edits.Outgoing, error) {
	if g.edits == nil {
		g.edits = sync.OnceValues(func() (*edits.Outgoing, error) {
			if g.Status().TimedOut && g.project.Deadline.IsZero() {
				g.status = g.project.Status(project.LongGitTimeout)
			}
			return edits.List(g.project.Tree, g.Status())
		})
	}
	return g.edits()
}
