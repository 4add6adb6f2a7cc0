package edits

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

// A Move is what a plan does to HEAD.
type Move struct {
	Before format.Git
	// Forward is the commit that is checked out afterwards, if that is another.
	Forward string
	// Switch is the branch that is checked out afterwards, if that is another, and SwitchWas its tip if it exists.
	Switch, SwitchWas string
}

// Tip returns the commit that is checked out afterwards.
func (m Move) Tip() string { return cmp.Or(m.Forward, m.Before.Head) }

// chooseCommit decides what is to be checked out.
func (p *planning) chooseCommit() error {
	base, tip := p.from.Base, p.Before.Head
	if p.from.Switches && p.from.Branch != "" && p.from.Branch != p.Before.Branch {
		p.Switch, p.SwitchWas = p.from.Branch, p.BranchTip(p.from.Branch)
		tip = cmp.Or(p.SwitchWas, base)
	}
	hasBase, err := p.descends(tip, base)
	isBehind := false
	if mayMove := p.isOnBranch() && p.from.Branch != "" && p.Operation() == ""; err == nil && !hasBase && mayMove {
		isBehind, err = p.descends(base, tip)
	}
	if p.OtherCommit = !hasBase; isBehind {
		var dropped []string
		dropped, err = p.droppedHere(tip, base)
		if p.OtherCommit, p.Dropped = len(dropped) > 0, slices.Contains(dropped, base); !p.OtherCommit {
			tip = base
		}
	}
	if tip != p.Before.Head {
		p.Forward = tip
	}
	return err
}

// isOnBranch reports whether the edits' branch is, or will be, checked out.
func (p *planning) isOnBranch() bool { return p.Switch != "" || p.from.Branch == p.Before.Branch }

// droppedHere returns the commits between a branch's tip and a later one that were on that branch here, and that
// a reset has taken off it.
func (p *planning) droppedHere(tip, later string) ([]string, error) {
	had := p.ResetFrom(p.from.Branch)
	if len(had) == 0 || tip == "" {
		return nil, nil
	}
	out, err := p.asUser(nil, "", "rev-list", later, "^"+tip, "--")
	return slices.DeleteFunc(strings.Fields(out), func(commit string) bool { return !slices.Contains(had, commit) }), err
}

// readFork finds the files as they were where this branch and the sender's have diverged, if they have.
func (p *planning) readFork() (err error) {
	if !p.OtherCommit || p.Dropped || !p.isOnBranch() || p.from.Branch == "" || p.from.Here {
		return nil
	}
	if fork, unrelated := p.asUser(nil, "", "merge-base", p.Tip(), p.from.Base); unrelated == nil {
		p.fork, err = p.entriesIn(strings.TrimSpace(fork), p.paths)
	}
	return err
}

// defers passes over a file that conflicts only for want of the sender's commits, and reports whether it is one.
// Markers in it would be in the way of git's merge.
func (p *planning) defers(name string) bool {
	old := p.fork[name]
	if p.fork == nil || p.base[name] == old || p.next[name] != old || p.ours[name] != p.committed[name] {
		return false
	}
	reason := "its edits go on from a commit that is not merged here"
	p.LeftAlone, p.Deferred = append(p.LeftAlone, format.LeftOut{Path: name, Reason: reason}), true
	delete(p.changes, name)
	return true
}

// addForwarded adds the files that the move changes. Commits that only the snapshot has may not bring what a host runs.
func (p *planning) addForwarded() error {
	touched, err := p.Differing(p.Before.Head, p.Forward)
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
		case p.inOtherRepository(path.Join(name, ".git")): // git switch leaves a submodule's files alone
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
func (p *planning) goesToBase() bool { return p.Tip() == p.from.Base }

// ErrUnchosen reports a file that has to be chosen before the branch can move.
var ErrUnchosen = errors.New("has other changes here, and takes no markers")

// checkUnchosen keeps a move from putting the sender's commit of a picture under this side's, which would then
// count as a later edit of it.
func (p *planning) checkUnchosen() error {
	for _, name := range p.Unchosen {
		if _, advances := p.advanced[name]; advances && len(p.Disturbs) == 0 {
			return fmt.Errorf("nothing was changed, as the snapshot's commits change %s, which %w; "+
				"move yours away or discard it", name, ErrUnchosen)
		}
	}
	return nil
}
