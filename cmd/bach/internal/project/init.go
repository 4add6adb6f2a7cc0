package project

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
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
	p.trust(used)
	switch {
	case !p.meantForGit():
	case p.GitRoot == "":
		return p.Home.Dir().File(disk.GitAttributes).Remove()
	default:
		p.trust(adoptedAt + trust(p.homeTree().HeadCommit()+" "))
	}
	return nil
}

// Prepare makes .bach, or adds what it lacks.
func (p *Project) Prepare() error {
	if err := cmp.Or(p.Home.Create(), p.Home.Complete()); err != nil {
		return err
	}
	p.Register()
	return nil
}

// A trust is what the trust file, in git's directory, says of a .bach. It starts its line.
type trust string

const (
	used      trust = ""      // global hooks may record in it
	adoptedAt trust = "init " // what git had brought into it by the commit that follows is the user's too
)

func (p *Project) trustFile(t trust) (file disk.File, line string, text []byte) {
	file = p.clone().File(disk.Trusted)
	line, _ = filepath.Rel(p.clone().Path, p.Home.Path)
	return file, "\n" + string(t) + line + "\n", file.Content()
}

func (p *Project) trusts(t trust) bool {
	if p.GitRoot == "" {
		return true
	}
	_, line, text := p.trustFile(t)
	return bytes.Contains(text, []byte(line))
}

func (p *Project) trust(t trust) {
	if !p.trusts(t) {
		file, line, text := p.trustFile(t)
		file.Jot(append(text, line...)) // or else git is asked again
	}
}

// CameWithClone reports whether .bach was here before the user's first use of it.
func (p *Project) CameWithClone() bool { return !p.trusts(used) && len(p.tracked()) > 0 }

// meantForGit reports whether git tracks some of .bach, or did where it was copied from, as in a source archive.
func (p *Project) meantForGit() bool {
	return p.Home.Dir().File(disk.GitAttributes).Exists() || len(p.tracked()) > 0
}

// Foreign reports whether .bach may hold what another person has committed: it is meant for git, and
// the user has not run bach init since it came, or since somebody else added to it.
func (p *Project) Foreign() bool {
	if meant := p.meantForGit(); !meant || p.GitRoot == "" {
		return meant
	}
	_, path, text := p.trustFile(used)
	args := []string{"log", "--no-show-signature", "--ignore-missing", "--format=%ae", "HEAD"}
	adopted := false
	for line := range strings.Lines(string(text)) {
		rest, isInit := strings.CutPrefix(line, string(adoptedAt))
		if commit, where, _ := strings.Cut(rest, " "); isInit && "\n"+where == path {
			if adopted = true; worktree.IsHash(commit) {
				args = append(args, "^"+commit)
			}
		}
	}
	if !adopted {
		return true
	}
	authors, err := p.gitAtHome("", append(args, "--", Name)...)
	if err != nil || authors == "" {
		return err != nil
	}
	user, _ := p.gitAtHome("", "var", "GIT_AUTHOR_IDENT") // without one, no commit is the user's
	return slices.ContainsFunc(strings.Fields(authors), func(author string) bool { return !strings.Contains(user, "<"+author+">") })
}

// ForeignState reports whether that goes for its live files, which name the transcripts to be read.
func (p *Project) ForeignState() bool {
	return (p.GitRoot == "" || len(p.trackedLiveFiles()) > 0) && p.Foreign()
}

// Welcomes reports whether a hook is to record an event of this kind here. A
// project's own hook needs a .bach; a global one makes it at the first prompt.
func (p *Project) Welcomes(kind session.Kind, global bool) bool {
	wanted := p.Home.Exists || p.GitRoot != "" && (global && kind == session.Prompt && !IsUserHome(p.Root) || p.AutoSync() || p.Folder().Lost())
	if !wanted || global && p.CameWithClone() {
		return false
	}
	if global {
		p.trust(used)
	}
	return true
}

// Enabled reports false if git config bach.enabled turns recording off here.
func (p *Project) Enabled() bool { return !p.refuses() }

// RefusesIn reports whether it is off for a directory of the project, which may lie in a submodule.
func (p *Project) RefusesIn(dir string) bool {
	for root := worktree.Enclosing(dir); root != "" && root != p.GitRoot; root = worktree.Superproject(root) {
		if (worktree.Tree{Root: root, GitRoot: root}).Refuses("bach", "enabled", p.Options.GitLimit) {
			return true
		}
	}
	return p.Refuses("bach", "enabled", p.Options.GitLimit)
}

// Unwanted returns the error for a project in which it is off.
func (p *Project) Unwanted() error {
	if p.Enabled() {
		return nil
	}
	return fmt.Errorf("bach is switched off in %q by git config bach.enabled", p.Dir)
}
