package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// A Move is what a plan does to HEAD.
type Move struct {
	From format.Git
	// Forward is the commit that is checked out afterwards, if that is another.
	Forward string
	// Switch is the branch that is checked out afterwards, if that is another, and SwitchWas its tip if it exists.
	Switch, SwitchWas string
}

// chooseCommit decides what is to be checked out.
func (p *planning) chooseCommit() {
	base, tip := p.from.Base, p.From.Head
	if p.from.Switches && p.from.Branch != "" && p.from.Branch != p.From.Branch {
		p.Switch, p.SwitchWas = p.from.Branch, p.BranchTip(p.from.Branch)
		tip = cmp.Or(p.SwitchWas, base)
	}
	mayMove := p.isOnBranch() && p.from.Branch != "" && p.Operation() == ""
	switch {
	case p.Descends(tip, base):
	case !mayMove || !p.Descends(base, tip):
		p.OtherCommit = true
	default:
		dropped := p.droppedHere(tip, base)
		if p.OtherCommit, p.Dropped = len(dropped) > 0, slices.Contains(dropped, base); !p.OtherCommit {
			tip = base
		}
	}
	if tip != p.From.Head {
		p.Forward = tip
	}
}

// isOnBranch reports whether the edits' branch is, or will be, checked out.
func (p *planning) isOnBranch() bool { return p.Switch != "" || p.from.Branch == p.From.Branch }

// droppedHere returns the commits between a branch's tip and a later one that were on that branch here, and that
// a reset has taken off it.
func (p *planning) droppedHere(tip, later string) []string {
	had := p.ResetFrom(p.from.Branch)
	if len(had) == 0 || tip == "" {
		return nil
	}
	out, _ := p.asUser(nil, "", "rev-list", later, "^"+tip, "--") // git has just found that one leads to the other
	return slices.DeleteFunc(strings.Fields(out), func(commit string) bool { return !slices.Contains(had, commit) })
}

// deferUnmerged passes over the edits of files that come with commits which have diverged from this branch. Once
// written, such a file would be in the way of git's merge.
func (p *planning) deferUnmerged() {
	if !p.OtherCommit || p.Dropped || !p.isOnBranch() || p.from.Branch == "" || p.from.Here {
		return
	}
	p.paths = slices.DeleteFunc(p.paths, func(name string) bool {
		info, _ := p.Stat(name) // if that fails, so does reading it
		if info != nil || p.next[name].mode != "" || p.base[name].mode == "" || p.theirs[name].mode == "" {
			return false
		}
		reason := "it comes with a commit that is not merged here"
		p.LeftAlone, p.Deferred = append(p.LeftAlone, format.LeftOut{Path: name, Reason: reason}), true
		return true
	})
}

// addForwarded adds the files that the move changes. Commits that only the snapshot has may not bring what a host runs.
func (p *planning) addForwarded() error {
	touched, err := p.Differing(p.From.Head, p.Forward)
	if err != nil {
		return err
	}
	refused := slices.DeleteFunc(slices.Clone(touched), func(name string) bool { return !p.offLimits(name) })
	if len(refused) > 0 && !slices.ContainsFunc(refused, func(name string) bool { return !Allowed(name) }) {
		out, err := p.asUser(nil, "", "log", "-m", "--root", "-z", "--format=", "--name-only", "--no-renames",
			p.Forward, "--not", "--all", "--")
		if carried := setOf(nulSplit(out)); err == nil {
			refused = slices.DeleteFunc(refused, func(name string) bool { return !carried[name] })
		}
	}
	if len(refused) > 0 {
		return fmt.Errorf("nothing was changed, as the snapshot's commits touch %q, where bach does not write; "+
			"push and fetch them instead", refused[0])
	}
	p.paths = append(p.paths, touched...)
	return nil
}

