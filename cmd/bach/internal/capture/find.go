package capture

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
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

// Discover returns this work tree's transcripts, newest first, and the error for
// there being none.
func Discover(p *project.Project) (all []host.Found, none error) {
	known := map[string]bool{}
	ours := func(dir string) bool {
		if _, asked := known[dir]; !asked {
			known[dir] = serves(p, dir)
		}
		return known[dir]
	}
	var looked []string
	skipped := 0
	for _, h := range hosts.All() {
		found, where := h.Find(p.Root, ours, func(path string, err error) {
			skipped++
			if skipped <= 5 {
				p.Options.Warnf("skipping %s: %v", path, err)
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
func serves(p *project.Project, dir string) bool {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	if _, below := worktree.Below(p.Root, dir); !below {
		return dir == p.Root
	}
	tree := project.TreeOf(dir)
	return tree.Root == p.Root || !p.Home.Exists && p.GitRoot == "" && tree.GitRoot == "" && !project.IsUserHome(p.Root) && !project.Is(filepath.Join(tree.Root, project.Name))
}

// Candidates returns the sessions that Resume could take in, newest first. It writes nothing.
func Candidates(p *project.Project) (all []Candidate, err error) {
	found, none := Discover(p)
	for _, f := range found {
		feed, err := f.Skim(Setting(p))
		if err != nil {
			p.Options.Warnf("skipping %s: %v", f.Path, err)
		}
		if feed == nil || p.Home.Rules.Silences(f.ID) {
			continue
		}
		story := session.Story{Chapters: []session.Chapter{{Session: format.Session{Trail: trail.Tell([]trail.Record{feed.Event(f.ID, 0).Record})}}}}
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

// Pick returns the one transcript whose ID starts with prefix, or none if only bach has the session.
func Pick(p *project.Project, found []host.Found, prefix string) (_ []host.Found, id string, err error) {
	s, err := p.LiveState()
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
