package journal

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A Removed work tree has left uncommitted work in its journal.
type Removed struct {
	Root string
	format.Git
	Files []string
	// Registered means that git still lists it, as after rm -rf.
	Registered bool
}

// sibling returns another work tree's journal, to be read through this one's workspace.
func (j *Journal) sibling(name string) *Journal {
	store := &Store{Clone: j.Clone, Name: name, Rules: j.Rules, Key: j.Key, ReadOnly: true}
	other := &Journal{Store: store, Options: j.Options, Workspace: j.Workspace}
	other.readLatest()
	return other
}

// orphans returns the names of the journals whose linked work trees are gone.
func (j *Journal) orphans() []string {
	return filter(Names(j.Clone), func(name string) bool {
		linked, isLinked := strings.CutPrefix(name, linkedPrefix)
		return isLinked && name != j.Name && !worktree.IsCheckedOut(j.Clone.Path, linked)
	})
}

// noteRemovedWorkTrees dates each removal by when it is first noticed.
func (j *Journal) noteRemovedWorkTrees() {
	removed := map[string]Point{}
	for _, name := range j.orphans() {
		removed[name] = cmp.Or(j.latest.Removed[name], j.latest.Point)
	}
	j.latest.Removed = removed
}

// RemovedWorkTrees returns those whose work is in no commit, and which are still news to a viewer.
func (j *Journal) RemovedWorkTrees(viewer string) (all []Removed) {
	for _, name := range names(j.latest.Removed) {
		if j.latest.Removed[name] < j.horizon(viewer) {
			continue
		}
		other := j.sibling(name)
		gone := Removed{Root: other.latest.Root, Git: other.latest.Git}
		_, err := os.Stat(filepath.Join(j.Clone.Path, "worktrees", strings.TrimPrefix(name, linkedPrefix)))
		gone.Registered = err == nil
		inUse := func(c worktree.Checkout) bool { return c.Branch == gone.Branch }
		if j.Workspace.BranchTip(gone.Branch) == "" || slices.ContainsFunc(worktree.Checkouts(j.Workspace.Root), inUse) {
			gone.Branch = "" // so its commit has to be checked out
		}
		if gone.Files = other.uncommitted(); gone.Root != "" && len(gone.Files) > 0 {
			all = append(all, gone)
		}
	}
	return all
}

// uncommitted returns the held files of a removed work tree that git has nowhere.
func (j *Journal) uncommitted() []string {
	ids := map[string]string{}
	for name, v := range j.latest.Files {
		if data, held := j.Content(v.Sum); held && !v.Ignored && !isOutput(name, false) {
			ids[name] = j.Workspace.BlobID(data)
		}
	}
	committed := j.Workspace.InHistory(ids)
	return filter(names(ids), func(name string) bool { return committed[name] != edits.UnderItsName })
}

// pruneOrphans removes the journals of work trees that are gone, once they have not been written for twice a record's life.
func (j *Journal) pruneOrphans(now format.Time) {
	for _, name := range j.orphans() {
		if now.Sub(j.sibling(name).latest.NotedAt) > 2*life {
			j.folder(name).RemoveAll() // what stays is tried again tomorrow
		}
	}
}

// Adopt gives a linked work tree that has no journal the one of a removed work tree at the same place. git may know
// the two by different names.
func (s *Store) Adopt(root string) error {
	if !strings.HasPrefix(s.Name, linkedPrefix) || s.IsUsed() {
		return nil
	}
	j := &Journal{Store: s}
	for _, name := range j.orphans() {
		if j.sibling(name).latest.Root != root {
			continue
		}
		if s.ReadOnly {
			s.Name = name
			return nil
		}
		own := s.folder(s.Name)
		batch := s.Clone.Disk.Batch()
		return cmp.Or(own.RemoveAll(), batch.Move(s.folder(name).Path, own.Path), batch.Commit())
	}
	return nil
}

func (s *Store) folder(name string) disk.File {
	dir := s.Clone.File(disk.Journal, name)
	dir.Path = filepath.Dir(dir.Path)
	return dir
}
