package app

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/settings"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// Wired is the outcome of installing or removing one host's hooks.
type Wired struct {
	Host    string `json:"host"`
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	Off     string `json:"switched_off_by,omitempty"`

	Upgraded bool `json:"-"` // some were there before
	Unfound  bool `json:"-"` // they call a bach that is not on PATH
}

// A WireRequest says where hooks are to go, or to be removed from.
type WireRequest struct{ Remove, Global, DryRun bool }

// Present reports whether a host is installed, or has been used.
func Present(h *host.Host) bool {
	_, err := exec.LookPath(h.Name)
	return err == nil || home.Present(h.Folder())
}

// hookFiles returns the project's files that a host reads, the one to install in first.
func (p *Project) hookFiles(h *host.Host) []string {
	own := filepath.Join(p.Root, h.File)
	if h.Linked == host.OwnFile || p.GitRoot == "" {
		return []string{own}
	}
	below, _ := filepath.Rel(p.GitRoot, own)
	switch main := worktree.MainCheckout(p.GitRoot); {
	case main == "" || main == p.GitRoot:
		return []string{own}
	case h.Linked == host.MainFile:
		return []string{filepath.Join(main, below)}
	default:
		return []string{own, filepath.Join(main, below)}
	}
}

// Wire installs or removes the hosts' hooks. It changes no file unless all can be read.
func (p *Project) Wire(all []*host.Host, req WireRequest) (results []Wired, err error) {
	var files []*settings.File
	for _, h := range all {
		path := p.hookFiles(h)[0]
		if req.Global {
			path = filepath.Join(h.Folder(), h.GlobalFile)
		}
		f, err := settings.Open(h, path, req.Global)
		if err != nil && req.Remove && !settings.Mentions(path) {
			files, results = append(files, new(settings.File)), append(results, Wired{Host: h.Name, File: path})
			continue
		} else if err != nil {
			return nil, err
		}
		w := Wired{Host: h.Name, File: path, Upgraded: f.Standing().Started}
		if !req.Global && path == filepath.Join(h.Folder(), h.GlobalFile) && f.Standing().Global { // as in the home folder
			p.opts.Noticef("%s has the global hooks of %s, which only --global changes", path, h.Title)
		} else if req.Remove {
			f.Uninstall()
			p.warnOfOthers(h, f, req.Global)
		} else {
			f.Install()
			if w.Off, w.Unfound = p.switchedOff(h), f.Standing().Broken; w.Off == "" && !req.Global && !p.Enabled() {
				w.Off = "git config bach.enabled"
			}
		}
		w.Changed = f.Changed()
		files, results = append(files, f), append(results, w)
	}
	if req.DryRun {
		return results, nil
	}
	here := !req.Remove && !req.Global
	if here {
		err = p.Init(false)
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if err = files[i].Save(p.opts.Disk); err == nil && here {
			err = p.makeWay(all[i])
		}
	}
	return results, err
}

// warnOfOthers names the files by which a host still calls bach after an uninstall from f.
func (p *Project) warnOfOthers(h *host.Host, f *settings.File, global bool) {
	if f.Standing().Started {
		p.opts.Warnf("%s has a command of yours that also runs bach; it is left as it is", f.Path)
	}
	for _, path := range append(p.hookFiles(h), filepath.Join(p.Root, h.SharedFile), filepath.Join(h.Folder(), h.GlobalFile)) {
		if other, err := settings.Open(h, path, false); err == nil && path != f.Path && other.Standing().Started {
			how := "uninstall there"
			if !global && strings.HasPrefix(path, h.Folder()) {
				how = "add --global"
			}
			p.opts.Noticef("%s still calls bach by %s; to stop that too, %s", h.Title, path, how)
		}
	}
}

// makeWay does what a project's hooks need besides their file.
func (p *Project) makeWay(h *host.Host) error {
	own := filepath.Join(p.Root, h.File)
	if err := p.opts.Disk.Batch().MkdirAll(filepath.Dir(own)); err != nil || !h.Personal || p.GitRoot == "" {
		return err
	}
	exclude, line := filepath.Join(worktree.CommonDir(p.GitRoot), "info", "exclude"), "**/"+h.File+"\n"
	text, _ := os.ReadFile(exclude)
	if bytes.Contains(text, []byte(line)) {
		return nil
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		line = "\n" + line
	}
	return p.opts.Disk.WriteFile(exclude, append(text, line...))
}

func (p *Project) switchedOff(h *host.Host) string {
	return settings.SwitchedOff(h, append(p.hookFiles(h), filepath.Join(p.Root, h.SharedFile), filepath.Join(h.Folder(), "settings.json"))...)
}

// A Wiring says how a host's hooks stand for this work tree.
type Wiring struct {
	Host         string       `json:"host"`
	Wired        bool         `json:"wired"`
	Global       bool         `json:"global"` // by the user's own settings
	Outdated     bool         `json:"outdated"`
	OutdatedHere bool         `json:"-"` // it is the project's own that are
	LastFired    *format.Time `json:"last_fired"`
	Error        string       `json:"error,omitempty"` // why they cannot run
}

// unhooked reports whether no host's hooks are installed here, or have ever fired.
func (p *Project) unhooked() bool {
	s, _, err := p.Home.ReadState()
	return err == nil && !slices.ContainsFunc(p.wirings(s), func(w Wiring) bool { return w.Wired || w.LastFired != nil })
}

func (p *Project) wirings(s *session.State) (all []Wiring) {
	for _, h := range hosts.All() {
		w, files := Wiring{Host: h.Name}, p.hookFiles(h)
		if h.Linked == host.MainFile && !home.Present(filepath.Dir(filepath.Join(p.Root, h.File))) {
			files = nil
		}
		here := false
		if shared, err := settings.Open(h, filepath.Join(p.Root, h.SharedFile), false); err == nil && h.SharedFile != "" && shared.Standing().Wired {
			w.Wired, here = true, true
		}
		for i, path := range append(files, filepath.Join(h.Folder(), h.GlobalFile)) {
			global := i == len(files)
			f, err := settings.Open(h, path, global)
			if err != nil {
				w.Error = err.Error()
				continue
			}
			standing := f.Standing()
			w.Wired, w.Global, w.Outdated = w.Wired || standing.Wired, global && standing.Wired, w.Outdated || standing.Outdated
			w.OutdatedHere = w.OutdatedHere || standing.Outdated && !global
			if here = here || standing.Wired && !global; standing.Broken {
				w.Error = "the bach that " + path + " names is not found; put bach on PATH, and run bach hooks install"
			}
		}
		switch off := p.switchedOff(h); {
		case !w.Wired:
		case off != "":
			w.Error = "all hooks are switched off by " + off
		case !p.Enabled():
			w.Error = "switched off here by git config bach.enabled"
		case !here && p.Home.Exists && p.cameWithClone():
			w.Error = "this .bach came with a clone, so global hooks ignore it until you run bach init"
		}
		if at, fired := s.Fired[h.Name]; fired {
			w.LastFired = &at
		}
		all = append(all, w)
	}
	return all
}
