package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A Candidate is a session that a host's own folders have.
type Candidate struct {
	Session   string      `json:"session_id"`
	Host      string      `json:"host"`
	Branch    string      `json:"branch"`
	UpdatedAt format.Time `json:"updated_at"`
	Request   string      `json:"request"`
}

// discover returns this work tree's transcripts, newest first, and the error for
// there being none.
func (p *Project) discover() (all []host.Found, none error) {
	known := map[string]bool{}
	ours := func(dir string) bool {
		if _, asked := known[dir]; !asked {
			known[dir] = p.serves(dir)
		}
		return known[dir]
	}
	var looked []string
	skipped := 0
	for _, h := range hosts.All() {
		found, where := h.Find(p.Root, ours, func(path string, err error) {
			if skipped++; skipped <= 5 {
				p.opts.Warnf("skipping %s: %v", path, err)
			}
		})
		all, looked = append(all, found...), append(looked, where)
	}
	slices.SortStableFunc(all, func(a, b host.Found) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(f host.Found) bool {
		again := seen[f.ID]
		seen[f.ID] = true
		return again
	})
	return all, fmt.Errorf("found no session of %s; looked in %s", p.Root, strings.Join(looked, ", "))
}

// serves reports whether a session that ran in dir is this work tree's.
func (p *Project) serves(dir string) bool {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	if _, below := worktree.Below(p.Root, dir); !below {
		return dir == p.Root
	}
	_, tree := home.Find(dir, true)
	return tree.Root == p.Root || !p.Home.Exists && p.GitRoot == "" && tree.GitRoot == "" && !home.IsUserHome(p.Root) && !home.Is(filepath.Join(tree.Root, home.Name))
}

// Candidates returns the sessions that Resume could take in, newest first. It writes nothing.
func (p *Project) Candidates() (all []Candidate, err error) {
	found, none := p.discover()
	for _, f := range found {
		feed, err := f.Skim(p.Setting())
		if err != nil {
			p.opts.Warnf("skipping %s: %v", f.Path, err)
		}
		if feed == nil || p.Home.Rules.Silences(f.ID) {
			continue
		}
		story := session.Story{Chapters: []session.Chapter{{Session: format.Session{Trail: trail.Tell([]trail.Record{feed.Record()})}}}}
		if request := story.Request(); request != "" {
			all = append(all, Candidate{f.ID, f.Host.Name, feed.Branch, f.UpdatedAt, session.Capture(request)})
		}
	}
	if len(all) == 0 {
		return nil, none
	}
	for i := len(all) - 2; i >= 0; i-- {
		if all[i].Request == phrase.CarryOn { // those are bach's words
			all[i].Request = all[i+1].Request
		}
	}
	return all, nil
}

// A ResumeRequest says which session to take in, and for whom.
type ResumeRequest struct {
	Session string // the start of an ID; empty for the latest
	In      string // the host that is about to be started with the briefing, if any
	DryRun  bool
}

// Resume takes a session in from its host's transcript, and returns the briefing.
func (p *Project) Resume(req ResumeRequest) (facts *brief.Facts, err error) {
	found, none := p.discover()
	if req.Session != "" {
		if found, req.Session, err = p.pick(found, req.Session); err != nil {
			return nil, err
		}
	}
	if p.AutoSync() && !req.DryRun {
		p.exchangeSoon(3 * time.Second)
		p.Home.Exists = home.Is(p.Home.Path)
	}
	if len(found) == 0 && !p.Home.Exists {
		return nil, none
	}
	if !p.Home.Exists && home.IsUserHome(p.Root) { // where a .bach would serve all that lies below
		req.DryRun = true
	}
	err = p.attempt(req.DryRun, func(t *tx) (err error) {
		b := brief.Facts{Lead: req.Session}
		if t.catchUp(); !req.DryRun {
			err = t.pickUp(&b)
		}
		t.takeIn(found)
		if x := t.state.Session(req.Session); x != nil { // so that later briefings go on from it too
			t.state.Touch(x.ID, x.Host, x.Branch, x.UpdatedAt)
		}
		lead := t.state.Story(req.Session, p.Branch(), t.trail).Lead()
		if lead == nil && err == nil && len(t.state.Tasks)+len(t.state.Memory)+len(b.Forks) > 0 {
			return fmt.Errorf("%w; bach startup tells of the tasks, notes and snapshots that are here", none)
		}
		if lead == nil || err != nil {
			return cmp.Or(err, none)
		}
		b.Restored, b.Files, b.Drift = t.state.Restored, slices.Clone(t.state.Files), t.drift()
		if t.Unsaved(t.state) && !req.DryRun {
			b.Recovered, err = t.autoSave(format.OnRecovery, t.state.Session(lead.ID), "")
		}
		if facts = t.facts("", session.Fresh, b); req.In != "" {
			t.state.Handover = &session.Handover{Host: req.In, Session: lead.ID, At: p.now()}
		}
		return err
	})
	return facts, err
}

// pick returns the one transcript whose ID starts with prefix, or none if only bach has the session.
func (p *Project) pick(found []host.Found, prefix string) (_ []host.Found, id string, err error) {
	s, err := p.State()
	if err != nil {
		return nil, "", err
	}
	for _, f := range found {
		s.Sessions = append(s.Sessions, session.Session{Session: format.Session{ID: f.ID}})
	}
	if id, err = s.ExpandSession(prefix); err != nil {
		if _, notHost := hosts.Named(prefix); notHost == nil {
			return nil, "", fmt.Errorf("no session matches %q; to carry on in that host: bach resume --in %[1]s", prefix)
		}
		return nil, "", fmt.Errorf("%w; see bach resume --list", err)
	}
	return slices.DeleteFunc(found, func(f host.Found) bool { return f.ID != id }), id, nil
}
