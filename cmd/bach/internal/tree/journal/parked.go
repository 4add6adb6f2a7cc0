package journal

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Parked is a file whose uncommitted work has left the work tree for a stash or a commit.
type Parked struct {
	Path   string      `json:"path"`
	Commit string      `json:"commit"`
	Stash  bool        `json:"stash,omitzero"`
	At     format.Time `json:"at"`
	Work   Ref         `json:"work"`
	Base   Ref         `json:"base,omitzero"`
}

// park adds to the parked files, and forgets those that are old or have changes again.
func (j *Journal) park(news []Parked) {
	const most = 200
	older := slices.DeleteFunc(j.latest.Parked, func(p Parked) bool {
		again := slices.ContainsFunc(news, func(other Parked) bool { return other.Path == p.Path })
		return again || j.latest.Files[p.Path].Mode != 0 || j.Now().Sub(p.At) > life
	})
	all := append(news[:min(len(news), most)], older...)
	j.latest.Parked = all[:min(len(all), most)]
}

// Parked returns the parked files, newest first.
func (j *Journal) Parked() []Parked { return j.latest.Parked }

// A Parking is where a parked file is now. The zero Parking is the branch which is checked out, or nowhere.
type Parking struct {
	Stash  string // as in stash@{0}
	Branch string // that has it, or that the stash was made on, unless it is the one checked out
}

// Whereabouts returns the stash or the other branch that has a parked file now.
func (j *Journal) Whereabouts(p Parked) (at Parking) {
	if p.Stash {
		stashes := j.Workspace.Stashes()
		i := slices.IndexFunc(stashes, func(s worktree.Stash) bool { return s.Commit == p.Commit })
		if i < 0 {
			return at
		}
		if made := stashes[i].Branch; made != j.Workspace.Branch() && j.Workspace.Branches(j.Workspace.Limit).FateOf(made).Exists {
			at.Branch = made
		}
		at.Stash = fmt.Sprintf("stash@{%d}", i)
		return at
	}
	// It fails if git has pruned the commit.
	out, _ := j.Workspace.Git(git.Run{Limit: j.Workspace.Limit},
		"for-each-ref", "--contains", p.Commit, "--format=%(refname:short)", "refs/heads")
	if branches := strings.Fields(out); len(branches) > 0 && !slices.Contains(branches, j.Workspace.Branch()) {
		at.Branch = branches[0]
	}
	return at
}

func (l *latest) parkedAuthored(name string) format.Hash {
	if i := slices.IndexFunc(l.Parked, func(p Parked) bool { return p.Path == name }); i >= 0 {
		return l.Parked[i].Work.Authored
	}
	return format.Hash{}
}
