package project

import (
	"sync"

	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/worktree"
)

// AskGit starts git status. It is the slowest part of a save or a briefing, and
// can run while the index is checked and transcripts are read.
func (t *Tx) AskGit() {
	if t.status == nil {
		t.status = t.Tree.Status(t.Options.GitLimit)
	}
}

// GitStatus waits for git's answer.
func (t *Tx) GitStatus() worktree.Status {
	t.AskGit()
	return t.status()
}

// Again returns a new turn, which need not ask git what this one has.
func (t *Tx) Again() *Tx {
	next := t.Begin()
	next.status = t.status
	return next
}

// Edits returns the work tree's uncommitted edits. Only a hook is in too much of a
// hurry to wait for a slow git.
func (t *Tx) Edits() (*edits.Draft, error) {
	if t.edits == nil {
		t.edits = sync.OnceValues(func() (*edits.Draft, error) {
			if t.GitStatus().TimedOut && t.Deadline.IsZero() {
				t.status = t.Tree.Status(LongGit)
			}
			return edits.List(t.Tree, t.GitStatus())
		})
	}
	return t.edits()
}
