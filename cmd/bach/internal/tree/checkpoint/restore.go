package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Restored is the outcome of an undo or a rewind.
type Restored struct {
	Files  []string
	Left   []format.LeftOut // what was not touched, and why
	Before Point            // has the files as they were
}

// errNoDiscard reports that there is nothing to undo.
var errNoDiscard = errors.New("there is nothing to undo: no discarded changes are waiting to come back; bach rewind lists the checkpoints")

// filesAt returns files as they were at a checkpoint, less those whose content is not held.
func (s *Store) filesAt(head string, entries map[string]FileState, paths []string) (files map[string]*edits.File, unknown map[string]bool, err error) {
	files, err = s.Workspace.Committed(head, slices.DeleteFunc(slices.Clone(paths), func(name string) bool { _, listed := entries[name]; return listed }))
	if err != nil {
		return nil, nil, fmt.Errorf("read the checkpoint's commit: %w", err)
	}
	unknown = map[string]bool{}
	for _, name := range paths {
		if e, listed := entries[name]; listed {
			var held bool
			files[name], held = s.file(e)
			unknown[name] = !held
		}
	}
	return files, unknown, nil
}

// Rewind makes the files, or only those at or below the given paths, as they were at a checkpoint.
func (s *Store) Rewind(to Point, only []string) (r Restored, err error) {
	c, entries, err := s.Get(to)
	if err != nil {
		return r, err
	}
	if _, err := s.Take(s.status(), Occasion{About: "before bach rewind"}); err != nil {
		return r, err
	}
	paths := slices.Collect(maps.Keys(entries))
	differing, err := s.Workspace.Differing(c.Head, s.last.Head)
	commitGone := err != nil && len(s.Workspace.Lacks([]format.Commit{{Hash: c.Head}}, s.Workspace.Limit)) > 0
	if err != nil && !commitGone {
		return r, fmt.Errorf("read the checkpoint's commit: %w", err)
	}
	if !commitGone {
		paths = slices.Concat(paths, differing, slices.Collect(maps.Keys(s.last.Files)))
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		chosen := len(only) == 0 || slices.ContainsFunc(only, func(dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") })
		return !chosen || !edits.Allowed(name)
	})
	if commitGone && (len(only) == 0 || len(paths) == 0) {
		return r, fmt.Errorf("git no longer has commit %.8s, so only the files that were uncommitted at %s can come back: `bach rewind %s --file .` brings them", c.Head, to, to)
	}
	wanted, unknown, err := s.filesAt(c.Head, entries, paths)
	if err != nil {
		return r, err
	}
	return s.restore("bach rewind", paths, unknown, func(name string, now *edits.File) (*edits.File, error) {
		if _, listed := entries[name]; !listed {
			return wanted[name].Over(now), nil
		}
		return wanted[name], nil
	})
}

// Undo merges back the last discard that has not been undone.
func (s *Store) Undo() (r Restored, err error) {
	var pending Checkpoint
	status := s.status()
	if s.DryRun && status.Git != nil {
		pending = s.pending(status)
	} else if _, err := s.Take(status, Occasion{About: "before bach undo"}); err != nil {
		return r, err
	}
	var discards []Checkpoint
	for c := range s.All() {
		discards = slices.DeleteFunc(append(discards, c), func(d Checkpoint) bool { return len(d.Discarded) == 0 || d.Point == c.Undone })
	}
	for _, c := range slices.Backward(append(discards, pending)) {
		if len(c.Discarded) == 0 {
			continue
		}
		if r, err = s.undo(c); err != nil {
			return r, err
		}
		s.last.Departures = slices.DeleteFunc(s.last.Departures, func(d Departure) bool { return d.Point == c.Point-1 && d.Fate == Discarded })
		err = cmp.Or(s.append(Checkpoint{At: s.Now(), Undone: c.Point}), s.saveLatest())
		if err != nil || len(r.Files)+len(r.Left) > 0 { // or else the changes were back already
			return r, err
		}
	}
	return r, errNoDiscard
}

func (s *Store) status() repo.Status { return s.Workspace.Status(s.Workspace.Limit)() }

// pending returns the checkpoint that a dry run does not log, which may hold the discard.
func (s *Store) pending(status repo.Status) Checkpoint {
	files, err := s.read(dirty(status))
	if err != nil {
		return Checkpoint{}
	}
	files = without(files, s.editedAfterReset(files))
	c := Checkpoint{Point: s.last.Point + 1, Git: *status.Git}
	c.Set, c.Unset = difference(s.last.Files, files)
	s.noteDepartures(&c, files)
	return c
}

func (s *Store) undo(discard Checkpoint) (Restored, error) {
	before, entries, err := s.Get(discard.Point - 1)
	if err != nil {
		return Restored{}, errNoDiscard
	}
	lost, unknown, err := s.filesAt(before.Head, entries, discard.Discarded)
	if err != nil {
		return Restored{}, err
	}
	after, _, err := s.filesAt(discard.Head, discard.Set, discard.Discarded)
	if err != nil {
		return Restored{}, err
	}
	// If the discard also checked out another commit, only the changes come back, not the older commit's file.
	if before.Head != discard.Head {
		if after, err = s.Workspace.Committed(before.Head, discard.Discarded); err != nil {
			return Restored{}, err
		}
	}
	return s.restore("bach undo", discard.Discarded, unknown, func(name string, now *edits.File) (*edits.File, error) {
		merged, clean, err := s.Workspace.Merge(after[name], now, lost[name])
		if err == nil && !clean && now != nil {
			err = edits.Conflict{name}
		}
		return merged, err
	})
}

// restore gives each file the content that wanted returns for it, where that loses nothing.
func (s *Store) restore(command string, paths []string, unknown map[string]bool, wanted func(name string, now *edits.File) (*edits.File, error)) (r Restored, err error) {
	ignored, err := s.Workspace.Ignored(paths)
	if err != nil {
		return r, err
	}
	var steps []edits.Step
	var conflicts edits.Conflict
	leave := func(name, reason string) { r.Left = append(r.Left, format.LeftOut{Path: name, Reason: reason}) }
	for _, name := range paths {
		now, unread := s.Workspace.Read(name, maxFile)
		next, err := wanted(name, now)
		conflict, conflicted := errors.AsType[edits.Conflict](err)
		switch {
		case unknown[name]:
			leave(name, "the checkpoint does not hold its content")
		case unread != nil:
			leave(name, "no checkpoint can hold it as it is now")
		case conflicted:
			conflicts = append(conflicts, conflict...)
		case err != nil:
			return r, err
		case edits.Same(now, next):
		case ignored[name] && now != nil:
			leave(name, "git ignores it")
		case now != nil && (s.Rules.InFile(now.Data) || s.Rules.Match(name)):
			leave(name, "it holds redacted text, which no checkpoint keeps")
		default:
			steps = append(steps, edits.Step{Path: name, Was: now, Now: next})
		}
	}
	if len(conflicts) > 0 {
		return r, fmt.Errorf("%w; bach rewind POINT --file PATH brings one back as it was", conflicts)
	}
	blocked := s.Workspace.Blocked(steps)
	for _, step := range steps {
		if slices.Contains(blocked, step.Path) {
			leave(step.Path, "a link, a file or a folder is in its way")
		} else {
			r.Files = append(r.Files, step.Path)
		}
	}
	steps = slices.DeleteFunc(steps, func(step edits.Step) bool { return slices.Contains(blocked, step.Path) })
	r.Before, err = s.Around(command, steps, func() error { return s.Workspace.Write(s.dir, steps) })
	return r, err
}

// Around calls write, which takes the steps, once a durable checkpoint holds all that
// they replace. It returns that checkpoint.
func (s *Store) Around(command string, steps []edits.Step, write func() error) (before Point, err error) {
	if s.DryRun {
		return s.last.Point, nil
	}
	var replaced, flushed []string
	for _, step := range steps {
		if step.Was == nil {
			continue
		}
		// A content that cannot be read back is forgotten, so that Take stores it again.
		if _, held := s.file(FileState{Mode: 0o600, Sum: format.Sum(step.Was.Data)}); !held {
			s.Disk.Remove(s.contents().File(format.Sum(step.Was.Data)))
			delete(s.last.Files, step.Path)
		}
		replaced = append(replaced, step.Path)
	}
	before, err = s.Take(s.status(), Occasion{About: "before " + command}, replaced...)
	if err != nil {
		return 0, fmt.Errorf("nothing was changed: %w", err)
	}
	for _, name := range replaced {
		if e := s.last.Files[name]; e.Mode != 0 && !e.Unknown {
			flushed = append(flushed, s.contents().File(e.Sum), filepath.Dir(s.contents().File(e.Sum)))
		}
	}
	if err := s.Disk.Flush(append(flushed, s.log().Path, filepath.Dir(s.log().Path))...); err != nil {
		return 0, fmt.Errorf("nothing was changed: %w", err)
	}
	err = write()
	_, after := s.Take(s.status(), Occasion{About: "after " + command, Kind: Own})
	return before, cmp.Or(err, after)
}

// NoteRewound keeps news of a rewind for the next briefing.
func (s *Store) NoteRewound(r Rewound) error {
	s.last.Rewound, s.last.Departures = &r, nil
	return s.saveLatest()
}
