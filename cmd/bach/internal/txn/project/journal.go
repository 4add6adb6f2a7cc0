package project

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// An Access says whether a journal is only read. In a dry run it always is.
type Access bool

// The accesses.
const (
	ToRead  Access = false
	ToWrite Access = true
)

// JournalStore returns the folder of the work tree's journal.
func (p *Project) JournalStore(access Access) (*journal.Store, error) {
	if p.GitRoot == "" {
		return nil, fmt.Errorf("there are no checkpoints outside git, and %s is not in a repository", p.Root)
	}
	store := p.journalStore(journal.NameOf(worktree.LinkedName(p.GitRoot)), access)
	gitDir := p.Disk().Dir(disk.WorkTree, worktree.GitDir(p.GitRoot))
	return store, cmp.Or(upgrade.Journal(gitDir, store, p.Options.LockTimeout()), store.Adopt(p.GitRoot))
}

func (p *Project) journalStore(name string, access Access) *journal.Store {
	key := &journal.Key{Pretend: access == ToRead || p.DryRun()}
	if p.Options.StateDir != "" {
		key.File = p.Disk().Independent().Dir(disk.User, p.Options.StateDir).File(disk.JournalKey)
	}
	return &journal.Store{Clone: p.clone(), Name: name, Rules: p.Home.Rules, Key: key, ReadOnly: key.Pretend}
}

// journalStores returns those of all work trees, also of the removed ones.
func (p *Project) journalStores(access Access) (all []*journal.Store, err error) {
	for i, gitDir := range p.WorkTreeDirs() {
		linked := filepath.Base(gitDir.Path)
		if i == 0 {
			linked = ""
		}
		store := p.journalStore(journal.NameOf(linked), access)
		if err = errors.Join(err, upgrade.Journal(gitDir, store, 10*time.Second)); store.Former != nil {
			all = append(all, store)
		}
	}
	if p.GitRoot != "" {
		for _, name := range journal.Names(p.clone()) {
			all = append(all, p.journalStore(name, access))
		}
	}
	return all, err
}

// Journal opens the work tree's journal. limit is for each call of git. Close must follow.
func (p *Project) Journal(access Access, limit time.Duration) (*journal.Journal, error) {
	store, err := p.JournalStore(access)
	if err != nil {
		return nil, err
	}
	w, err := edits.Open(p.Tree, limit)
	if err != nil {
		return nil, err
	}
	return journal.Open(store, w, journal.Options{
		Now: p.Now, Wait: p.Options.LockTimeout(), Room: p.Options.JournalRoom, Snapshots: p.manualSnapshots,
	})
}

// manualSnapshots reads the index without its lock, which this process may hold. It fails if that has no rows, as
// while git clean has taken .bach away.
func (p *Project) manualSnapshots() (map[int64]bool, error) {
	orders := map[int64]bool{}
	err := p.Folder().PeekRows(func(row format.Row) bool {
		orders[row.Order] = orders[row.Order] || row.Type == format.Manual
		return true
	})
	if err == nil && (len(orders) == 0 || p.Folder().HasLostSnapshots()) {
		err = errors.New("the snapshots are not all here")
	}
	return orders, err
}

// Held returns the versions that the work tree has sent and applied.
func (p *Project) Held(access Access) (*edits.Held, error) {
	store, err := p.JournalStore(access)
	if store == nil {
		return &edits.Held{}, err
	}
	return edits.ReadHeld(store, p.GitRoot, p.Home.Rules), err
}

// HasJournal reports whether any work tree of the repository has a journal, or checkpoints to be moved into one.
func (p *Project) HasJournal() bool {
	return p.clone().File(disk.Journal).Exists() ||
		p.Disk().Dir(disk.WorkTree, worktree.GitDir(p.GitRoot)).File(disk.Checkpoints).Exists()
}

// HasInOtherWorkTree reports whether another work tree here has made or applied a snapshot's edits.
func (p *Project) HasInOtherWorkTree(row format.Row) bool {
	return slices.ContainsFunc(worktree.Checkouts(p.GitRoot), func(c worktree.Checkout) bool {
		if c.Root == p.GitRoot {
			return false
		}
		held := edits.ReadHeld(p.journalStore(journal.NameOf(c.Name), ToRead), c.Root, nil)
		return held.ID == row.EditsFrom || row.Order <= held.Applied[edits.Key(row, edits.FromTop(p.Tree, "."))]
	})
}
