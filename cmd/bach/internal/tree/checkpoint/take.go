package checkpoint

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/repo"
	"bach/format"
	"bach/objects"
)

// Take records the work tree, given git's status of all of it, unless nothing has changed.
// It also records the files in extra. It returns the latest checkpoint.
func (s *Store) Take(status repo.Status, why Occasion, extra ...string) (Point, error) {
	return s.take(status, why, extra, nil)
}

// take is Take, given also the files that an edit tool has just written, which is never a discard.
func (s *Store) take(status repo.Status, why Occasion, extra, edited []string) (Point, error) {
	const slow = 50 * time.Millisecond
	s.last.Slow = status.Took > slow
	if status.Git == nil {
		return 0, cmp.Or(fmt.Errorf("no checkpoint was taken: %w", status.Err), s.saveLatest())
	}
	files, err := s.read(append(dirty(status), extra...))
	if err != nil {
		return 0, err
	}
	c := Checkpoint{At: s.Now(), Occasion: why, Git: *status.Git, UndatedSince: s.last.UndatedSince}
	if why.Kind != Own {
		if err := s.recordReset(c, files); err != nil {
			return 0, err
		}
		s.noteDepartures(&c, files, edited)
	}
	// An earlier departure is no news once its file has changes again.
	s.last.Departures = slices.DeleteFunc(s.last.Departures, func(d Departure) bool {
		return files[d.Path].Mode != 0 && !files[d.Path].empty() && d.Point != s.last.Point
	})
	s.last.Running, s.last.UndatedSince, s.last.Reflog = Occasion{}, 0, s.Workspace.HeadLogEnd()
	s.last.IndexTime = s.Workspace.IndexTime()
	if why.Kind == Command {
		s.last.Running = why
		s.last.Running.About = s.Rules.Text(why.About)
	}
	if why.Kind == Prompt {
		s.last.Rewound = nil
	}
	err = s.record(c, files)
	return s.last.Point, err
}

// recordReset adds the checkpoint that no hook took, between git's resetting files and their next edit.
func (s *Store) recordReset(next Checkpoint, files map[string]FileState) error {
	reset := s.editedAfterReset(files)
	if len(reset) == 0 {
		return nil
	}
	c := next
	c.Occasion = Occasion{About: "after git reset files", Session: next.Session}
	files = without(files, reset)
	s.noteDepartures(&c, files, nil)
	return s.record(c, files)
}

// dirty returns the files of this repository that differ from its commit and are not ignored.
func dirty(status repo.Status) []string {
	paths := slices.Clone(status.Spared)
	for _, f := range status.Dirty {
		if !status.InNested(f.Path) && (status.Untracked[f.Path] || !status.Ignores(f.Path)) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// TakeEdit records the files that an edit tool has just written. It asks for git's status only if it must.
func (s *Store) TakeEdit(paths []string, why Occasion, status func() repo.Status) error {
	done, err := s.takeOnly(slices.Clone(paths), why)
	if !done {
		_, err = s.take(status(), why, nil, paths)
	}
	return err
}

// takeOnly records only the given files. It reports false if all have to be looked at: there is no checkpoint of
// this commit, or other files are known to have changed, or a command may have changed them and git is quick to tell.
func (s *Store) takeOnly(paths []string, why Occasion) (bool, error) {
	afterCommand := s.last.Running.Kind == Command
	changesIgnored := slices.ContainsFunc(paths, func(name string) bool { return path.Base(name) == ".gitignore" })
	if s.last.Point == 0 || s.Workspace.HeadCommit() != s.last.Head || changesIgnored || afterCommand && !s.last.Slow {
		return false, nil
	}
	reset, _ := s.Workspace.ResetSince(s.last.IndexTime, s.last.Head, slices.Collect(maps.Keys(s.last.Files))) // the edit is recorded even so
	if len(reset) > 0 {
		return false, nil
	}
	s.last.IndexTime = s.Workspace.IndexTime()
	fresh := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return s.last.Files[name].Mode != 0 })
	ignored, err := s.Workspace.Ignored(fresh)
	if err != nil {
		return true, err
	}
	edited, err := s.read(slices.DeleteFunc(paths, func(name string) bool { return ignored[name] }))
	if err != nil {
		return true, err
	}
	files := map[string]FileState{}
	maps.Copy(files, s.last.Files)
	maps.Copy(files, edited)
	if afterCommand {
		s.last.UndatedSince = cmp.Or(s.last.UndatedSince, s.last.Point+1)
	}
	why.Kind = Edit
	c := Checkpoint{At: s.Now(), Occasion: why, Git: s.last.Git, UndatedSince: s.last.UndatedSince}
	return true, s.record(c, files)
}

