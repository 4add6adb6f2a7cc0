package project

import (
	"fmt"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/worktree"
)

// Init makes .bach, or says that one which came with a clone is the user's. With git it
// lets this clone track the snapshots.
func (p *Project) Init(git bool) error {
	if git && p.GitRoot == "" {
		return fmt.Errorf("%s is not in a git repository; run git init first", p.Root)
	}
	if git && p.homeTree().GitRoot == "" {
		return fmt.Errorf("%s lies in no work tree, so git cannot track it", p.Home.Path)
	}
	if git {
		if err := p.track(); err != nil {
			return err
		}
	}
	if err := p.Prepare(); err != nil {
		return err
	}
	p.noteUsed()
	switch {
	case !p.meantForGit():
	case p.GitRoot == "":
		if err := p.Home.Dir().File(disk.GitAttributes).Remove(); err != nil {
			return err
		}
	default:
		p.addTrust(adoptedPrefix + p.homeTree().HeadCommit() + " ")
	}
	return nil
}

// Prepare makes .bach, or adds what it lacks.
func (p *Project) Prepare() error {
	if err := p.Home.Create(); err != nil {
		return err
	}
	if err := p.Home.Complete(); err != nil {
		return err
	}
	p.Register()
	return nil
}

// ShouldRecord reports whether a hook is to record an event of this kind here. A
// project's own hook needs a .bach; a global one makes it at the first prompt.
func (p *Project) ShouldRecord(kind session.Kind, global bool) bool {
	wanted := p.Home.Exists || p.GitRoot != "" &&
		(global && kind == session.Prompt && !IsUserHome(p.Root) || p.AutoSync() || p.Folder().HasLostSnapshots())
	if !wanted || global && p.CameWithClone() {
		return false
	}
	if global {
		p.noteUsed()
	}
	return true
}

// Enabled reports false if git config bach.enabled turns recording off here.
func (p *Project) Enabled() bool { return !p.disabled() }

// DisabledIn reports whether recording is off for a directory of the project, which may be in a submodule.
func (p *Project) DisabledIn(dir string) bool {
	for root := worktree.Enclosing(dir); root != "" && root != p.GitRoot; root = worktree.Superproject(root) {
		if (worktree.Tree{Root: root, GitRoot: root}).SwitchedOff("enabled") {
			return true
		}
	}
	return p.SwitchedOff("enabled")
}

// CheckEnabled returns an error if recording is off.
func (p *Project) CheckEnabled() error {
	if p.Enabled() {
		return nil
	}
	return fmt.Errorf("bach is switched off in %q by git config bach.enabled", p.Dir)
}
