// Package repo has the facts that git gives about a work tree, as plain values. It runs no command: package
// worktree collects them.
package repo

import (
	"slices"
	"strings"
	"time"

	"bach/format"
)

// A Status is what git says about the tree.
type Status struct {
	Git       *format.Git   // nil if git gave no answer
	Dirty     []format.File // changed or untracked, most recent first, not yet hashed
	Untracked map[string]bool
	Staged    map[string]Staging
	TimedOut  bool
	Err       error // why git gave no answer
	Took      time.Duration
	// Nested are the repositories inside the tree that are untracked or have changes.
	// Dirty has the files of those that are submodules.
	Nested []string
	// Submodules are those of Nested that the repository tracks.
	Submodules []string
	// Spared are the tracked files of the tree's OwnFiles that have changed. Dirty leaves them out.
	Spared []string
	Own    []string // the untracked ones
	// NonUTF8 are changed files whose names are not UTF-8.
	NonUTF8 []string
	Ignored []string // files, and directories with a final slash
}

// A Staging says how much of a file's change is in git's index. That of a conflict counts as all.
type Staging int

// The stagings.
const (
	Unstaged Staging = iota
	PartlyStaged
	AllStaged
)

// Ignores reports whether git ignores the file at path.
func (s Status) Ignores(path string) bool {
	return slices.ContainsFunc(s.Ignored, func(ignored string) bool {
		return ignored == path || strings.HasSuffix(ignored, "/") && strings.HasPrefix(path, ignored)
	})
}

// InNested reports whether path is, or lies in, one of the Nested repositories.
func (s Status) InNested(path string) bool {
	return slices.ContainsFunc(s.Nested, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
}

// A Commit is HEAD or one of its ancestors.
type Commit struct {
	Hash, Subject string
	At            format.Time
	Files         []string
}

// A BranchFate is what git's own files tell of a branch.
type BranchFate struct {
	Exists      bool        // here, or as origin's
	CommittedAt format.Time // when a commit was last made on it here
	ResetAt     format.Time // when it was last set to another commit here
	Version     string      // changes whenever it or the default branch moves; up to its slash, only if it does
}

// A Stash is an entry of git's stash list.
type Stash struct {
	Commit, Branch string
	At             format.Time
}

// A Switch is a checkout of another branch, or commit.
type Switch struct {
	From, To string
	At       format.Time
}

// Drift is how the tree differs from what a snapshot recorded of it.
type Drift struct {
	Changed []string `json:"changed"`
	Missing []string `json:"missing"`
	Branch  *Move    `json:"branch"` // nil if the same branch and commit are checked out
}

// A Move is a change of branch or commit.
type Move struct {
	From format.Git `json:"from"`
	To   format.Git `json:"to"`
}

// Empty reports whether nothing has drifted.
func (d Drift) Empty() bool { return len(d.Changed)+len(d.Missing) == 0 && d.Branch == nil }
