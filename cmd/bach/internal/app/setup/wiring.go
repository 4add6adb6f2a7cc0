// Package setup makes .bach, installs and removes bach's hooks in the hosts' settings, and reports their
// status. It leaves the user's other settings as they are.
package setup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/host/settings"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// HookResult is the outcome of installing or removing one host's hooks.
type HookResult struct {
	Host    string `json:"host"`
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	Off     string `json:"switched_off_by,omitempty"`

	Upgraded  bool `json:"-"` // some were there before
	NotOnPath bool `json:"-"` // they call a bach that is not on PATH
}

// A HooksRequest says where hooks are to go, or to be removed from.
type HooksRequest struct{ Remove, Global bool }

// Present reports whether a host is installed, or has been used.
func Present(h *host.Host) bool {
	_, err := exec.LookPath(h.Program())
	return err == nil || project.Exists(h.Folder())
}

// hookFiles returns the project's files that a host reads, the one to install in first.
func hookFiles(p *project.Project, h *host.Host) []string {
	own := filepath.Join(p.Root, h.File)
	if h.Linked == host.OwnFile || p.GitRoot == "" {
		return []string{own}
	}
	below, _ := filepath.Rel(p.GitRoot, own) // own is inside GitRoot
	switch main := worktree.MainCheckout(p.GitRoot); {
	case main == "" || main == p.GitRoot:
		return []string{own}
	case h.Linked == host.MainFile:
		return []string{filepath.Join(main, below)}
	default:
		return []string{own, filepath.Join(main, below)}
	}
}

// Hooks installs or removes the hosts' hooks. It changes no file unless all can be read.
func Hooks(p *project.Project, all []*host.Host, req HooksRequest) (results []HookResult, err error) {
	var files []*settings.File
	for _, h := range all {
		path := hookFiles(p, h)[0]
		if req.Global {
			path = filepath.Join(h.Folder(), h.GlobalFile)
		}
		if strings.HasPrefix(path, os.DevNull) {
			return nil, fmt.Errorf("the settings of %s are in the home folder, and HOME is not set", h.Title)
		}
		f, err := settings.Open(h, path, req.Global)
		if err != nil && req.Remove && !settings.Mentions(path) {
			files, results = append(files, new(settings.File)), append(results, HookResult{Host: h.Name, File: path})
			continue
		} else if err != nil {
			return nil, err
		}
		w := HookResult{Host: h.Name, File: path, Upgraded: f.Installation().Started}
		isGlobalFile := path == filepath.Join(h.Folder(), h.GlobalFile) // also for a project in the home folder
		if !req.Global && isGlobalFile && f.Installation().Global {
			p.Options.Noticef("%s has the global hooks of %s, which only --global changes", path, h.Title)
		} else if req.Remove {
			f.Uninstall()
			warnOfOthers(p, h, f, req.Global)
		} else {
			f.Install()
			w.Off, w.NotOnPath = switchedOff(p, h), f.Installation().Broken
			if w.Off == "" && !req.Global && !p.Enabled() {
				w.Off = "git config bach.enabled"
			}
		}
		w.Changed = f.Changed()
		files, results = append(files, f), append(results, w)
	}
	if p.DryRun() {
		return results, nil
	}
	here := !req.Remove && !req.Global
	if here {
		err = p.Prepare()
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = files[i].Save(p.Disk().Durable())
		if err == nil && here {
			err = prepareHostDir(p, all[i])
		}
	}
	return results, err
}

// warnOfOthers names the files by which a host still calls bach after an uninstall from f.
func warnOfOthers(p *project.Project, h *host.Host, f *settings.File, global bool) {
	if f.Installation().Started {
		p.Options.Warnf("%s has a command of yours that also runs bach; it is left as it is", f.Path)
	}
	paths := append(hookFiles(p, h), filepath.Join(p.Root, h.SharedFile), filepath.Join(h.Folder(), h.GlobalFile))
	for _, path := range paths {
		if other, err := settings.Open(h, path, false); err == nil && path != f.Path && other.Installation().Started {
			how := "uninstall there"
			if !global && strings.HasPrefix(path, h.Folder()) {
				how = "add --global"
			}
			p.Options.Noticef("%s still calls bach by %s; to stop that too, %s", h.Title, path, how)
		}
	}
}

