package project

import (
	"bytes"
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
)

// Init makes .bach, or says that one which came with a clone is wanted. With git it
// lets the repository track the snapshots.
func (p *Project) Init(git bool) error {
	if git && p.GitRoot == "" {
		return fmt.Errorf("%s is not in a git repository; run git init first", p.Root)
	}
	err := p.Home.Complete()
	if err == nil && git {
		err = p.Home.Track()
	}
	if err == nil {
		p.trust()
		p.Register()
	}
	return err
}

// The trust file, in git's directory, lists the .bach directories that are the user's own.
func (p *Project) trustFile() (file disk.File, line string, text []byte) {
	file = p.clone().File(disk.Trusted)
	line, _ = filepath.Rel(p.clone().Path, p.Home.Path)
	return file, "\n" + line + "\n", file.Content()
}

func (p *Project) trust() {
	if p.GitRoot == "" {
		return
	}
	if file, line, text := p.trustFile(); !bytes.Contains(text, []byte(line)) {
		file.Jot(append(text, line...)) // or else git is asked again
	}
}

// CameWithClone reports whether .bach holds what somebody else may have put there.
func (p *Project) CameWithClone() bool {
	if p.GitRoot == "" || !Present(p.Home.Path) {
		return false
	}
	if _, line, text := p.trustFile(); bytes.Contains(text, []byte(line)) {
		return false
	}
	dir := filepath.Dir(p.Home.Path)
	if dir == worktree.CommonDir(p.GitRoot) {
		return false
	}
	tracked, err := worktree.Tree{Root: dir, GitRoot: dir}.Git(worktree.Run{Limit: p.Options.GitLimit}, "ls-files", "--", Name)
	return tracked != "" || err != nil
}

// Welcomes reports whether a hook is to record an event of this kind here. A
// project's own hook needs a .bach; a global one makes it at the first prompt.
func (p *Project) Welcomes(kind session.Kind, global bool) bool {
	wanted := p.Home.Exists || p.GitRoot != "" && (global && kind == session.Prompt && !IsUserHome(p.Root) || p.AutoSync() || p.Folder().Lost())
	if !wanted || !p.Enabled() || global && p.CameWithClone() {
		return false
	}
	if global {
		p.trust()
	}
	return true
}

// Enabled reports false if git config bach.enabled turns the hooks off here.
func (p *Project) Enabled() bool { return !p.Refuses("bach", "enabled", p.Options.GitLimit) }
