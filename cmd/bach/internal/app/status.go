package app

import (
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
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
	Fork      *format.Row       `json:"fork"`  // an arrival that is to be merged
	Problem   *home.HookProblem `json:"hook_problem"`

	State *session.State `json:"-"`
}

// Status looks at the live state and the snapshots.
func (p *Project) Status() (Status, error) {
	s, err := p.State()
	if err != nil {
		return Status{}, err
	}
	status := Status{
		Folder: p.Home.Path, Root: p.Root, Exists: p.Home.Exists, Session: p.Actor(s), State: s,
		OpenTasks: len(s.OpenTasks("")), Notes: len(s.Memory), Files: s.Files,
		Unsaved: p.Unsaved(s), Problem: p.Home.Problem(p.now()),
	}
	if !p.Home.Exists {
		return status, nil
	}
	err = p.WithStore(func(st *store.Store) error {
		status.Snapshots, status.Arrivals = st.Count(), st.Arrivals()
		if status.Parent, err = st.Row(s.Parent); err != nil {
			return err
		}
		if status.Latest, err = st.LatestRow(); err != nil || s.Blank() {
			status.Ahead = status.Latest
			return err
		}
		status.Ahead, status.Fork, err = p.arrival(st, s)
		return err
	})
	return status, err
}
