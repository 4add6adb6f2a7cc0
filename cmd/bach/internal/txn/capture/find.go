package capture

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// ErrNone reports that no host has a session of the project.
var ErrNone = errors.New("found no session")

// Discover returns this work tree's transcripts, newest first. The error is never nil: it is
// the one to report if there are none.
func Discover(p *project.Project) (all []host.Found, none error) {
	if err := p.CheckEnabled(); err != nil {
		return nil, err
	}
	known := map[string]bool{}
	ours := func(dir string) bool {
		if _, asked := known[dir]; !asked {
			known[dir] = (ownsDir(p, dir) || isAbove(p, dir)) && (dir == p.Root || !p.DisabledIn(dir))
		}
		return known[dir]
	}
	var looked []string
	skipped := 0
	for _, h := range hosts.All() {
		found, where := h.Find(p.Root, ours, func(path string, err error) {
			skipped++
			if skipped <= 5 {
				p.Options.Warnf("skipping %s: %v", path, err)
			}
		})
		found = slices.DeleteFunc(found, func(f host.Found) bool { return !belongs(p, f) || IsOff(p, f.ID, f.Path) })
		all, looked = append(all, found...), append(looked, where)
	}
	slices.SortStableFunc(all, func(a, b host.Found) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(f host.Found) bool {
		again := seen[f.ID]
		seen[f.ID] = true
		return again
	})
	return all, fmt.Errorf("%w of %s; looked in %s", ErrNone, p.Root, strings.Join(looked, ", "))
}

// ownsDir reports whether a session that ran in dir is this work tree's.
func ownsDir(p *project.Project, dir string) bool {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	// A case-insensitive file system may spell the root another way.
	if len(dir) >= len(p.Root) && dir[:len(p.Root)] != p.Root &&
		strings.EqualFold(dir[:len(p.Root)], p.Root) && sameFile(dir[:len(p.Root)], p.Root) {
		dir = p.Root + dir[len(p.Root):]
	}
	if _, below := worktree.Below(p.Root, dir); !below {
		return dir == p.Root
	}
	tree := project.TreeOf(dir)
	return tree.Root == p.Root || !p.Home.Exists && p.GitRoot == "" && tree.GitRoot == "" &&
		!project.IsUserHome(p.Root) && !project.IsHome(filepath.Join(tree.Root, project.Name))
}

// Pick expands prefix to one session's ID, among ids and found, and returns that session's
// transcript. There is none for a session that is only in ids.
func Pick(ids []string, found []host.Found, prefix string) (_ []host.Found, id string, err error) {
	for _, f := range found {
		ids = append(ids, f.ID)
	}
	id, err = session.ExpandID(ids, prefix)
	if errors.Is(err, session.ErrNoSession) && len(prefix) >= 4 {
		found = inMissingFolders(prefix)
		for _, f := range found {
			ids = append(ids, f.ID)
		}
		id, err = session.ExpandID(ids, prefix)
	}
	if err != nil {
		if _, notHost := hosts.Named(prefix); notHost == nil {
			return nil, "", fmt.Errorf("no session matches %q; to carry on in that agent: bach resume --in %[1]s",
				prefix)
		}
		return nil, "", fmt.Errorf("%w; see bach resume --list", err)
	}
	return slices.DeleteFunc(slices.Clone(found), func(f host.Found) bool { return f.ID != id }), id, nil
}

// inMissingFolders returns the sessions whose IDs have prefix and whose folders are gone, as after a rename.
func inMissingFolders(prefix string) (all []host.Found) {
	for _, h := range hosts.All() {
		found, _ := h.Find("", func(dir string) bool { return !project.Exists(dir) }, func(string, error) {})
		for _, f := range found {
			if strings.HasPrefix(f.ID, prefix) {
				f.Moved = true
				all = append(all, f)
			}
		}
	}
	return all
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// isAbove reports whether dir holds the project, and is no work tree itself.
func isAbove(p *project.Project, dir string) bool {
	_, below := worktree.Below(dir, p.Root)
	return below && p.GitRoot != "" && worktree.Enclosing(dir) == ""
}

// belongs reports whether a session is this work tree's. A session belongs to the work tree that
// it was last in. One that ran above the project belongs to it if it edited a file there.
func belongs(p *project.Project, f host.Found) bool {
	const recent = 30 * 24 * time.Hour
	last := cmp.Or(f.LastDir, f.Dir)
	switch {
	case ownsDir(p, last):
		return true
	case ownsDir(p, f.Dir):
		there := worktree.Enclosing(last)
		return there == "" || p.GitRoot == "" || worktree.CommonDir(there) != worktree.CommonDir(p.GitRoot)
	case p.Now().Sub(f.UpdatedAt) > recent:
		return false
	}
	setting := Setting(p)
	setting.Dir = f.Dir
	feed, _ := f.Host.Follow(f.Path, trail.Cursor{}, setting) // one that cannot be read has no edits
	return feed != nil && slices.ContainsFunc(feed.Items, func(it trail.Item) bool {
		return it.Kind == format.EditEntry
	})
}
