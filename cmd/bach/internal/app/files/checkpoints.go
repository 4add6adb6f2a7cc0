package files

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/checkpoint"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

func open(p *project.Project, limit time.Duration, dryRun bool) (*checkpoint.Store, error) {
	if p.GitRoot == "" {
		return nil, fmt.Errorf("there are no checkpoints outside git, and %s is not in a repository", p.Root)
	}
	w, err := edits.Open(p.Tree, limit)
	if err != nil {
		return nil, err
	}
	s, err := checkpoint.Open(w, checkpoint.Options{
		Disk: p.Options.Disk, Rules: p.Home.Rules, Now: p.Now, Wait: p.Options.LockTimeout(), DryRun: dryRun,
		Snapshots: func() (map[int64]bool, error) { return manualSnapshots(p) },
	})
	if err != nil {
		w.Close()
	}
	return s, err
}

// manualSnapshots reads the index without its lock, which this process may hold.
func manualSnapshots(p *project.Project) (map[int64]bool, error) {
	orders := map[int64]bool{}
	err := p.Folder().PeekRows(func(row format.Row) bool {
		orders[row.Order] = row.Type == format.Manual
		return true
	})
	return orders, err
}

// statusOf returns git's status of the whole work tree. It reuses the transaction's if the project is at the
// tree's root.
func statusOf(t *txn.Tx, s *checkpoint.Store) repo.Status {
	if t.Project.Root == t.Project.GitRoot {
		return t.Git.Status()
	}
	return s.Workspace.Status(t.Project.Options.GitLimit)()
}

// GitTimeout is how long a hook's checkpoint waits for git.
const GitTimeout = time.Second

// Checkpoint takes a checkpoint if a hook's event calls for one. status, if not nil, waits for a git status
// of the project that was started after the event.
func Checkpoint(p *project.Project, e session.Event, status func() repo.Status) error {
	why, due := checkpointCause(e)
	if !due || p.GitRoot == "" || p.ConfigIsFalse("bach", "checkpoints", p.Options.GitLimit) {
		return nil
	}
	if p.Home.Rules.Silences(e.Session) {
		why.About = ""
	}
	s, err := open(p, GitTimeout, false)
	if err != nil {
		return err
	}
	defer s.Close()
	if e.Kind == session.Shell && s.Slow() && !trail.Command(e.Heard[0].Entry).MayDiscard() {
		return nil
	}
	if status == nil || p.Root != p.GitRoot {
		status = func() repo.Status { return s.Workspace.Status(GitTimeout)() }
	}
	if e.Kind != session.Tool {
		_, err = s.Take(status(), why)
		return err
	}
	var paths []string
	for _, f := range e.Files {
		paths = append(paths, edits.FromTop(p.Tree, f.Path))
	}
	return s.TakeEdit(paths, why, status)
}

// checkpointCause reports whether an event calls for a checkpoint, and says what that is about.
func checkpointCause(e session.Event) (why checkpoint.Occasion, due bool) {
	why.Session = e.Session
	switch e.Kind {
	case session.Prompt:
		why.Kind, why.About = checkpoint.Prompt, session.About(e.Said(format.PromptEntry))
	case session.Shell:
		why.Kind, why.About = checkpoint.Command, phrase.Shorten(e.Said(format.CommandEntry), 160)
	case session.Reply, session.Halt:
		why.About = "the end of a turn"
	case session.Tool:
		why.About = "an edit"
		return why, len(e.Files) > 0
	default:
		return why, false
	}
	return why, true
}

// Tie takes a checkpoint and links a manual snapshot to it. A failure is only a warning, as the snapshot is
// valid without one.
func Tie(t *txn.Tx, row format.Row) {
	if t.Project.GitRoot == "" || t.Git.Status().Git == nil {
		return
	}
	s, err := open(t.Project.Independent(), t.Project.Options.GitLimit, false)
	if err == nil {
		defer s.Close()
		_, err = s.Take(statusOf(t, s), checkpoint.Occasion{About: fmt.Sprintf("snapshot %d", row.ID)})
	}
	if err == nil {
		err = s.Tie(row.Order)
	}
	if err != nil {
		t.Project.Options.Warnf("snapshot %d has no checkpoint: %v", row.ID, err)
	}
}

// A Point is a checkpoint as it is listed.
type Point struct {
	Point    string          `json:"point"`
	At       format.Time     `json:"at"`
	About    string          `json:"about"`
	Files    []string        `json:"files"` // that changed since the one before
	Kind     checkpoint.Kind `json:"-"`
	Discards bool            `json:"discards,omitzero"`
	By       string          `json:"-"` // the command that discarded
	Lost     []string        `json:"-"` // what it discarded
}

// Points returns the checkpoints, newest first.
func Points(p *project.Project) (all []Point, err error) {
	s, err := open(p, project.LongGitTimeout, true)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for c := range s.All() {
		if c.Point != 0 {
			changed := slices.AppendSeq(c.Unset, maps.Keys(c.Set))
			slices.Sort(changed)
			all = append(all, Point{
				Point: c.Point.String(), At: c.At, About: c.About, Files: changed, Kind: c.Kind,
				Discards: len(c.Discarded) > 0, By: c.By, Lost: c.Discarded,
			})
		}
	}
	slices.Reverse(all)
	return all, nil
}