// prepareHostDir makes the host's folder in this work tree, and keeps a personal settings file out of git.
func prepareHostDir(p *project.Project, h *host.Host) error {
	own := filepath.Join(p.Root, h.File)
	if err := p.Options.Disk.Batch().MkdirAll(filepath.Dir(own)); err != nil || !h.Personal || p.GitRoot == "" {
		return err
	}
	return p.Exclude("**/" + h.File)
}

func switchedOff(p *project.Project, h *host.Host) string {
	paths := append(hookFiles(p, h), filepath.Join(p.Root, h.SharedFile), filepath.Join(h.Folder(), "settings.json"))
	return settings.SwitchedOff(h, paths...)
}

// A HookStatus says how a host's hooks stand for this work tree.
type HookStatus struct {
	Host         string       `json:"host"`
	Wired        bool         `json:"wired"`
	Global       bool         `json:"global"` // installed in the user's global settings
	Outdated     bool         `json:"outdated"`
	OutdatedHere bool         `json:"-"`                 // the outdated ones are the project's, not the global ones
	Missing      string       `json:"missing,omitempty"` // what is lost for want of a newer hook
	LastFired    *format.Time `json:"last_fired"`
	Error        string       `json:"error,omitempty"` // why they cannot run
}

// Unhooked reports whether no host's hooks are installed here, or have ever fired.
func Unhooked(p *project.Project) bool {
	s, _, err := p.Home.ReadState()
	inUse := func(w HookStatus) bool { return w.Wired || w.LastFired != nil }
	return err == nil && !slices.ContainsFunc(HookStatuses(p, s.Fired), inUse)
}

// HookStatuses says how each host's hooks stand, given when they last fired.
func HookStatuses(p *project.Project, lastFired map[string]format.Time) (all []HookStatus) {
	for _, h := range hosts.Hooked() {
		w, files := HookStatus{Host: h.Name}, hookFiles(p, h)
		if h.Linked == host.MainFile && !project.Exists(filepath.Dir(filepath.Join(p.Root, h.File))) {
			files = nil
		}
		here := false
		shared, err := settings.Open(h, filepath.Join(p.Root, h.SharedFile), false)
		if err == nil && h.SharedFile != "" && shared.Installation().Wired {
			w.Wired, here = true, true
		}
		for i, path := range append(files, filepath.Join(h.Folder(), h.GlobalFile)) {
			global := i == len(files)
			f, err := settings.Open(h, path, global)
			if err != nil {
				w.Error = err.Error()
				continue
			}
			installed := f.Installation()
			w.Wired, w.Global = w.Wired || installed.Wired, global && installed.Wired
			w.Outdated = w.Outdated || installed.Outdated
			w.OutdatedHere = w.OutdatedHere || installed.Outdated && !global
			switch {
			case !installed.Wired:
			case installed.Lacks == session.Shell:
				w.Missing = "no hook before shell commands, so bach undo may lack the last changes"
			case installed.Lacks == session.Editing:
				w.Missing = "no hook before edits, so bach undo may lack what an edit overwrites"
			}
			here = here || installed.Wired && !global
			if installed.Broken {
				w.Error = "the bach that " + path + " names is not found; put bach on PATH, and run bach hooks install " + h.Name
				if global {
					w.Error += " --global"
				}
			}
		}
		switch off := switchedOff(p, h); {
		case !w.Wired:
		case off != "":
			w.Error = "all hooks are switched off by " + off
		case !p.Enabled():
			w.Error = "switched off here by git config bach.enabled"
		case !here && p.Home.Exists && p.CameWithClone():
			w.Error = "this .bach came with a clone, so global hooks ignore it until you run bach init"
		}
		if at, fired := lastFired[h.Name]; fired {
			w.LastFired = &at
		}
		all = append(all, w)
	}
	return all
}

// Works reports whether a host's hooks are installed here, can run, and have fired.
func Works(p *project.Project, s *session.State, h *host.Host) bool {
	return slices.ContainsFunc(HookStatuses(p, s.Fired), func(w HookStatus) bool {
		return w.Host == h.Name && w.Wired && w.Error == "" && w.LastFired != nil
	})
}
