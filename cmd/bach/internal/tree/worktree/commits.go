package worktree

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// Head returns what is checked out, or nil outside a repository.
func (t Tree) Head(limit time.Duration) *format.Git {
	if t.GitRoot == "" {
		return nil
	}
	now := &format.Git{Branch: t.Branch(), Head: t.HeadCommit()}
	if now.Head != "" {
		return now
	}
	if out, err := t.git(limit, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")(); err == nil {
		head, ref, _ := strings.Cut(strings.TrimSpace(out), "\n")
		now.Head = head
		if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			now.Branch = branch
		}
	}
	return now
}

// maxCommits is the most commits that Commits returns.
const maxCommits = 60

// Commits returns the commits since a time, newest first, and whether that is all of them.
func (t Tree) Commits(since format.Time, limit time.Duration) (commits []repo.Commit, all bool) {
	maxAge := strconv.FormatInt(max(since.Local().Unix(), 1), 10)
	out, err := t.git(limit, "log", "-z", "--no-show-signature", "--no-renames", "--relative", "--name-only",
		"--format=%x01%H %ct %s", "-n", strconv.Itoa(maxCommits), "--max-age", maxAge, "HEAD", "--")()
	for record := range strings.SplitSeq(out, "\x01") {
		lines := strings.Split(strings.TrimRight(record, "\x00"), "\x00")
		if fields := strings.SplitN(lines[0], " ", 3); len(fields) == 3 {
			c := repo.Commit{Hash: fields[0], Subject: fields[2], At: unixTime(fields[1])}
			for _, path := range lines[1:] {
				c.Files = append(c.Files, strings.TrimPrefix(path, "\n"))
			}
			commits = append(commits, c)
		}
	}
	return commits, err == nil && len(commits) < maxCommits
}

// Unpushed starts git, and returns the function that waits for the newest commits
// that lead to HEAD and that no remote has. Without remotes there are none.
func (t Tree) Unpushed(limit time.Duration) func() []format.Commit {
	if !t.hasRemotes() {
		return func() []format.Commit { return nil }
	}
	wait := t.git(limit, "log", "--no-show-signature", "--format=%H %s", "-n", "20", "HEAD", "--not", "--remotes", "--")
	return sync.OnceValue(func() (commits []format.Commit) {
		out, _ := wait()
		for line := range strings.Lines(out) {
			hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
			commits = append(commits, format.Commit{Hash: hash, Subject: subject})
		}
		return commits
	})
}

func (t Tree) hasRemotes() bool { return len(t.Settings().Named("remote", "url")) > 0 }

// Lacks returns those of the commits that the repository does not have.
func (t Tree) Lacks(commits []format.Commit, limit time.Duration) []format.Commit {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c format.Commit) bool { return !IsHash(c.Hash) })
	if len(commits) == 0 {
		return nil
	}
	var asked string
	for _, c := range commits {
		asked += c.Hash + "\n"
	}
	out, _ := t.Git(git.Run{Limit: limit, Stdin: asked}, "cat-file", "--batch-check")
	return slices.DeleteFunc(commits, func(c format.Commit) bool { return strings.Contains(out, c.Hash+" commit") })
}

// Subject returns that of the commit whose hash starts with some hexadecimal digits, or "".
func (t Tree) Subject(hash string, limit time.Duration) string {
	out, _ := t.git(limit, "log", "-1", "--format=%s", hash+"^{commit}", "--")() // it fails if there is none
	return strings.TrimSpace(out)
}

// IsHash reports whether text is a full git object ID.
func IsHash(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Remotes returns the addresses of the remotes, normalised so that the protocol makes no difference.
func (t Tree) Remotes() (addresses []string) {
	for _, remote := range t.Settings().Named("remote", "url") {
		address := remote.Value
		if _, rest, schemed := strings.Cut(address, "://"); schemed {
			address = rest
		}
		address = strings.Replace(address[strings.LastIndexByte(address, '@')+1:], ":", "/", 1)
		addresses = append(addresses, strings.ToLower(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")))
	}
	return addresses
}

// FirstCommits returns the commits that have no parent.
func (t Tree) FirstCommits(limit time.Duration) []string {
	out, _ := t.git(limit, "rev-list", "--max-parents=0", "--branches", "--remotes")()
	return strings.Fields(out)
}
