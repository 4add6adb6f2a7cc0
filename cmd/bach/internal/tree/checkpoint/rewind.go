package checkpoint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// Rewind makes the files, or only those at or below the given paths, as they were at a checkpoint.
func (s *Store) Rewind(to Point, only []string) (r Restored, err error) {
	s.restoring = true
	defer func() { s.restoring = false }()
	c, entries, err := s.Get(to)
	if err != nil {
		return r, err
	}
	if _, err := s.Take(s.status(), Occasion{About: "before bach rewind"}); err != nil {
		return r, err
	}
	paths, err := s.changedSince(c, entries, only)
	if err != nil {
		return r, err
	}
	wanted, unknown, err := s.filesAt(c.Head, entries, paths)
	if err != nil {
		return r, err
	}
	unlisted := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, listed := entries[name]
		return listed || wanted[name] != nil
	})
	ignoredThen, err := s.ignoredAt(c, entries, unlisted)
	if err != nil {
		return r, err
	}
	undated, seenAt, missing := s.undatedAt(to), s.lastSeenAt(to), s.sumsOfMissing(wanted)
	return s.restore("bach rewind", paths, func(name string, now *edits.File) (*edits.File, string, error) {
		next := wanted[name]
		if _, listed := entries[name]; !listed {
			next = next.Over(now)
		}
		switch { // the first case that fits decides, and an empty one means to go ahead
		case unknown[name]:
			return nil, notHeld, nil
		case edits.Same(now, next):
		case ignoredThen[name]:
			return nil, "git ignored it then", nil
		case now == nil, slices.Contains(only, name):
		case undated[name]:
			return nil, "a command may have changed it before that edit; --file PATH takes it back", nil
		case missing[format.Sum(now.Data)]: // it has moved with its folder, which leaves its times as they were
		case (next == nil || c.Kind == Edit) && s.untouchedSince(name, seenAt):
			return nil, "it is older than the checkpoint, which did not see it; --file PATH takes it back", nil
		}
		return next, "", nil
	})
}

// sumsOfMissing returns the sums of those of the files that are not on disk under their names.
func (s *Store) sumsOfMissing(files map[string]*edits.File) map[format.Hash]bool {
	sums := map[format.Hash]bool{}
	for name, f := range files {
		if now, err := s.Workspace.Stat(name); f != nil && now == nil && err == nil {
			sums[format.Sum(f.Data)] = true
		}
	}
	return sums
}

// changedSince returns the files, at or below the paths in only, that may differ from those of a checkpoint.
func (s *Store) changedSince(c Checkpoint, entries map[string]FileState, only []string) ([]string, error) {
	paths := slices.Collect(maps.Keys(entries))
	differing, err := s.Workspace.Differing(c.Head, s.last.Head)
	commitGone := err != nil && s.lacks(c.Head)
	if err != nil && !commitGone {
		return nil, fmt.Errorf("read the checkpoint's commit: %w", err)
	}
	if !commitGone {
		paths = slices.Concat(paths, differing, slices.Collect(maps.Keys(s.last.Files)))
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		within := func(dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
		return len(only) > 0 && !slices.ContainsFunc(only, within) || !edits.Allowed(name)
	})
	if commitGone && (len(only) == 0 || len(paths) == 0) {
		return nil, fmt.Errorf("git no longer has commit %.8s, so only the files that were uncommitted at %s "+
			"can come back: `bach rewind %s --file .` brings them", c.Head, c.Point, c.Point)
	}
	return paths, nil
}

func (s *Store) lacks(commit string) bool {
	return len(s.Workspace.Lacks([]format.Commit{{Hash: commit}}, s.Workspace.Limit)) > 0
}

// ignoredAt returns those of the paths that git ignored at a checkpoint, which therefore does not say
// whether they were there.
func (s *Store) ignoredAt(c Checkpoint, entries map[string]FileState, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	rules, _, err := s.filesAt(c.Head, entries, edits.IgnoreFilesOf(paths))
	if err != nil {
		return nil, err
	}
	return s.Workspace.IgnoredBy(rules, paths)
}

// undatedAt returns the files that may have changed either before a checkpoint or after it.
func (s *Store) undatedAt(p Point) map[string]bool {
	undated, lastRecorded := map[string]bool{}, map[string]Point{}
	for c := range s.All() {
		for _, name := range slices.AppendSeq(c.Unset, maps.Keys(c.Set)) {
			if c.Point <= p {
				lastRecorded[name] = c.Point
			} else if lastRecorded[name] < c.UndatedSince && c.UndatedSince <= p {
				undated[name] = true
			}
		}
	}
	return undated
}

// lastSeenAt returns the latest time at which the files are known to have been as at a checkpoint.
func (s *Store) lastSeenAt(p Point) (at format.Time) {
	for c := range s.All() {
		if c.Point == p || c.Of == p {
			at = c.At
		}
	}
	return at
}

// untouchedSince reports whether a file is known not to have been written since a time.
func (s *Store) untouchedSince(name string, at format.Time) bool {
	info, _ := s.Workspace.Stat(name) // if that fails, so does reading it
	if info == nil || at.Local().After(time.Now()) {
		return false
	}
	changed := changeTime(s.path(name), info)
	return at.Local().Sub(changed) > tickOf(changed)
}

// NoteRewound keeps news of a rewind for the next briefing.
func (s *Store) NoteRewound(r Rewound) error {
	s.last.Rewound, s.last.Departures = &r, nil
	return s.saveLatest()
}
