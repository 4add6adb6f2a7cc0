package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultBranch returns origin's default branch, or else a usual name that is in use, or
// else the branch that is checked out.
func (t Tree) DefaultBranch() string {
	if t.GitRoot == "" {
		return ""
	}
	common := CommonDir(t.GitRoot)
	originHead := filepath.Join(common, "refs", "remotes", "origin", "HEAD")
	if name := firstLine(originHead, "ref: refs/remotes/origin/"); name != "" {
		return name
	}
	if hasRefTable(common) {
		out, _ := t.git(refTableTimeout, "symbolic-ref", "-q", "refs/remotes/origin/HEAD")() // it fails if unset
		if name, found := strings.CutPrefix(strings.TrimSpace(out), "refs/remotes/origin/"); found {
			return name
		}
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		if t.tipOf("refs/heads/"+name) != "" {
			return name
		}
	}
	return t.Branch()
}

// tipOf returns the commit of a ref, or "".
func (t Tree) tipOf(ref string) string { return t.tipIn(CommonDir(t.GitRoot), ref) }

func (t Tree) tipIn(common, ref string) string {
	if tip := firstLine(filepath.Join(common, ref), ""); tip != "" {
		return tip
	}
	if hasRefTable(common) {
		out, _ := t.git(refTableTimeout, "rev-parse", "-q", "--verify", ref)() // it fails if there is none
		return strings.TrimSpace(out)
	}
	packed, _ := os.ReadFile(filepath.Join(common, "packed-refs")) // git may keep none
	if before, _, found := bytes.Cut(packed, []byte(" "+ref+"\n")); found {
		return string(before[bytes.LastIndexByte(before, '\n')+1:])
	}
	return ""
}

// BranchTip returns the commit of a local branch, or "" if there is no such branch.
func (t Tree) BranchTip(name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	return t.tipOf("refs/heads/" + name)
}

// ResetFrom returns the commits that a branch was at before its last reset.
func (t Tree) ResetFrom(branch string) (commits []string) {
	if !filepath.IsLocal(branch) {
		return nil
	}
	ref, wasReset := "refs/heads/"+branch, false
	for _, e := range slices.Backward(t.recentLog(ref, filepath.Join(CommonDir(t.GitRoot), "logs", ref))) {
		if wasReset {
			commits = append(commits, e.To)
		}
		wasReset = wasReset || e.IsReset()
	}
	return commits
}
