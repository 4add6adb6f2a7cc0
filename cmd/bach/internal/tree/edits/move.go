package edits

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/git"
)

// advance moves the index, the branch and HEAD. The files are there already.
func (p *Plan) advance() error {
	w := p.work
	if p.Forward != "" {
		if err := p.setIndex(p.advanced); err != nil {
			return err
		}
		if len(p.outsideCone) > 0 {
			if _, err := w.git(nulJoined(p.outsideCone), "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
				return err
			}
		}
		for name, e := range p.advanced {
			if e.mode == submoduleMode && w.obstacle(path.Dir(name)) == "" {
				w.files.MkdirAll(name, 0o777) // without it, git status says that the submodule is deleted
			}
		}
		w.git("", "update-index", "-q", "--refresh") // it only spares git status some reading
	}
	if p.Switch == "" {
		_, err := w.git("", "update-ref", "-m", "bach: fast-forward", "HEAD", p.Forward, p.Before.Head)
		return err
	}
	ref, tip := "refs/heads/"+p.Switch, p.Tip()
	if tip != p.SwitchWas {
		if _, err := w.git("", "update-ref", "-m", "bach: fast-forward", ref, tip, p.SwitchWas); err != nil {
			return err
		}
	}
	if p.SwitchWas == "" { // as git switch does; it fails if origin has no such branch
		w.git("", "branch", "-q", "--set-upstream-to=refs/remotes/origin/"+p.Switch, p.Switch)
	}
	// git switch - reads the message.
	message := "checkout: moving from " + cmp.Or(p.Before.Branch, p.Before.Head) + " to " + p.Switch
	_, err := w.git("", "symbolic-ref", "-m", message, "HEAD", ref)
	return err
}

func (p *Plan) setIndex(entries map[string]entry) error {
	// In a sparse index, git would list a file beside the entry of its whole directory.
	config := append(p.work.quiet(), "index.sparse=false", "core.ignoreCase=false")
	run := git.Run{Limit: p.work.Limit, Stdin: indexInfo(entries, len(p.Forward)), Config: config}
	_, err := p.work.Git(run, "update-index", "-z", "--index-info")
	return err
}

// retreat puts the index and the files back, after git has refused to advance.
func (p *Plan) retreat(gitDir disk.Dir, cause error) error {
	before, back := map[string]entry{}, slices.Clone(p.Steps)
	for name := range p.advanced {
		before[name] = p.committed[name]
	}
	if p.Forward != "" {
		p.setIndex(before) // if git refuses, it has refused the first change too
	}
	if ref, tip := "refs/heads/"+p.Switch, p.Tip(); p.Switch != "" && p.SwitchWas == "" {
		p.work.git("", "update-ref", "-d", ref, tip) // it fails if the branch was not made
	} else if p.Switch != "" {
		p.work.git("", "update-ref", ref, p.SwitchWas, tip) // or not moved
	}
	for i, s := range back {
		back[i].Was, back[i].Now = s.Now, s.Was
	}
	if err := p.work.Write(gitDir, back); err != nil {
		return fmt.Errorf("the files are in place, but the branch is not; apply again: %w", cause)
	}
	return fmt.Errorf("nothing was changed: %w", cause)
}

// WayBack returns the commands that take the plan back, given the one that does so for the files. What is staged
// stays so, and as there is no reset, the commits do not count as dropped.
func (p *Plan) WayBack(rewind string) string {
	var commands []string
	add := func(text string, args ...any) { commands = append(commands, fmt.Sprintf(text, args...)) }
	// Setting a ref from its tip to its tip does nothing, but fails if commits have been made on it since.
	mustBeAtTip := func(ref string) { add("git update-ref %s %.12s %.12s", phrase.Quoted(ref), p.Tip(), p.Tip()) }
	switch {
	case p.Switch != "" && p.SwitchWas != p.Tip():
		mustBeAtTip("refs/heads/" + p.Switch)
	case p.Switch == "" && p.Forward != "":
		mustBeAtTip("HEAD")
	}
	switch {
	case p.Forward != "" && p.Before.Head == "":
		add("git read-tree --empty")
	case p.Forward != "":
		add("git read-tree -m -i HEAD %.12s", p.Before.Head)
	}
	switch {
	case p.Switch != "" && p.Before.Branch != "":
		add("git symbolic-ref HEAD %s", phrase.Quoted("refs/heads/"+p.Before.Branch))
	case p.Switch != "":
		add("git update-ref --no-deref HEAD %.12s", p.Before.Head)
	case p.Forward != "" && p.Before.Head == "":
		add("git update-ref -d HEAD")
	case p.Forward != "":
		add("git update-ref HEAD %.12s", p.Before.Head)
	}
	switch tip := p.Tip(); {
	case p.Switch == "", p.SwitchWas == tip:
	case p.SwitchWas == "":
		add("git branch -qD %s", phrase.Quoted(p.Switch))
	default:
		add("git update-ref %s %.12s", phrase.Quoted("refs/heads/"+p.Switch), p.SwitchWas)
	}
	if add("%s", rewind); p.work.isSparse() {
		add("git sparse-checkout reapply")
	}
	return strings.Join(commands, " && ")
}
