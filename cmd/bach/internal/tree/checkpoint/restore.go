package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Restored is the outcome of an undo or a rewind.
type Restored struct {
	Files     []string
	Left      []format.LeftOut // what was not touched, and why
	Conflicts []string         // those of Left that could not be merged
	Before    Point            // has the files as they were
}

const notHeld = "the checkpoint does not hold its content"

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

func (s *Store) status() repo.Status { return s.Workspace.Status(s.Workspace.Limit)() }

// A target is what one file is to become, given what it is now. Where it gives a reason, the file is left.
type target func(name string, now *edits.File) (next *edits.File, reason string, err error)

// restore gives each file the content that wanted returns for it, where that loses nothing.
func (s *Store) restore(command string, paths []string, wanted target) (r Restored, err error) {
	ignored, err := s.Workspace.Ignored(paths)
	if err != nil {
		return r, err
	}
	var steps []edits.Step
	leave := func(name, reason string) { r.Left = append(r.Left, format.LeftOut{Path: name, Reason: reason}) }
	for _, name := range paths {
		now, unread := s.Workspace.Read(name, maxFile)
		next, reason, err := wanted(name, now)
		switch {
		case err != nil:
			return r, err
		case unread != nil && reason != notHeld:
			leave(name, "no checkpoint can hold it as it is now")
		case reason != "":
			leave(name, reason)
		case edits.Same(now, next):
		case ignored[name] && now != nil:
			leave(name, "git ignores it")
		case now != nil && (s.Rules.InFile(now.Data) || s.Rules.Match(name)):
			leave(name, "it holds redacted text, which no checkpoint keeps")
		default:
			steps = append(steps, edits.Step{Path: name, Was: now, Now: next})
		}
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
// they replace. It returns that checkpoint, which no size limit then drops.
func (s *Store) Around(command string, steps []edits.Step, write func() error) (before Point, err error) {
	if s.DryRun {
		return s.last.Point, nil
	}
	var replaced, created, flushed []string
	for _, step := range steps {
		if step.Was == nil {
			created = append(created, step.Path)
			continue
		}
		// A content that cannot be read back is forgotten, so that Take stores it again.
		if _, held := s.file(FileState{Mode: 0o600, Sum: format.Sum(step.Was.Data)}); !held {
			s.Disk.Remove(s.contents().File(format.Sum(step.Was.Data)))
			delete(s.last.Files, step.Path)
		}
		replaced = append(replaced, step.Path)
	}
	// Of an ignored file, the checkpoint would not otherwise say that it was absent.
	ignored, err := s.Workspace.Ignored(created)
	if err == nil {
		extra := slices.AppendSeq(slices.Clip(replaced), maps.Keys(ignored))
		before, err = s.Take(s.status(), Occasion{About: "before " + command}, extra...)
	}
	if err == nil && len(steps) > 0 {
		err = s.append(Checkpoint{At: s.Now(), Of: before})
	}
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
