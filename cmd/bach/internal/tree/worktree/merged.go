package worktree

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// Branches answers questions about a repository's branches. It reads the files of each once, and may be used from
// several goroutines.
type Branches struct {
	tree     Tree
	limit    time.Duration
	common   func() string
	defaults func() []string // the tips of the default branch, here and at origin
	known    sync.Map
}

// Branches returns those of the tree's repository. Each call of git may take as long as limit.
func (t Tree) Branches(limit time.Duration) *Branches {
	b := &Branches{tree: t, limit: limit, common: sync.OnceValue(func() string { return CommonDir(t.GitRoot) })}
	b.defaults = sync.OnceValue(func() []string { return b.tips(t.DefaultBranch()) })
	return b
}

// tips returns the distinct commits of a branch here and at origin.
func (b *Branches) tips(name string) (tips []string) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
		if b.tree.GitRoot != "" && filepath.IsLocal(name) {
			tips = append(tips, b.tree.tipIn(b.common(), prefix+name))
		}
	}
	return slices.Compact(slices.DeleteFunc(tips, func(tip string) bool { return !IsHash(tip) }))
}

// A branch is its fate, and the commits that hold its work.
type branch struct {
	repo.BranchFate
	work []string
	made []string // the commits that were made on it here
}

func (b *Branches) branch(name string) branch {
	read, _ := b.known.LoadOrStore(name, sync.OnceValue(func() branch { return b.read(name) }))
	return read.(func() branch)()
}

func (b *Branches) read(name string) (found branch) {
	if b.tree.GitRoot == "" || !filepath.IsLocal(name) {
		return branch{BranchFate: repo.BranchFate{Exists: true}}
	}
	tips, ref := b.tips(name), "refs/heads/"+name
	found.Exists = len(tips) > 0 || name == b.tree.Branch()
	sum := func(tips []string) string { return format.Sum([]byte(strings.Join(tips, " "))).Short() }
	found.Version = sum(tips[:min(len(tips), 1)]) + "/" + sum(slices.Concat(tips, b.defaults()))
	var had, made []string
	wasReset := false
	for _, e := range b.tree.recentLog(ref, filepath.Join(b.common(), "logs", ref)) {
		had, wasReset = append(had, e.To), wasReset || e.IsReset()
		if e.IsReset() {
			found.ResetAt = e.At
		}
		if e.MadeCommit() {
			found.CommittedAt = e.At
		}
		if e.MadeCommit() || len(made) > 0 && strings.Contains(e.Action, "rebase") {
			made, wasReset = append(made, e.To), false
		}
	}
	found.made = made
	for i, tip := range tips {
		switch {
		case i == 0 && wasReset && len(made) > 0 && !slices.Contains(made, tip):
			found.work = append(found.work, made[len(made)-1]) // a reset takes the work off the branch, not into another
		case i == 0 || !slices.Contains(had, tip): // origin's counts if it is news
			found.work = append(found.work, tip)
		}
	}
	return found
}

// FateOf returns what git's own files tell of a branch.
func (b *Branches) FateOf(name string) repo.BranchFate { return b.branch(name).BranchFate }

// Merged returns the last commit of a branch if all of its changes are in the default branch, by content, or else
// nil. The commit's files are given unless it is known to have been made on that branch: one that has no commits of
// its own is in the default branch too.
func (b *Branches) Merged(name string) (*repo.Commit, error) {
	found := b.branch(name)
	for _, tip := range found.work {
		contained := false
		for _, target := range b.defaults() {
			var err error
			if contained, err = b.contains(target, tip, found.made); err != nil {
				return nil, err
			} else if contained {
				break
			}
		}
		if !contained {
			return nil, nil
		}
	}
	switch {
	case len(found.work) == 0:
		return nil, nil
	case found.CommittedAt != 0:
		return &repo.Commit{Hash: found.work[0], At: found.CommittedAt}, nil
	}
	tip := found.work[len(found.work)-1]
	out, err := b.git("log", "-1", "-z", "--no-renames", "--relative", "--name-only", "--format=%ct", tip, "--")
	seconds, files, _ := strings.Cut(out, "\x00")
	return &repo.Commit{Hash: tip, At: unixTime(seconds), Files: append([]string{}, names(files)...)}, err
}

func (b *Branches) git(args ...string) (string, error) { return b.tree.git(b.limit, args...)() }

