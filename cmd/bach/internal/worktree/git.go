package worktree

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"bach/format"
)

// A Survey is what git says about the tree.
type Survey struct {
	Git      *format.Git   // nil if git gave no answer
	Dirty    []format.File // changed or untracked, most recent first, not yet hashed
	TimedOut bool
}

// Survey starts git, once and for at most limit. The function that it returns
// waits for the answer, and keeps the most recent files.
func (t Tree) Survey(limit time.Duration, most int) func() Survey {
	wait := t.git(limit, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--", ".")
	return func() Survey {
		out, err := wait()
		if err != nil {
			return Survey{TimedOut: errors.Is(err, context.DeadlineExceeded)}
		}
		return t.readStatus(out, most)
	}
}

func (t Tree) readStatus(out string, most int) Survey {
	s := Survey{Git: new(format.Git)}
	for entry := range strings.SplitSeq(out, "\x00") {
		if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
			s.Git.Head = head
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			s.Git.Branch = branch
		} else if path := pathOf(entry); path != "" && utf8.ValidString(path) && !strings.HasSuffix(path, "/") {
			if rel, ok := Below(t.Root, filepath.Join(t.GitRoot, path)); ok {
				s.Dirty = append(s.Dirty, format.File{Path: rel, Source: format.Dirty})
			}
		}
	}
	// A file that is deleted from the index and untracked is reported twice.
	slices.SortFunc(s.Dirty, func(a, b format.File) int { return strings.Compare(a.Path, b.Path) })
	s.Dirty = slices.Compact(s.Dirty)
	t.stat(s.Dirty)
	slices.SortStableFunc(s.Dirty, func(a, b format.File) int { return cmp.Compare(b.ModifiedAt, a.ModifiedAt) })
	s.Dirty = s.Dirty[:min(len(s.Dirty), most)]
	return s
}

// pathOf returns the path in an entry of git's porcelain format 2, or "".
func pathOf(entry string) string {
	var fields int
	switch kind, _, _ := strings.Cut(entry, " "); kind {
	case "?":
		fields = 2
	case "1":
		fields = 9
	case "u":
		fields = 11
	default:
		return ""
	}
	parts := strings.SplitN(entry, " ", fields)
	return parts[len(parts)-1]
}

// Head returns what is checked out, or nil outside a repository.
func (t Tree) Head(limit time.Duration) *format.Git {
	if t.GitRoot == "" {
		return nil
	}
	// A branch that has a file of its own, as after any commit, needs no process.
	now := &format.Git{Branch: t.Branch()}
	loose := firstLine(filepath.Join(t.GitRoot, ".git", "refs", "heads", now.Branch), "")
	if loose != "" && strings.Trim(loose, "0123456789abcdef") == "" {
		now.Head = loose
	} else if out, err := t.git(limit, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")(); err == nil {
		head, ref, _ := strings.Cut(strings.TrimSpace(out), "\n")
		now.Head = head
		if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			now.Branch = branch
		}
	}
	return now
}

// git starts git, and returns the function that waits for its output.
func (t Tree) git(limit time.Duration, args ...string) (wait func() (string, error)) {
	if t.GitRoot == "" {
		return func() (string, error) { return "", errors.ErrUnsupported }
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", t.Root}, args...)...)
	var out strings.Builder
	cmd.Stdout = &out
	cmd.WaitDelay = 50 * time.Millisecond // a child of git may keep the pipe open
	done := make(chan error, 1)
	if err := cmd.Start(); err != nil {
		done <- err
	} else {
		// Waiting starts now, or a long wait for a lock would count as git's.
		go func() { done <- cmd.Wait() }()
	}
	return func() (string, error) {
		defer cancel()
		if err := <-done; err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return "", cmp.Or(ctx.Err(), err)
		}
		return out.String(), nil
	}
}
