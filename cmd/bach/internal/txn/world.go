package txn

import (
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// world answers the questions of package work, each at most once in a transaction.
type world struct {
	line                  *Line
	branch, defaultBranch func() string
	fateOf                func(branch string) repo.BranchFate
	alive                 map[string]bool
}

func newWorld(l *Line) *world {
	p := l.Project
	return &world{
		line: l, branch: sync.OnceValue(p.Branch), defaultBranch: sync.OnceValue(p.DefaultBranch),
		fateOf: p.Fates(p.Options.GitLimit), alive: map[string]bool{},
	}
}

func (w *world) Now() format.Time                          { return w.line.Project.Now() }
func (w *world) Abridged(x session.Session) []format.Entry { return w.line.Trails.Abridged(x) }
func (w *world) Branch() string                            { return w.line.Project.Home.Rules.Text(w.branch()) }
func (w *world) DefaultBranch() string                     { return w.defaultBranch() }

func (w *world) FateOf(branch string) repo.BranchFate {
	if w.line.Trails.detached || strings.Contains(branch, secret.Masked) {
		return repo.BranchFate{Exists: true}
	}
	return w.fateOf(branch)
}

// Uncommitted goes by the files that agents edited where git cannot say, and counts
// those too whose edits are on another machine.
func (w *world) Uncommitted() []format.File {
	if w.line.Project.Root == "" {
		return nil
	}
	status := w.line.git.Status()
	files := slices.Clone(status.Dirty)
	for _, f := range w.line.State.Files {
		if f.SessionID != "" && (status.Git == nil || (w.line.State.Restored || w.line.Trails.detached) && !f.Clean) {
			files = append(files, f)
		}
	}
	return files
}

func (w *world) Alive(x session.Session) bool {
	alive, known := w.alive[x.ID]
	if !known {
		h, err := hosts.Named(x.Host)
		alive = process.Alive(x.Process) || err == nil && h.Alive != nil && h.Alive(x.ID)
		w.alive[x.ID] = alive
	}
	return alive && !w.line.Trails.detached
}
