package app

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/format"
	"bach/format/durable"
)

// The list of projects has a line for each work tree that bach has written to. It can
// be lost without harm, so nothing that goes wrong with it fails a command.

// ListFile returns the path of this user's list, or "".
func ListFile() string {
	dir := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); dir == "" && err == nil {
		dir = filepath.Join(home, ".local", "state")
	}
	if runtime.GOOS == "windows" {
		dir = cmp.Or(os.Getenv("XDG_STATE_HOME"), os.Getenv("LocalAppData"))
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "bach", "projects")
}

func (p *Project) register() {
	if p.opts.ListFile == "" || p.Root == "" {
		return
	}
	text, err := os.ReadFile(p.opts.ListFile)
	line, disk := []byte(strconv.Quote(p.Root)+"\n"), p.opts.Disk.Unflushed()
	if err != nil && disk.Batch().MkdirAll(filepath.Dir(p.opts.ListFile)) == nil {
		if f, err := os.OpenFile(p.opts.ListFile, os.O_CREATE, 0o600); err == nil {
			f.Close()
			durable.Inherit(p.opts.ListFile)
		}
	}
	if !bytes.Contains(text, line) {
		disk.Append(p.opts.ListFile, line)
	}
}

// known returns this project and the listed ones that are still where they were.
func (p *Project) known() []*Project {
	text, _ := os.ReadFile(p.opts.ListFile)
	roots := []string{p.Root}
	for line := range strings.Lines(string(text)) {
		if root, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	all := make([]*Project, len(roots))
	p.opts.Each("", len(roots), func(i int) error {
		if q := find(roots[i], p.opts); q.Home.Exists && q.Root == roots[i] && home.Present(q.Root) {
			all[i] = q
		}
		return nil
	})
	return slices.DeleteFunc(all, func(q *Project) bool { return q == nil })
}

// Standing is where a project stands.
type Standing struct {
	Root      string       `json:"root"`
	Branch    string       `json:"branch"`
	Host      string       `json:"host"`
	UpdatedAt *format.Time `json:"updated_at"`
	Request   string       `json:"request"`
	OpenTasks int          `json:"open_tasks"`
}

// Projects returns where each project on this machine stands, most recent first.
func (p *Project) Projects() []Standing {
	known := p.known()
	all := make([]Standing, len(known))
	p.opts.Each("", len(known), func(i int) error {
		q := known[i]
		s, open := q.Home.Glance()
		all[i] = Standing{Root: q.Root, Branch: q.Branch(), OpenTasks: open}
		for _, x := range s.Sessions {
			if all[i].UpdatedAt == nil || x.UpdatedAt > *all[i].UpdatedAt {
				all[i].UpdatedAt, all[i].Host = &x.UpdatedAt, x.Host
			}
		}
		if x := s.Latest(); x != nil {
			all[i].Host, all[i].Request = x.Host, q.Home.Rules.Text(session.Request(*x))
		}
		return nil
	})
	at := func(s Standing) format.Time { return *cmp.Or(s.UpdatedAt, new(format.Time)) }
	slices.SortStableFunc(all, func(a, b Standing) int { return cmp.Compare(at(b), at(a)) })
	return all
}
