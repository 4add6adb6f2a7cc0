package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// An observation is one look at the work tree.
type observation struct {
	State         // as it is now, with the files that were not looked at as they were
	complete bool // all files were looked at
	listing  listing
	// disk has the files that were looked at, also those which the state no longer lists.
	disk    map[string]sighting
	changed []string
}

// A sighting is a file as it is on disk.
type sighting struct {
	Version
	changedAt time.Time
}

// survey looks at all files, given git's status of the whole work tree. Those that are named are held first.
func (j *Journal) survey(status repo.Status, named []string) (*observation, error) {
	l := listing{}
	l.listChanged(status, "")
	l.listIgnored(j.Workspace, slices.Concat(status.Own, status.Ignored)) // a rewind must not take the hooks away
	var inLarge []string
	for name, v := range j.latest.Files {
		// git does not look into a large folder, nor for ignored files in a submodule that has no changes.
		sub := innermost(j.Workspace.Entered, name)
		unseen := sub != "" && !slices.Contains(status.Submodules, sub)
		if _, has := l[name]; !has && !isFolder(name) && !isOutput(name, true) &&
			(v.Ignored && unseen || status.Ignores(name)) {
			inLarge = append(inLarge, name)
		}
	}
	for _, name := range union(inLarge)[:min(len(inLarge), smallFolder)] {
		l[name] = listed{ignored: true, limit: smallFile}
	}
	for _, name := range slices.Concat(names(j.latest.Files), named) {
		if w, _ := j.repositoryOf(name); w == nil && !l[name].ignored { // its submodule is not checked out
			l[name] = listed{untracked: true, limit: maxFile}
		}
	}
	l.listNamed(j.Workspace, named, status.Ignores)
	for _, name := range j.latest.Unwatched {
		l[name] = listed{limit: maxFile}
	}
	o := &observation{complete: true, listing: l, State: State{Commits: j.commits(*status.Git),
		Files: map[string]Version{}}}
	return o, j.look(o, union(names(l), names(j.latest.Files)), named)
}

// glance looks at some files alone. It asks git only about those that the state does not list.
func (j *Journal) glance(paths []string) (*observation, error) {
	l, o := listing{}, &observation{State: j.latest.clone()}
	if j.latest.Point == 0 || j.Workspace.HeadCommit() != j.latest.Head {
		o.Commits = j.commits(*j.Workspace.Head(j.Workspace.Limit))
	}
	paths = filter(union(paths), func(name string) bool {
		info, err := os.Lstat(j.Workspace.Path(name))
		return !isFolder(name) && (err != nil || !info.IsDir())
	})
	unlisted := filter(paths, func(name string) bool {
		v, has := o.Files[name]
		if has && !(v.Ignored && isOutput(name, true)) {
			l[name] = listed{ignored: v.Ignored, limit: maxFile}
		}
		return !has
	})
	err := j.eachRepository(unlisted, func(w *edits.Workspace, prefix string, inner []string) error {
		status := w.Status(w.Limit, inner...)()
		l.listChanged(status, prefix)
		for _, name := range inner {
			if status.Ignores(name) && !isOutput(name, true) || slices.Contains(status.Own, name) {
				l[prefix+name] = listed{ignored: true, limit: maxFile}
			}
		}
		return status.Err
	})
	if err != nil { // what is about to go is held even so, as privately as if it were ignored
		for _, name := range unlisted {
			l[name] = listed{ignored: true, limit: maxFile}
		}
	}
	o.listing = l
	return o, j.look(o, filter(paths, func(name string) bool { return l[name].limit > 0 }), paths)
}

func (j *Journal) commits(head format.Git) Commits {
	c := Commits{Git: head}
	for _, dir := range j.Workspace.Entered {
		if w := j.submodule(dir); w != nil {
			if c.Submodules == nil {
				c.Submodules = map[string]string{}
			}
			c.Submodules[dir] = w.HeadCommit()
		}
	}
	return c
}

