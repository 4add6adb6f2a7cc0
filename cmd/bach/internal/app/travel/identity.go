package travel

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// An identity tells one repository from another. A bare folder stores the combined identity of the
// repositories that sync with it.
type identity struct {
	Remotes []format.Hash `json:"remotes"` // hashed, as the addresses may be private
	Firsts  []string      `json:"first_commits"`
}

func identityOf(t worktree.Tree) (id identity) {
	for _, address := range t.Remotes() {
		id.Remotes = append(id.Remotes, format.Sum([]byte(address)))
	}
	return id
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// checkIdentity returns an error if the other side plainly belongs to another repository. It also returns the
// identity to store in the folder, or nil if that needs no update.
func checkIdentity(p *project.Project, c peer) (*identity, error) {
	if c.remote != nil || p.GitRoot == "" { // on a remote each project has a space of its own
		return nil, nil
	}
	var theirs identity
	there := worktree.Tree{Root: filepath.Dir(c.bach)}
	if c.bach != "" {
		there.GitRoot = worktree.Enclosing(there.Root)
		theirs = identityOf(there)
	} else {
		json.Unmarshal(c.Dir().File(disk.Repository).Content(), &theirs) // a damaged file counts as no identity
	}
	ours := identityOf(p.Tree)
	if overlap(ours.Remotes, theirs.Remotes) || c.bach != "" && slices.Contains(p.SyncSettings().Known, c.name) {
		return nil, nil
	}
	ours.Firsts = p.FirstCommits(project.LongGitTimeout)
	theirs.Firsts = append(theirs.Firsts, there.FirstCommits(project.LongGitTimeout)...)
	related := overlap(ours.Firsts, theirs.Firsts)
	if len(ours.Remotes) == 0 && (related || len(ours.Firsts) == 0) {
		return nil, nil
	}
	merged := &identity{append(theirs.Remotes, ours.Remotes...), slices.Compact(append(theirs.Firsts, ours.Firsts...))}
	comparable := len(ours.Firsts) > 0 && len(theirs.Firsts) > 0 || len(ours.Remotes) > 0 && len(theirs.Remotes) > 0
	if comparable && !related {
		return merged, fmt.Errorf("%s holds the snapshots of another repository, which shares "+
			"neither a remote nor a first commit with this one; give each its own folder, or say --force", c.Path())
	}
	return merged, nil
}

// writeTo is best effort: without the file, a later mix-up only goes unnoticed.
func (id *identity) writeTo(other store.Folder, bach string) {
	if data, err := format.Marshal(id); err == nil && id != nil && bach == "" {
		other.Dir().File(disk.Repository).Write(data)
	}
}
