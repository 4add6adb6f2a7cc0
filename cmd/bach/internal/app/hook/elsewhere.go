package hook

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
)

// A Workspace is the folders, other than the hook's own project, that an agent has open.
type Workspace struct {
	Folders []string
	Global  bool // the hook is the user's own, for all projects
	// Event returns what the hook's payload means to another project.
	Event func(*project.Project) (session.Event, bool)
}

// Elsewhere sees to the work trees other than p's that an event bears on. The journal of a workspace's folder notes
// every event, and so does its .bach if it is to have one. Where bach is in use, any other tree's journal notes
// the calls that reach into it.
func Elsewhere(p *project.Project, e session.Event, ws Workspace) (err error) {
	const most = 8
	seen := []string{p.GitRoot}
	for i, dir := range slices.Concat(ws.Folders, reached(e)) {
		root := worktree.Enclosing(dir)
		if root == "" || slices.Contains(seen, root) || len(seen) > most {
			continue
		}
		seen = append(seen, root)
		q, unreadable := project.Find(dir, p.Options)
		if unreadable != nil || q.GitRoot != root && slices.Contains(seen, q.GitRoot) || !q.Enabled() {
			continue
		}
		inWorkspace, isEdit := i < len(ws.Folders), len(e.Reach.Files) > 0
		switch {
		case inWorkspace && !slices.Contains([]session.Kind{session.Start, session.Compact, session.Wake}, e.Kind) &&
			q.ShouldRecord(e.Kind, ws.Global):
			if there, ok := ws.Event(q); ok {
				_, problem := Record(q, there) // the session is briefed on its first folder alone
				err = errors.Join(err, problem)
			}
		case inWorkspace, q.Home.Exists && !q.CameWithClone(), isEdit && ws.Global && !project.IsUserHome(root):
			err = errors.Join(err, files.Note(q, e, nil))
		}
	}
	return err
}

// reached returns the directories that an event's call names.
func reached(e session.Event) (dirs []string) {
	paths := e.Reach.Files
	if e.Kind == session.Shell {
		line := shell.Parse(e.Reach.Command)
		paths = files.Resolve(e.Reach.Dir, slices.Concat([]string{"."}, line.Places(), line.Targets(), line.Filled()))
	}
	for _, path := range paths {
		for dir := range worktree.Upward(path) {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				real, _ := filepath.EvalSymlinks(dir) // it has just been followed
				dirs = append(dirs, real)
				break
			}
		}
	}
	return slices.Compact(dirs)
}

// NoteWithoutHome keeps a journal going whose project has lost its .bach, as by git clean.
func NoteWithoutHome(p *project.Project, e session.Event) error {
	if p.Home.Exists || p.GitRoot == "" || !p.HasJournal() {
		return nil
	}
	return files.Note(p, e, nil)
}
