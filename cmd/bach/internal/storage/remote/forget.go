package remote

import (
	"path/filepath"
	"slices"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/worktree"
)

// Forget removes what this clone keeps of a remote if stale says that its mirror may hold
// redacted text. The next sync fetches it again.
func Forget(d *disk.Disk, t worktree.Tree, wait time.Duration, stale func(mirror string) bool) error {
	if t.GitRoot == "" {
		return nil
	}
	clone := cloneOf(d, t)
	names := slices.DeleteFunc(clone.Names(disk.Mirror), func(name string) bool {
		return !stale(clone.File(disk.Mirror, name).Path)
	})
	if len(names) == 0 {
		return d.Err()
	}
	release, err := clone.File(disk.RemotesLock).Lock(wait)
	if err != nil {
		return err
	}
	defer release()
	for _, name := range names {
		// Seen goes first, or a crash could leave it listing files that are gone.
		for _, kind := range []*disk.Kind{disk.Seen, disk.Mirror, disk.RemoteRepo} {
			if err := clone.File(kind, name).RemoveAll(); err != nil {
				return err
			}
		}
		d.Remove(filepath.Dir(clone.File(disk.Mirror, name).Path)) // an empty one does no harm
	}
	return nil
}