// names splits the paths that git prints with -z.
func names(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 || r == '\n' })
}

// contains reports whether a merge has brought tip's changes into target or, as after a squash or a rebase, target's
// own commits have added and removed every line that tip's have.
func (b *Branches) contains(target, tip string, made []string) (bool, error) {
	if tip == target {
		return true, nil
	}
	out, err := b.git("diff", "-z", "--no-renames", "--name-only", target+"..."+tip, "--")
	if err != nil && git.ExitCode(err) == 0 { // else they have no common ancestor
		return false, err
	}
	if out == "" {
		ahead, err := b.git("rev-list", "-1", tip, "^"+target, "--")
		if ahead != "" || err != nil {
			return false, err
		}
		return b.mergeHolds(target, tip, made)
	}
	const mostPaths = 200 // as many as a command line is sure to hold
	for files := range slices.Chunk(names(out), mostPaths) {
		if has, err := b.hasChanges(target, tip, files); !has {
			return false, err
		}
	}
	return true, nil
}

// hasChanges is contains for some files. If target has put all of them back as they were, as by a revert, it does not.
func (b *Branches) hasChanges(target, tip string, files []string) (bool, error) {
	paths := []string{"--"}
	for _, path := range files {
		paths = append(paths, ":(top,literal)"+path)
	}
	patch := []string{"-p", "-U0", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv"}
	theirs, err := b.git(slices.Concat([]string{"log", "--format=", "--no-merges", tip + ".." + target}, patch, paths)...)
	if err != nil || theirs == "" {
		return false, err
	}
	ours, err := b.git(slices.Concat([]string{"diff", target + "..." + tip}, patch, paths)...)
	has := changedLines(theirs)
	for line, n := range changedLines(ours) {
		if has[line] < n {
			return false, nil
		}
	}
	if err != nil {
		return false, err
	}
	changed, err := b.git(slices.Concat([]string{"diff", "-z", "--no-renames", "--name-only", tip + "..." + target},
		paths)...)
	return len(names(changed)) > 0, err
}

type changedLine struct{ file, text string }

// changedLines counts the lines that patches add and remove. A binary file counts as the hash of its new content.
func changedLines(patches string) map[changedLine]int {
	count := map[changedLine]int{}
	file, blob, inHunk := "", "", false
	for line := range strings.Lines(patches) {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			file, inHunk = line, false
			count[changedLine{file, ""}]++
		case strings.HasPrefix(line, "index "):
			_, blob, _ = strings.Cut(strings.Fields(line)[1], "..")
		case strings.HasPrefix(line, "Binary files "):
			count[changedLine{file, blob}]++
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && (line[0] == '+' || line[0] == '-'):
			count[changedLine{file, line}]++
		}
	}
	return count
}

// Committed returns the files that a branch's commits have changed since a time, apart from the commits that the
// others have, which are branches or hashes.
func (b *Branches) Committed(name string, since format.Time, others ...string) ([]string, error) {
	tips := b.tips(name)
	if len(tips) == 0 {
		return nil, nil
	}
	args := []string{
		"log", "-z", "--no-renames", "--relative", "--name-only", "--format=", "--ignore-missing",
		"--max-age", strconv.FormatInt(max(since.Local().Unix(), 1), 10), tips[0], "--not",
	}
	for _, other := range others {
		if args = append(args, b.tips(other)...); IsHash(other) {
			args = append(args, other)
		}
	}
	out, err := b.git(append(args, "--")...)
	return names(out), err
}

// Renamed returns the name that git branch -m has given to a branch since a time, or "".
func (b *Branches) Renamed(name string, since format.Time) string {
	out, _ := b.git("log", "-g", "--date=unix", "--format=%gD", "-F",
		"--grep-reflog=Branch: renamed refs/heads/"+name+" to ", "--branches", "--") // if git cannot tell, it was deleted
	for entry := range strings.FieldsSeq(out) {
		if now, at, _ := strings.Cut(strings.TrimSuffix(entry, "}"), "@{"); unixTime(at) >= since {
			return strings.TrimPrefix(now, "refs/heads/")
		}
	}
	return ""
}

// Stashed returns the files of a stash.
func (b *Branches) Stashed(commit string) ([]string, error) {
	out, err := b.git("stash", "show", "--include-untracked", "-z", "--no-renames", "--relative", "--name-only", commit)
	return names(out), err
}
