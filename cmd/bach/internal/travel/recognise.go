package travel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/format/durable"
)

// An identity tells one repository from another. A bare folder keeps that of those
// which sync with it.
type identity struct {
	Remotes []format.Hash `json:"remotes"` // of their addresses, which may be private
	Firsts  []string      `json:"first_commits"`
}

const identityName = "repository.json"

func identityOf(t worktree.Tree, limit time.Duration) (id identity) {
	for _, address := range t.Remotes(limit) {
		id.Remotes = append(id.Remotes, format.Sum([]byte(address)))
	}
	return id
}

func share[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// recognise returns an error if the other side is plainly another repository's. It
// also returns the identity that the folder is to have, if that is news to it.
func recognise(p *project.Project, c carrier) (*identity, error) {
	if c.remote != nil { // where each project has a space of its own
		return nil, nil
	}
	other, bach := c.Folder, c.bach
	ours := identityOf(p.Tree, p.Options.GitLimit)
	if len(ours.Remotes) == 0 {
		return nil, nil
	}
	var theirs identity
	there := worktree.Tree{Root: filepath.Dir(bach)}
	if bach != "" {
		there.GitRoot = worktree.Enclosing(there.Root)
		theirs = identityOf(there, p.Options.GitLimit)
	} else if path := filepath.Join(other.Path(), identityName); isFile(path) {
		data, _ := os.ReadFile(path)
		json.Unmarshal(data, &theirs) // one that cannot be read says nothing
	}
	if share(ours.Remotes, theirs.Remotes) {
		return nil, nil
	}
	ours.Firsts, theirs.Firsts = p.FirstCommits(project.LongGit), append(theirs.Firsts, there.FirstCommits(project.LongGit)...)
	news := &identity{append(theirs.Remotes, ours.Remotes...), slices.Compact(append(theirs.Firsts, ours.Firsts...))}
	if len(theirs.Remotes) > 0 && !share(ours.Firsts, theirs.Firsts) {
		return news, fmt.Errorf("%s holds the snapshots of another repository, which shares neither a remote nor a first commit with this one; give each its own folder, or say --force", other.Path())
	}
	return news, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// leaveIn is best effort: without the file, a later mix-up only goes unnoticed.
func (id *identity) leaveIn(other store.Folder, bach string, disk durable.Disk) {
	if data, err := format.Marshal(id); err == nil && id != nil && bach == "" {
		disk.WriteFile(filepath.Join(other.Path(), identityName), data)
	}
}
