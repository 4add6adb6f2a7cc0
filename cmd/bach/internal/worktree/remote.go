package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/format"
)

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

func (t Tree) hasRemotes() bool {
	if t.GitRoot == "" {
		return false
	}
	config, _ := os.ReadFile(filepath.Join(CommonDir(t.GitRoot), "config"))
	return bytes.Contains(config, []byte("[remote "))
}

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
	out, _ := t.Git(Run{Limit: limit, Stdin: asked}, "cat-file", "--batch-check")
	return slices.DeleteFunc(commits, func(c format.Commit) bool { return strings.Contains(out, c.Hash+" commit") })
}

// IsHash reports whether text is a whole ID of git's.
func IsHash(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Remotes returns the addresses of the remotes, each in one spelling whatever its protocol.
func (t Tree) Remotes(limit time.Duration) (addresses []string) {
	if !t.hasRemotes() {
		return nil
	}
	out, _ := t.git(limit, "config", "-z", "--get-regexp", `^remote\..*\.url$`)()
	for entry := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		_, address, found := strings.Cut(entry, "\n")
		if _, rest, schemed := strings.Cut(address, "://"); schemed {
			address = rest
		}
		address = strings.Replace(address[strings.LastIndexByte(address, '@')+1:], ":", "/", 1)
		if found {
			addresses = append(addresses, strings.ToLower(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")))
		}
	}
	return addresses
}

// FirstCommits returns those that have no parent.
func (t Tree) FirstCommits(limit time.Duration) []string {
	out, _ := t.git(limit, "rev-list", "--max-parents=0", "--branches", "--remotes")()
	return strings.Fields(out)
}