// refreshUnwatched starts git if its index has changed, and returns the function that waits for it.
func (j *Journal) refreshUnwatched() (wait func() error) {
	if j.latest.IndexTime == j.Workspace.IndexTime() {
		return func() error { return nil }
	}
	var paths []string
	listed := parallel.Go(func() (err error) {
		paths, err = j.Workspace.Unwatched()
		return err
	})
	return func() error {
		err := listed()
		if err == nil {
			j.latest.Unwatched = paths[:min(len(paths), smallFolder)]
		}
		return err
	}
}

// look fills in an observation from the disk, and holds what its listing asks for.
func (j *Journal) look(o *observation, paths, first []string) error {
	paths = filter(paths, func(name string) bool { return !j.Rules.Match(name) })
	j.Workspace.SetTwins(union(paths, names(j.latest.Files)))
	seen, err := j.read(paths, o.listing, first)
	if err != nil {
		return fmt.Errorf("no checkpoint was taken: %w", err)
	}
	o.disk = seen
	for _, name := range paths {
		v := seen[name].Version
		old, had := j.latest.Files[name]
		how, isListed := o.listing[name]
		// A file may be new to the state, and yet have been there all along.
		surfaced := !had && (j.latest.folderOver(name) != "" || slices.Contains(j.latest.Unwatched, name))
		if surfaced && !isOutput(name, v.Ignored) {
			v.Authored = v.Sum
		}
		if delete(o.Files, name); isListed && (v.exists() || !how.ignored && !how.untracked) {
			o.Files[name] = v
		}
		if had && !old.sameFile(v) || !had && !surfaced && (v.exists() || !how.ignored) && !isFolder(name) {
			o.changed = append(o.changed, name)
		}
	}
	return nil
}

// read returns the files as they are on disk. It reads those whose status has changed, as far as there is time:
// the given ones first, then sources, and large files and build output last.
func (j *Journal) read(paths []string, l listing, first []string) (map[string]sighting, error) {
	seen, otherKey := make([]sighting, len(paths)), j.latest.KeyID != "" && j.latest.KeyID != j.Key.id()
	var due []int
	for i, name := range paths {
		old := j.latest.Files[name]
		seen[i] = j.stat(name, l[name])
		v, limit := &seen[i].Version, l[name].limit
		if _, isListed := l[name]; !isListed { // it is read to tell whether it has changed
			limit = maxFile
		}
		j.latest.SealDue = j.latest.SealDue || v.Private && !old.Private && !old.Sum.IsZero()
		switch known := !old.Unread && !old.Racy && v.Stat == old.Stat && !(otherKey && old.Private); {
		case v.Mode == 0 || isFolder(name):
		case known:
			v.Sum, v.Unread, v.Size = old.Sum, false, 0
		case v.Size <= limit && limit > 0:
			due = append(due, i)
		}
	}
	urgency := make(map[int]int64, len(due))
	for _, i := range due {
		switch urgency[i] = seen[i].Size; {
		case slices.Contains(first, paths[i]):
			urgency[i] = -1
		case isOutput(paths[i], false):
			urgency[i] += 2 * maxFile
		case l[paths[i]].untracked:
			urgency[i] += smallFile
		}
	}
	slices.SortStableFunc(due, func(a, b int) int { return cmp.Compare(urgency[a], urgency[b]) })
	var alone sync.Mutex
	err := parallel.Each(len(due), min(4, runtime.GOMAXPROCS(0)), func(n int) error {
		i := due[n]
		if seen[i].Size > smallFile {
			alone.Lock()
			defer alone.Unlock()
		}
		if j.Workspace.Late() && urgency[i] >= 0 {
			return nil
		}
		_, isListed := l[paths[i]]
		return j.readContent(paths[i], &seen[i].Version, isListed)
	})
	byName := make(map[string]sighting, len(paths))
	for i, name := range paths {
		v, old := &seen[i].Version, j.latest.Files[name]
		if v.exists() {
			v.Authored, v.MadeIn, v.Origin = old.Authored, old.MadeIn, old.Origin
		}
		if v.Private && !v.Unread {
			j.latest.KeyID = cmp.Or(j.latest.KeyID, j.Key.id())
		}
		byName[name] = seen[i]
	}
	if otherKey && len(paths) >= len(j.latest.Files) {
		j.latest.KeyID = j.Key.id()
	}
	return byName, err
}

