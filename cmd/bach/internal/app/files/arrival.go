package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// ArriveCommand checks out the work's branch, applies its edits and briefs.
const ArriveCommand = "bach resume --with-changes"

// An Obstacle says why work cannot arrive now, and what to do.
type Obstacle struct {
	Text      string
	Conflicts []string
	cause     error
}

func (o Obstacle) Error() string { return "nothing was changed, as " + o.Text }
func (o Obstacle) Unwrap() error { return o.cause }

func obstacle(text string, args ...any) error { return Obstacle{Text: fmt.Sprintf(text, args...)} }

// An arrival decides whether a merge may go ahead unasked.
type arrival struct {
	*Merge
	Terms
}

// again returns the command that tries again.
func (a arrival) again() string {
	if a.File != "" {
		return "bach resume " + phrase.Quoted(a.File) + " --with-changes"
	}
	return ArriveCommand
}

// applyHere returns the commands that apply the edits to whatever is checked out.
func (a arrival) applyHere() string {
	if a.File != "" {
		return "bach resume " + phrase.Quoted(a.File) + " && bach snapshot apply handoff"
	}
	return fmt.Sprint("bach snapshot apply ", a.From.ID)
}

// applyThere returns the commands that apply the edits on their branch, whatever its commit.
func (a arrival) applyThere() string {
	if a.switches() && a.t.Project.BranchTip(a.From.Branch) != "" {
		return "git switch " + phrase.Quoted(a.From.Branch) + " && " + a.applyHere()
	}
	return a.applyHere()
}

func (a arrival) switches() bool { return a.From.Branch != "" && a.From.Branch != a.t.Project.Branch() }

// checkBranch looks for what stands in the way before any file is merged.
func (a arrival) checkBranch() error {
	p, branch := a.t.Project, a.From.Branch
	if operation := p.Operation(); operation != "" {
		return obstacle("git is in the middle of a %s here; finish it or give it up, and then run `%s`", operation,
			a.again())
	}
	if !a.switches() {
		return nil
	}
	w := a.work
	if root, err := w.CheckedOutAt(branch); err != nil {
		return err
	} else if root != "" {
		return a.checkedOutIn(root)
	}
	const instead = "`%s` merges its edits into the branch that is checked out"
	switch other, exists := w.BranchInTheWay(branch), p.BranchTip(branch) != ""; {
	case other != "":
		return obstacle("git cannot have its branch %s beside %s; rename that, or "+instead, branch, other, a.applyHere())
	case exists && a.From.Line == format.HandOffLine:
		return obstacle("a hand-off does not switch to a branch of yours; `git switch %s && %s` takes it there",
			phrase.Quoted(branch), a.again())
	case !exists && !w.IsBranchName(branch):
		return obstacle("its branch's name %q is not valid, or is a tag's or a remote branch's here; "+instead,
			branch, a.applyHere())
	case !exists && a.From.Base == "" && p.HeadCommit() != "":
		return obstacle("its branch %s has no commit; "+instead, branch, a.applyHere())
	}
	return nil
}

func (a arrival) checkedOutIn(root string) error {
	if !project.Exists(root) {
		return obstacle("its branch %s is checked out in %s, which is not there; "+
			"bring that back or have git forget it, and then run `%s`", a.From.Branch, root, a.again())
	}
	if a.File != "" {
		a.File = a.t.Project.Abs(a.File)
	}
	return obstacle("its branch %s is checked out in %s; `cd %s && %s` brings it there",
		a.From.Branch, root, phrase.Quoted(filepath.Join(root, folderOf(a.t.Project))), a.again())
}

// FetchCommand returns the command that gets the commits of all of the remote's branches, also in a clone of one.
func FetchCommand(p *project.Project) string {
	specs := p.Settings().All("remote.origin.fetch")
	if len(specs) > 0 && !strings.Contains(strings.Join(specs, " "), "*") {
		return "git fetch origin '+refs/heads/*:refs/remotes/origin/*'"
	}
	return "git fetch"
}

// explain returns what stands in the way of a plan, given any error in making it.
func (a arrival) explain(cause error) error {
	err := a.checkPlan(cause)
	if o, is := err.(Obstacle); is {
		if o.cause = cause; a.Plan != nil && len(a.Disturbs) == 0 {
			o.Conflicts = a.Conflicts
		}
		return o
	}
	return err
}

// checkPlan returns the first obstacle that a plan shows, or that err stands for.
func (a arrival) checkPlan(err error) error {
	switch {
	case errors.Is(err, edits.ErrNoBase) && a.From.Withheld != "":
		return obstacle("its unpushed commits did not come along (%s); push them from the other machine, "+
			"and then run `%s && %s`", a.From.Withheld, FetchCommand(a.t.Project), a.again())
	case errors.Is(err, edits.ErrNoBase):
		return obstacle("it goes on from a commit that this repository lacks; `%s && %s` gets both, "+
			"unless the other machine has yet to push it",
			FetchCommand(a.t.Project), a.again())
	case err != nil:
		return err
	case len(a.Disturbs) > 0:
		return obstacle("it is on branch %s, and %s uncommitted changes here; commit them, or `%s && %s` "+
			"puts them aside", a.From.Branch, subject(a.Disturbs), a.adding(a.work.Announced())+"git stash -u", a.again())
	case a.OtherCommit && !a.Dropped && a.From.Branch == "":
		return obstacle("it was done on no branch, at a commit that is not checked out; `%s` merges its edits here",
			a.applyThere())
	case a.OtherCommit && !a.Dropped:
		return obstacle("branch %s has diverged from its commits; `%s` merges its edits, and says how to get those",
			a.From.Branch, a.applyThere()+a.markers())
	case len(a.Conflicts) > 0:
		return obstacle("%s other changes on both sides; `%s` applies it, with git's markers where a file can take them",
			subject(a.Conflicts), a.applyThere()+a.markers())
	}
	if len(a.Steps) == 0 && a.Switch == "" && a.Forward == "" {
		return nil
	}
	for _, x := range a.t.Board().Running() {
		if x.ID != a.t.Caller() {
			return obstacle("session %s of %s is at work here; let it finish or stop it, and then run `%s`",
				phrase.ShortSession(x.ID), x.Host, a.again())
		}
	}
	return nil
}

func (a arrival) markers() string {
	if len(a.Conflicts) > 0 {
		return " --conflicts"
	}
	return ""
}

// subject names some files, with "has" or "have".
func subject(paths []string) string {
	const most = 5
	switch {
	case len(paths) == 1:
		return paths[0] + " has"
	case len(paths) > most:
		return fmt.Sprintf("%s and %d more have", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ") + " have"
}
