package edits

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/tree/worktree"
)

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
func (w *Workspace) CheckedOutAt(branch string) (string, error) {
	if w.BranchTip(branch) == "" {
		return "", nil
	}
	out, err := w.git("", "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch)
	return cmp.Or(strings.TrimSpace(out), worktree.Rebasing(w.Root, branch)), err
}

// Announced returns the files of git add -N, from the work tree's root. git stash refuses those.
func (w *Workspace) Announced() []string {
	out, _ := w.git("", "diff", "-z", "--name-only", "--no-renames", "--diff-filter=A") // git stash says it otherwise
	return nulSplit(out)
}

// InTheWayOf returns the files that a merge of a commit would add, and that are here or about to be, from the work
// tree's root.
func (p *Plan) InTheWayOf(commit string) []string {
	out, _ := p.work.asUser(nil, "", "diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", commit, "--")
	return slices.DeleteFunc(nulSplit(out), func(name string) bool { // failing that, git's merge names them
		if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Path == name }); i >= 0 {
			return p.Steps[i].Now == nil
		}
		info, _ := p.work.Stat(name)
		return info == nil
	})
}