func (s *Store) record(c Checkpoint, files map[string]FileState) error {
	c.mask(s.Rules)
	c.Set, c.Unset = difference(s.last.Files, files)
	if len(c.Set)+len(c.Unset) > 0 || c.Head != s.last.Head || s.last.Point == 0 {
		c.Point = s.last.Point + 1
		if err := s.append(c); err != nil {
			return fmt.Errorf("no checkpoint was taken: %w", err)
		}
		s.last.Point, s.last.At = c.Point, c.At
	}
	s.last.Git, s.last.Files = c.Git, files
	return cmp.Or(s.prune(), s.saveLatest())
}

func difference(from, to map[string]FileState) (set map[string]FileState, unset []string) {
	set = map[string]FileState{}
	for name, e := range to {
		if old, had := from[name]; !had || !old.same(e) {
			set[name] = e
		}
	}
	for name := range from {
		if _, has := to[name]; !has {
			unset = append(unset, name)
		}
	}
	slices.Sort(unset)
	return set, unset
}

// read stores the contents of files, as far as there is time.
func (s *Store) read(paths []string) (map[string]FileState, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), s.Rules.Match)
	entries, batch := make([]FileState, len(paths)), s.Disk.Unflushed().Batch()
	var added atomic.Int64
	err := parallel.Each(len(paths), min(4, runtime.GOMAXPROCS(0)), func(i int) error {
		info, err := s.Workspace.Stat(paths[i])
		if info == nil {
			entries[i].Unknown = err != nil
			return nil
		}
		e := FileState{Mode: info.Mode() & (fs.ModePerm | fs.ModeSymlink), Unknown: true, Seen: seen(s.path(paths[i]), info)}
		old := s.last.Files[paths[i]]
		entries[i] = e
		if e.Seen != 0 && old.Seen == e.Seen && !old.Unknown && old.Mode == e.Mode {
			entries[i] = old
			return nil
		}
		if s.Workspace.Late() {
			return nil
		}
		f, err := s.Workspace.Read(paths[i], maxFile)
		if f == nil || err != nil || s.Rules.InFile(f.Data) {
			return nil
		}
		e.Sum, e.Unknown = format.Sum(f.Data), false
		entries[i] = e
		if s.DryRun || s.contents().Has(e.Sum) {
			return nil
		}
		object, err := objects.Pack(f.Data)
		added.Add(int64(len(object.Packed())))
		return cmp.Or(err, s.contents().Put(batch, object))
	})
	if err != nil {
		return nil, fmt.Errorf("no checkpoint was taken: %w", err)
	}
	s.last.Bytes += added.Load()
	files := make(map[string]FileState, len(paths))
	for i, name := range paths {
		files[name] = entries[i]
	}
	return files, nil
}

func (s *Store) path(name string) string { return filepath.Join(s.Workspace.Root, name) }

// seen sums up a file's size and times. It is zero for a file so new that it could change again within one tick
// of its clock.
func seen(path string, info fs.FileInfo) int64 {
	changed := changeTime(path, info)
	if time.Since(changed) < tickOf(changed) {
		return 0
	}
	return ((changed.UnixNano()*31+info.ModTime().UnixNano())*31 + info.Size()) & (1<<53 - 1)
}

// tickOf returns the longest step of the clock that gave a file this time.
func tickOf(stamp time.Time) time.Duration {
	if stamp.Nanosecond()%int(10*time.Millisecond) == 0 { // a file system with a coarse clock
		return 3 * time.Second
	}
	return 20 * time.Millisecond
}