// stat returns a file as far as its status tells, and so Unread.
func (j *Journal) stat(name string, how listed) sighting {
	if isFolder(name) {
		info, err := os.Lstat(j.Workspace.Path(name))
		return sighting{Version: Version{Unread: err == nil && info.IsDir(), Ignored: how.ignored}}
	}
	old, had := j.latest.Files[name]
	info, err := j.Workspace.Stat(name)
	if info == nil && had && j.Workspace.ExistsInOtherRepository(name) { // as after git init in its folder
		return sighting{Version: old}
	}
	if info == nil {
		return sighting{Version: Version{Unread: err != nil}}
	}
	changed, inode := identity(j.Workspace.Path(name), info)
	stat := ((changed.UnixNano()*31+info.ModTime().UnixNano())*31+info.Size())*31 + int64(inode)
	mode := info.Mode() & (fs.ModePerm | fs.ModeSymlink)
	if how.ignored && j.isInShutFolder(name) { // a folder that comes back is made as any other
		mode &^= 0o077
	}
	wasIgnored := old.Private || j.latest.Files[j.latest.folderOver(name)].Ignored
	return sighting{Version{
		Mode: mode, Unread: true, Size: info.Size(),
		Stat: stat&(1<<53-1) | 1, Racy: time.Since(changed) < tickOf(changed), PartlyStaged: how.staging == repo.PartlyStaged,
		Ignored: how.ignored,
		Private: how.ignored || wasIgnored || slices.Contains(j.latest.Unwatched, name) ||
			!old.exists() && secret.InName(name),
	}, changed}
}

// isInShutFolder reports whether a file lies in a top folder that only its owner can enter.
func (j *Journal) isInShutFolder(name string) bool {
	top, _, inFolder := strings.Cut(name, "/")
	if !inFolder {
		return false
	}
	info, err := os.Lstat(j.Workspace.Path(top))
	return err == nil && info.Mode()&0o011 == 0
}

// tickOf returns the longest step of the clock that gave a file this time.
func tickOf(stamp time.Time) time.Duration {
	if stamp.Nanosecond()%int(10*time.Millisecond) == 0 { // a file system with a coarse clock
		return 3 * time.Second
	}
	return 20 * time.Millisecond
}

// readContent gives a version its Sum, unless the file cannot be read or may not be held.
func (j *Journal) readContent(name string, v *Version, hold bool) error {
	f, err := j.Workspace.Read(name, maxFile)
	if f == nil || err != nil || j.Rules.InFile(f.Data) {
		return nil
	}
	sum, sealed, ok := j.sumOf(f.Data, v.Private && hold)
	if !ok {
		return nil
	}
	if old := j.latest.Files[name].Sum; old != sum && (sealed || v.Private) && j.isSumOf(old, f.Data) {
		sum, sealed = old, true // it keeps the name that it got before it was private
	}
	v.Sum, v.Unread, v.Size, v.Private = sum, false, 0, v.Private || sealed
	if hold && !j.ReadOnly {
		return j.put(sum, f.Data, sealed)
	}
	j.unstored.Store(sum, func() []byte {
		f, _ := j.Workspace.Read(name, maxFile) // Content checks what it gets
		return f.Bytes()
	})
	return nil
}

// EditsID returns a name for some files as they are now, on a commit.
func (j *Journal) EditsID(head string, paths []string) string {
	l := listing{}
	for _, name := range paths {
		l[name] = listed{limit: maxFile}
	}
	j.Workspace.SetTwins(paths)
	seen, _ := j.read(paths, l, nil) // only storing can fail, and this is for a read-only journal
	id := sha256.New()
	fmt.Fprintln(id, head)
	for _, name := range paths {
		v := seen[name].lasting()
		fmt.Fprintf(id, "%q %o %s %d\n", name, v.Mode&(fs.ModeSymlink|0o100), v.Sum, v.Stat)
	}
	return hex.EncodeToString(id.Sum(nil)[:8])
}
