// Package status says where projects and their sessions stand. At most it logs what is new in their transcripts.
package status

import (
	"cmp"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/pieces"
	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Report is where a project stands.
type Report struct {
	Folder    string               `json:"folder"`
	Root      string               `json:"root"`
	Exists    bool                 `json:"exists"`
	Session   string               `json:"session_id"`
	OpenTasks int                  `json:"open_tasks"`
	Notes     int                  `json:"notes"`
	Files     []format.File        `json:"active_files"`
	Unsaved   bool                 `json:"unsaved"`
	DiskBytes int64                `json:"disk_bytes"`
	Snapshots int                  `json:"snapshots"`
	Parent    *format.Row          `json:"parent"`
	Latest    *format.Row          `json:"latest"`
	Arrivals  []format.Row         `json:"arrivals"`
	Ahead     *format.Row          `json:"ahead"` // what the next session start loads
	Fork      *format.Row          `json:"fork"`  // the newest of Forks
	Problem   *project.HookProblem `json:"hook_problem"`

	Hooks []setup.HookStatus `json:"hooks"`
	// Ignored is the last hook event that bach did not recognise.
	Ignored *project.HookProblem `json:"unknown_event"`

	Line      format.Line         `json:"line"`
	Lines     []brief.Line        `json:"other_lines"`
	Forks     []format.Row        `json:"forks"`     // arrivals that are to be merged
	Elsewhere []format.Row        `json:"elsewhere"` // arrivals that no work tree here takes up
	Notices   []string            `json:"notices"`
	Request   string              `json:"request"` // of the work in hand
	Work      []work.Summary      `json:"work"`    // the open pieces, the leading one first
	Sync      *project.SyncStatus `json:"sync"`
	Edits     *brief.Edits        `json:"edits"` // carried, and still to be applied
	// UndoIsOff means that git status takes longer here than a hook can wait.
	UndoIsOff bool `json:"undo_is_off,omitzero"`

	Backup string         `json:"-"` // where the snapshots of a removed .bach are kept, if there are any
	State  *session.State `json:"-"`
	News   brief.FileNews `json:"-"`
}

// Of returns the status of this line's live state and of the snapshots.
func Of(p *project.Project) (Report, error) {
	status, err := Glance(p)
	if status.Exists {
		status.DiskBytes = p.DiskBytes()
	}
	return status, err
}

// Glance is Of without the size on disk, which takes a walk over all files.
func Glance(p *project.Project) (status Report, err error) {
	// The stored state is counted first, because the preview loads the arrivals into it.
	arrive := func(t *txn.Tx) error { return cmp.Or(status.fillStored(t), pieces.Preview(t)) }
	err = txn.View(p, txn.Options{Arrive: arrive, Audience: txn.ToPerson}, func(t *txn.Tx) error {
		story := t.Story(work.Viewer{})
		if story.Piece != nil {
			status.Work = append([]work.Summary{*story.Piece}, story.Others...)
		}
		status.Request = story.Request()
		if status.Edits == nil && status.Ahead != nil { // they are those of the work that the preview has loaded
			status.Edits = files.Waiting(t)
		}
		return nil
	})
	return status, err
}

func (status *Report) fillStored(t *txn.Tx) error {
	p, s := t.Project, t.State.Clone()
	*status = Report{
		Folder: p.Home.Path, Root: p.Root, Exists: p.Home.Exists, Session: p.Actor(s), State: s,
		OpenTasks: len(s.OpenTasks("")), Notes: len(s.Memory), Files: s.Files,
		Unsaved: t.Unsaved(), Problem: p.Diagnostics().Problem, Line: p.Home.Line, Lines: briefing.Overview(t),
		Hooks: setup.HookStatuses(p, fired(t)), Ignored: p.Diagnostics().Ignored,
	}
	if p.HasLostBach() {
		status.Backup = p.Options.Backup
	}
	status.News = files.News(t, "")
	status.UndoIsOff = status.News.UndoIsOff
	if !p.Home.Exists {
		return nil
	}
	st, err := t.Store()
	if err != nil {
		return err
	}
	status.Snapshots, status.Latest = st.Count(), st.LatestRow(p.Home.Line)
	for _, a := range st.Arrivals() {
		status.Arrivals = append(status.Arrivals, a.Row)
	}
	news := travel.ClassifyArrivals(t, st)
	status.Forks, status.Elsewhere, status.Notices = news.Forks, news.Elsewhere, news.Notices
	if len(news.Forks) > 0 {
		status.Fork = &news.Forks[0]
	}
	if news.Ahead != nil {
		status.Ahead = &news.Ahead.Row
	}
	status.Sync, status.Edits = p.SyncStatus(), files.Waiting(t)
	status.Parent, err = st.Row(s.Parent)
	return err
}

// fired returns when each host's hooks last fired, in any of the project's work trees.
func fired(t *txn.Tx) map[string]format.Time {
	last := map[string]format.Time{}
	for _, line := range t.Lines() {
		for name, at := range line.State.Fired {
			last[name] = max(last[name], at)
		}
	}
	return last
}
