package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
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

// Fates returns a function that reports whether a branch exists and has been merged. That starts git
// once at most, caches each answer, and may be called from several goroutines.
func (t Tree) Fates(limit time.Duration) func(branch string) repo.BranchFate {
	merged := sync.OnceValue(func() []string {
		args := []string{"for-each-ref", "--format=%(refname)"}
		for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
			if tip := t.tipOf(prefix + t.DefaultBranch()); IsHash(tip) {
				args = append(args, "--merged="+tip)
			}
		}
		if len(args) == 2 {
			return nil
		}
		out, _ := t.git(limit, append(args, "refs/heads")...)() // on failure, none counts as merged
		return strings.Fields(out)
	})
	common := sync.OnceValue(func() string { return CommonDir(t.GitRoot) })
	find := func(branch string) (fate repo.BranchFate) {
		ref := "refs/heads/" + branch
		if t.GitRoot == "" || !filepath.IsLocal(ref) {
			return repo.BranchFate{Exists: true}
		}
		fate.Exists = t.tipIn(common(), ref) != "" || branch == t.Branch()
		var committed format.Time
		for _, e := range t.recentLog(ref, filepath.Join(common(), "logs", ref)) {
			if e.IsCommit() {
				committed = e.At
			}
		}
		if fate.Exists && committed != 0 && slices.Contains(merged(), ref) {
			fate.MergedCommitAt = committed
		}
		return fate
	}
	var known sync.Map
	return func(branch string) repo.BranchFate {
		fate, _ := known.LoadOrStore(branch, sync.OnceValue(func() repo.BranchFate { return find(branch) }))
		return fate.(func() repo.BranchFate)()
	}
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
