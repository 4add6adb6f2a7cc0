package worktree

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// Status starts git, once and for at most limit. The function that it returns
// waits for the answer, which is about the given files or else about all.
func (t Tree) Status(limit time.Duration, only ...string) func() repo.Status {
	if len(only) == 0 {
		only = []string{"."}
	}
	wait := t.start(git.Run{Limit: limit, Env: []string{"GIT_LITERAL_PATHSPECS=1"}}, append([]string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all",
		"--ignored=matching", "--ignore-submodules=none", "--no-renames", "--",
	}, only...))
	var out string
	var took time.Duration
	start := time.Now()
	answered := parallel.Go(func() (err error) {
		out, err = wait()
		took = time.Since(start)
		return err
	})
	return sync.OnceValue(func() repo.Status {
		err := answered()
		if err != nil {
			return repo.Status{TimedOut: errors.Is(err, context.DeadlineExceeded), Err: err, Took: took}
		}
		s := t.readStatus(out, limit)
		s.Took = took
		return s
	})
}

// WithTimeout wraps status with a timeout of limit, counted from now.
func WithTimeout(status func() repo.Status, limit time.Duration) func() repo.Status {
	first := make(chan repo.Status, 2)
	parallel.After(0, func() { first <- status() })
	parallel.After(limit, func() { first <- repo.Status{TimedOut: true, Err: context.DeadlineExceeded, Took: limit} })
	return sync.OnceValue(func() repo.Status { return <-first })
}

func (t Tree) readStatus(out string, limit time.Duration) repo.Status {
	// git status names no branch during a rebase.
	s := repo.Status{Untracked: map[string]bool{}, Staged: map[string]repo.Staging{}}
	s.Git = &format.Git{Branch: t.Branch()}
	for entry := range strings.SplitSeq(out, "\x00") {
		path := pathOf(entry)
		rel, below := Below(t.Root, filepath.Join(t.GitRoot, path))
		if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
			s.Git.Head = head
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			s.Git.Branch = branch
		}
		switch isDir := strings.HasSuffix(path, "/"); {
		case path == "" || !below:
		case !utf8.ValidString(path):
			if entry[0] != '!' {
				s.NonUTF8 = append(s.NonUTF8, rel)
			}
		case entry[0] == '!' && isDir:
			s.Ignored = append(s.Ignored, rel+"/")
		case entry[0] == '!':
			s.Ignored = append(s.Ignored, rel)
		case entry[0] == '1' && strings.HasPrefix(entry[min(4, len(entry)):], " S"): // as in "1 .M SC.U"
			if failed := t.addSubmodule(&s, rel, entry[5:9], limit); failed != nil {
				return *failed
			}
		case isDir:
			s.Nested = append(s.Nested, rel)
		case slices.Contains(t.OwnFiles, rel):
			if entry[0] != '?' {
				s.Spared = append(s.Spared, rel)
			} else {
				s.Own = append(s.Own, rel)
			}
		default:
			s.Dirty, s.Untracked[rel] = append(s.Dirty, format.File{Path: rel, Source: format.Dirty}), entry[0] == '?'
			s.Staged[rel] = max(s.Staged[rel], stagingOf(entry))
		}
	}
	// A file that is deleted from the index and untracked is reported twice.
	slices.SortFunc(s.Dirty, func(a, b format.File) int { return strings.Compare(a.Path, b.Path) })
	s.Dirty = slices.Compact(s.Dirty)
	t.stat(s.Dirty)
	slices.SortStableFunc(s.Dirty, func(a, b format.File) int { return cmp.Compare(b.ModifiedAt, a.ModifiedAt) })
	return s
}

// stagingOf reads the two letters of an entry such as "1 MM": for the index, and for the work tree.
func stagingOf(entry string) repo.Staging {
	switch {
	case entry[0] == '?' || entry[2] == '.':
		return repo.Unstaged
	case entry[0] == 'u' || entry[3] == '.':
		return repo.AllStaged
	}
	return repo.PartlyStaged
}

// pathOf returns the path in an entry of git's porcelain format 2, or "".
func pathOf(entry string) string {
	var fields int
	switch kind, _, _ := strings.Cut(entry, " "); kind {
	case "?", "!":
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

// addSubmodule adds what is changed in a submodule, given git's flags for it. If git fails, it returns that status.
func (t Tree) addSubmodule(s *repo.Status, rel, flags string, limit time.Duration) *repo.Status {
	s.Nested, s.Submodules = append(s.Nested, rel), append(s.Submodules, rel)
	root := filepath.Join(t.Root, rel)
	if flags[2:] == ".." || !isRepository(root) { // only its commit differs
		s.Dirty = append(s.Dirty, format.File{Path: rel, Source: format.Dirty})
		return nil
	}
	inner := Tree{Root: root, GitRoot: root, Deadline: t.Deadline}.Status(limit)()
	if inner.Git == nil {
		return &inner
	}
	for _, f := range inner.Dirty {
		path := rel + "/" + f.Path
		s.Dirty = append(s.Dirty, format.File{Path: path, Source: format.Dirty})
		s.Untracked[path], s.Staged[path] = inner.Untracked[f.Path], inner.Staged[f.Path]
	}
	for _, path := range inner.Ignored {
		s.Ignored = append(s.Ignored, rel+"/"+path)
	}
	for _, path := range inner.Submodules {
		s.Submodules = append(s.Submodules, rel+"/"+path)
	}
	return nil
}
