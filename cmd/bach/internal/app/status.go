package app

import (
	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Status is where a project stands.
type Status struct {
	Folder    string            `json:"folder"`
	Root      string            `json:"root"`
	Exists    bool              `json:"exists"`
	Session   string            `json:"session_id"`
	OpenTasks int               `json:"open_tasks"`
	Notes     int               `json:"notes"`
	Files     []format.File     `json:"active_files"`
	Unsaved   bool              `json:"unsaved"`
	Snapshots int               `json:"snapshots"`
	Parent    *format.Row       `json:"parent"`
	Latest    *format.Row       `json:"latest"`
	Arrivals  []format.Row      `json:"arrivals"`
	Ahead     *format.Row       `json:"ahead"` // what the next session start loads
	Fork      *format.Row       `json:"fork"`  // the newest of Forks
	Problem   *home.HookProblem `json:"hook_problem"`

	Hooks []Wiring `json:"hooks"`
	// Ignored is the last event of a host's that bach does not know.
	Ignored *home.HookProblem `json:"unknown_event"`

	Line      format.Line  `json:"line"`
	Lines     []brief.Line `json:"other_lines"`
	Forks     []format.Row `json:"forks"`     // arrivals that are to be merged
	Elsewhere []format.Row `json:"elsewhere"` // arrivals that no work tree here takes up
	Notices   []string     `json:"notices"`
	Request   string       `json:"request"` // of the work in hand
	Sync      *SyncStatus  `json:"sync"`
	Edits     *brief.Edits `json:"edits"` // carried, and still to be applied

	State *session.State `json:"-"`
}

// Status looks at this line's live state and at the snapshots.
func (p *Project) Status() (status Status, err error) {
	err = p.rehearse(func(t *tx) error {
		s := t.state
		status = Status{
			Folder: p.Home.Path, Root: p.Root, Exists: p.Home.Exists, Session: p.Actor(s), State: s,
			OpenTasks: len(s.OpenTasks("")), Notes: len(s.Memory), Files: s.Files,
			Unsaved: p.Unsaved(s), Problem: p.Home.Problem(p.now()), Line: p.Home.Line, Lines: t.overview(),
			Hooks: p.wirings(s), Ignored: p.Home.Unknown(p.now()),
		}
		if !p.Home.Exists {
			return nil
		}
		st, err := t.store()
		if err != nil {
			return err
		}
		status.Snapshots, status.Latest = st.Count(), st.LatestRow(p.Home.Line)
		for _, a := range st.Arrivals() {
			status.Arrivals = append(status.Arrivals, a.Row)
		}
		news := t.sortArrivals(st)
		if status.Forks, status.Elsewhere, status.Notices = news.forks, news.elsewhere, news.notices; len(news.forks) > 0 {
			status.Fork = &news.forks[0]
		}
		if news.ahead != nil {
			status.Ahead = &news.ahead.Row
		}
		status.Request, status.Sync, status.Edits = s.Story("", p.Branch(), t.trail).Request(), p.syncStatus(), t.waiting()
		status.Parent, err = st.Row(s.Parent)
		return err
	})
	return status, err
}
