package project

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/process"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/work"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// world answers the questions of package work, each at most once in a turn.
type world struct {
	*Tx
	branch, defaultBranch func() string
	fateOf                func(branch string) worktree.BranchFate
	alive                 map[string]bool
}

// Board returns the line's pieces of work.
func (t *Tx) Board() work.Board {
	if t.world == nil {
		t.world = &world{t, sync.OnceValue(t.Branch), sync.OnceValue(t.DefaultBranch), t.Fates(t.Options.GitLimit), map[string]bool{}}
	}
	return work.Board{State: t.State, World: t.world}
}

func (w *world) Branch() string        { return w.Home.Rules.Text(w.branch()) }
func (w *world) DefaultBranch() string { return w.defaultBranch() }

func (w *world) FateOf(branch string) worktree.BranchFate {
	if w.detached || strings.Contains(branch, secret.Masked) {
		return worktree.BranchFate{Exists: true}
	}
	return w.fateOf(branch)
}

// Uncommitted goes by the files that agents edited where git cannot say, and counts
// those too whose edits are on another machine.
func (w *world) Uncommitted() []format.File {
	if w.Root == "" {
		return nil
	}
	status := w.GitStatus()
	files := slices.Clone(status.Dirty)
	for _, f := range w.State.Files {
		if f.SessionID != "" && (status.Git == nil || (w.State.Restored || w.detached) && !f.Clean) {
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
	return alive && !w.detached
}

// Story returns what a viewer in the working directory is told.
func (t *Tx) Story(v work.Viewer) work.Story {
	v.Folder = cmp.Or(v.Folder, t.FolderOf(t.Dir))
	return t.Board().Tell(v)
}

// InheritNotes moves to the main line the notes of each work tree whose branch has been merged.
func (t *Tx) InheritNotes() {
	if t.Home.Line != format.MainLine {
		return
	}
	for _, other := range t.OtherLines() {
		if len(other.State.Memory) == 0 || len(other.State.Sessions) == 0 {
			continue
		}
		branch := cmp.Or(other.Branch(), other.State.Sessions[0].Branch)
		fate := t.Board().FateOf(branch)
		if branch != "" && branch != t.DefaultBranch() && (fate.MergedCommitAt != 0 || !fate.Exists) {
			t.State.Inherit(other.State)
			other.Altered = true
		}
	}
}

// AskBranches starts to find out what has become of the open pieces' branches, while git is at work.
func (t *Tx) AskBranches() {
	var branches []string
	for _, p := range t.State.Work {
		if !p.Done() && p.Branch != "" {
			branches = append(branches, p.Branch)
		}
	}
	if len(branches) < 2 {
		return
	}
	fateOf := t.Board().FateOf
	parallel.Go(func() error {
		for _, branch := range branches {
			fateOf(branch)
		}
		return nil
	})
}