// findDisturbed notes the uncommitted work that a switch would take along to the other branch, or merge with it.
// What the sender has had of it is no such work.
func (p *planning) findDisturbed() error {
	status := p.Status(p.Limit)()
	if status.Git == nil {
		return status.Err
	}
	inPlan := setOf(p.paths)
	for _, name := range slices.Concat(status.Spared, pathsOf(status)) {
		_, advances := p.advanced[name]
		switch {
		case !inPlan[name] && (status.Untracked[name] || slices.Contains(status.Spared, name)) && !advances:
		case inPlan[name] && p.ours[name] == p.theirs[name]:
		case inPlan[name] && p.goesToBase() && p.held.isKnownTo(name, p.versionOf(name)):
		default:
			p.Disturbs = append(p.Disturbs, name)
		}
	}
	slices.Sort(p.Disturbs)
	return nil
}

func pathsOf(status repo.Status) (paths []string) {
	for _, f := range status.Dirty {
		paths = append(paths, f.Path)
	}
	return paths
}

// goesToBase reports whether the edits' own commit is checked out afterwards.
func (p *planning) goesToBase() bool { return cmp.Or(p.Forward, p.From.Head) == p.from.Base }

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
		w.git("", "update-index", "-q", "--refresh") // it only spares git status some reading
	}
	if p.Switch == "" {
		_, err := w.git("", "update-ref", "-m", "bach: fast-forward", "HEAD", p.Forward, p.From.Head)
		return err
	}
	ref, tip := "refs/heads/"+p.Switch, cmp.Or(p.Forward, p.From.Head)
	if tip != p.SwitchWas {
		if _, err := w.git("", "update-ref", "-m", "bach: fast-forward", ref, tip, p.SwitchWas); err != nil {
			return err
		}
	}
	if p.SwitchWas == "" { // as git switch does; it fails if origin has no such branch
		w.git("", "branch", "-q", "--set-upstream-to=refs/remotes/origin/"+p.Switch, p.Switch)
	}
	// git switch - reads the message.
	message := "checkout: moving from " + cmp.Or(p.From.Branch, p.From.Head) + " to " + p.Switch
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
	switch {
	case p.Forward != "" && p.From.Head == "":
		add("git read-tree --empty")
	case p.Forward != "":
		add("git read-tree -m -i HEAD %.12s", p.From.Head)
	}
	switch {
	case p.Switch != "" && p.From.Branch != "":
		add("git symbolic-ref HEAD %s", phrase.Quoted("refs/heads/"+p.From.Branch))
	case p.Switch != "":
		add("git update-ref --no-deref HEAD %.12s", p.From.Head)
	case p.Forward != "" && p.From.Head == "":
		add("git update-ref -d HEAD")
	case p.Forward != "":
		add("git update-ref HEAD %.12s", p.From.Head)
	}
	switch tip := cmp.Or(p.Forward, p.From.Head); {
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

// IsBranchName reports whether a name from a snapshot can be a local branch's, and would mean nothing else to git.
func (w *Workspace) IsBranchName(name string) bool {
	if name == "" || name == "HEAD" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/") {
		return false
	}
	_, invalid := w.git("", "check-ref-format", "refs/heads/"+name)
	others, err := w.git("", "for-each-ref", "--format=%(refname)", "refs/remotes/"+name, "refs/tags/"+name)
	return invalid == nil && err == nil && !slices.ContainsFunc(strings.Fields(others), func(ref string) bool {
		return strings.HasSuffix(ref, "/"+name)
	})
}

// BranchInTheWay returns a branch that keeps git from making another, as a does a/b, or "". On a disk that ignores
// case, so does one that differs only in that.
func (w *Workspace) BranchInTheWay(name string) string {
	out, _ := w.git("", "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") // git refuses later, if it must
	for other := range strings.FieldsSeq(out) {
		a, b := other+"/", name+"/"
		if w.foldsCase {
			a, b = fold(a), fold(b)
		}
		if other != name && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) {
			return other
		}
	}
	return ""
}

// CheckedOutAt returns the root of the work tree that has a branch checked out, even if its folder is away, or "".
func (w *Workspace) CheckedOutAt(branch string) string {
	if w.BranchTip(branch) == "" {
		return ""
	}
	out, _ := w.git("", "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch) // as git switch would find
	return strings.TrimSpace(out)
}

// Announced returns the files of git add -N, from the work tree's root. git stash refuses those.
func (w *Workspace) Announced() []string {
	out, _ := w.git("", "diff", "-z", "--name-only", "--no-renames", "--diff-filter=A") // git stash says it otherwise
	return nulSplit(out)
}
