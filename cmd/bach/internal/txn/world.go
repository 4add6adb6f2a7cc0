package txn

import (
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/process"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// world answers the questions of package work, each at most once in a transaction.
type world struct {
	line                  *Line
	branch, defaultBranch func() string
	branches              *worktree.Branches
	stashes               func() []repo.Stash
	stashed               map[string][]string
	alive                 map[string]bool
	spent                 time.Duration // on finding out what is merged
}

func newWorld(l *Line) *world {
	p := l.Project
	return &world{
		line: l, branch: sync.OnceValue(p.Branch), defaultBranch: sync.OnceValue(p.DefaultBranch),
		branches: p.Branches(p.Options.GitLimit), stashes: sync.OnceValue(p.DatedStashes),
		stashed: map[string][]string{}, alive: map[string]bool{},
	}
}

func (w *world) Now() format.Time                          { return w.line.Project.Now() }
func (w *world) Abridged(x session.Session) []format.Entry { return w.line.Trails.Abridged(x) }
func (w *world) Branch() string                            { return w.line.Project.Home.Rules.Text(w.branch()) }
func (w *world) DefaultBranch() string                     { return w.defaultBranch() }

// knows reports whether git here has anything to say about a branch of the state's.
func (w *world) knows(branch string) bool {
	return !w.line.Trails.detached && !strings.Contains(branch, secret.Masked)
}

func (w *world) FateOf(branch string) repo.BranchFate {
	if !w.knows(branch) {
		return repo.BranchFate{Exists: true}
	}
	return w.branches.FateOf(branch)
}

func (w *world) HasHad(branch string) bool {
	p := w.line.Project
	names := func(s repo.Switch) bool { return s.From == branch || s.To == branch }
	return w.knows(branch) && p.GitRoot != "" && (w.FateOf(branch).Exists || slices.ContainsFunc(p.Switches(), names))
}

func (w *world) Renamed(branch string, since format.Time) string {
	if !w.knows(branch) {
		return ""
	}
	return w.branches.Renamed(branch, since)
}

// Merged leaves the rest to the next transaction once it has used up the time of one call of git.
func (w *world) Merged(branch string) (last *repo.Commit, known bool) {
	if !w.knows(branch) || w.spent > w.line.Project.Options.GitLimit {
		return nil, false
	}
	began := time.Now()
	last, err := w.branches.Merged(branch)
	w.spent += time.Since(began)
	return last, err == nil
}

func (w *world) Committed(branch string, since format.Time, others ...string) (files []string, known bool) {
	if !w.knows(branch) {
		return nil, false
	}
	files, err := w.branches.Committed(branch, since, others...)
	return files, err == nil
}

func (w *world) Stashes() []repo.Stash {
	if w.line.Trails.detached || w.line.Project.GitRoot == "" {
		return nil
	}
	return w.stashes()
}

func (w *world) Stashed(commit string) (files []string, known bool) {
	if files, known = w.stashed[commit]; known {
		return files, true
	}
	files, err := w.branches.Stashed(commit)
	if err == nil {
		w.stashed[commit] = files
	}
	return files, err == nil
}

func (w *world) Dirty() (files []format.File, known bool) {
	if w.line.Project.Root == "" {
		return nil, true
	}
	status := w.line.git.Status()
	return status.Dirty, status.Git != nil && !w.line.Trails.detached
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
