package files

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// GitTimeout is how long a hook waits for git before the journal does without it.
const GitTimeout = time.Second

// Note has the journal look at the files, if a hook's event calls for that. status, if not nil, waits for a git
// status of the project that was started after the event.
func Note(p *project.Project, e session.Event, status func() repo.Status) error {
	event, due := journalEvent(p, e)
	if !due || p.GitRoot == "" || p.SwitchedOff("checkpoints") {
		return nil
	}
	j, err := p.Journal(project.ToWrite, GitTimeout)
	if err != nil {
		return err
	}
	defer j.Close()
	if status == nil || p.Root != p.GitRoot {
		status = func() repo.Status { return j.Workspace.Status(GitTimeout)() }
	}
	return cmp.Or(j.Note(event, status), logWritten(p, j.Written))
}

// logWritten tells the sessions' logs which files their commands have changed, as that is work too. What git does,
// as by a stash pop, says nothing of whose work it is.
func logWritten(p *project.Project, written []journal.Writing) error {
	for _, w := range written {
		line := shell.Parse(w.About)
		if !p.Home.Exists || w.Session == "" || line.RunsGit() && !line.Edits() {
			continue
		}
		e := session.Event{Kind: session.Wrote, At: p.Now(), Session: w.Session, Branch: p.Branch()}
		for _, name := range w.Paths {
			if path, inside := p.Rel(filepath.Join(p.GitRoot, name)); inside && len(e.Paths) < session.MostPaths &&
				!secret.InFile([]byte(path)) {
				e.Paths = append(e.Paths, path)
			}
		}
		if len(e.Paths) == 0 && (len(w.Paths) > 0 || !line.Edits() || !line.RunsGit()) { // else it has committed them too
			continue
		}
		flush, err := p.Independent().Log(&e)
		if err == nil {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// journalEvent translates a hook's event, or reports false if it does not concern the files.
func journalEvent(p *project.Project, e session.Event) (event journal.Event, due bool) {
	event = journal.Event{At: cmp.Or(e.At, p.Now()), Session: e.Session, Subagent: e.Reach.Agent}
	switch e.Kind {
	case session.Prompt:
		event.Moment, event.About, event.Digest = journal.AtPrompt, session.About(e.Said(format.PromptEntry)), e.Digest
		if len(e.Heard) == 0 { // the host's own words begin no turn
			event.Moment = journal.AtTurnEnd
		}
		if e.Reach.Unannounced {
			event.Effect = journal.Writes
		}
	case session.Shell:
		line := shell.Parse(e.Reach.Command)
		event.Moment, event.Effect = journal.BeforeCommand, effectOf(line)
		event.Targets = inWorkTree(p, existing(Resolve(e.Reach.Dir, line.Targets())))
		event.Filled = inWorkTree(p, Resolve(e.Reach.Dir, line.Filled()))
		if about := e.Said(format.CommandEntry); about != trail.UnnamedCommand {
			event.About = phrase.Shorten(about, 160)
		}
	case session.Editing, session.Tool:
		event.Moment, event.Files = journal.BeforeEdit, inWorkTree(p, e.Reach.Files)
		if e.Kind == session.Tool {
			event.Moment = journal.AfterEdit
		}
		if e.Reach.Whole {
			event.Targets = event.Files
		}
		return event, len(event.Files) > 0
	case session.Reply, session.Halt:
		event.Moment = journal.AtTurnEnd
	default:
		return event, false
	}
	return event, true
}

func effectOf(line shell.CommandLine) journal.Effect {
	switch {
	case line.MayDiscard():
		return journal.Writes
	case line.OnlyLooks():
		return journal.Reads
	}
	return journal.Checks
}

// Resolve returns the files that some words of a command line name, given where it starts.
func Resolve(dir string, words []string) (paths []string) {
	const most = 500
	home, _ := os.UserHomeDir() // without one, no such word names a file
	known := strings.NewReplacer("${HOME}", home, "$HOME", home, "${PWD}", dir, "$PWD", dir)
	for _, word := range words {
		if word == "~" || strings.HasPrefix(word, "~/") {
			word = home + word[1:]
		}
		if word = known.Replace(word); !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		matches := []string{word}
		if _, err := os.Lstat(word); err != nil && strings.ContainsAny(word, "*?[") {
			matches, _ = filepath.Glob(word) // a bad pattern matches nothing
		}
		paths = append(paths, matches...)
	}
	return paths[:min(len(paths), most)]
}

func existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
}

// inWorkTree returns the paths that lie in the project's work tree, from its root. One that holds all of it is ".".
// A link stands also for the file that it leads to, which is what a tool writes.
func inWorkTree(p *project.Project, paths []string) (names []string) {
	tree := worktree.Tree{Root: p.GitRoot}
	for _, path := range paths {
		real, err := filepath.EvalSymlinks(path)
		if _, above := worktree.Below(real, p.GitRoot); err == nil && (above || real == p.GitRoot) {
			names = append(names, ".")
		}
		for _, spelling := range slices.Compact([]string{path, cmp.Or(real, path)}) {
			if name, inside := tree.Rel(spelling); inside && edits.Writable(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// statusOf returns git's status of the whole work tree. It reuses the transaction's if the project is at the
// tree's root.
func statusOf(t *txn.Tx, j *journal.Journal) func() repo.Status {
	if t.Project.Root == t.Project.GitRoot {
		return t.Git.Status
	}
	return func() repo.Status { return j.Workspace.Status(t.Project.Options.GitLimit)() }
}

// Tie gives a manual snapshot a checkpoint. A failure is only a warning, as the snapshot is valid without one.
func Tie(t *txn.Tx, row format.Row) {
	if t.Project.GitRoot == "" || t.Git.Status().Git == nil || t.Project.SwitchedOff("checkpoints") {
		return
	}
	j, err := t.Project.Independent().Journal(project.ToWrite, t.Project.Options.GitLimit)
	if err == nil {
		defer j.Close()
		about := fmt.Sprintf("snapshot %d", row.ID)
		err = j.Note(journal.Event{Moment: journal.AtSnapshot, At: j.Now(), About: about, Snapshot: row.Order},
			statusOf(t, j))
	}
	if err != nil {
		t.Project.Options.Warnf("snapshot %d has no checkpoint: %v", row.ID, err)
	}
}
