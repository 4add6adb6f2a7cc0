package checkpoint

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Fate is what has become of a file's uncommitted changes.
type Fate string

// The fates. Of a commit on the branch that is checked out, git tells.
const (
	Discarded Fate = "discarded"
	Stashed   Fate = "stashed"
	Committed Fate = "committed"
)

// A Departure is a file that had uncommitted changes at a checkpoint, and has none now.
type Departure struct {
	Path   string      `json:"path"`
	Fate   Fate        `json:"kind"`
	Point  Point       `json:"point"` // the last that has the changes
	At     format.Time `json:"at"`
	By     string      `json:"by,omitempty"`     // the command, if it is known
	Commit string      `json:"commit,omitempty"` // or the stash
}

// Departures returns the latest of each file, newest first, and any rewind since the last prompt.
func (s *Store) Departures() ([]Departure, *Rewound) { return s.last.Departures, s.last.Rewound }

// noteDepartures records where the changes went that the last checkpoint has and files lacks.
// It marks those that were discarded in c. An edit tool discards nothing.
func (s *Store) noteDepartures(c *Checkpoint, files map[string]FileState, edited []string) {
	const most = 200
	gone := s.gone(files)
	if len(gone) == 0 {
		return
	}
	stash, stashed := s.Workspace.Stashed(s.last.Head, s.last.At)
	if stash == s.last.Stash {
		stashed = nil
	}
	s.last.Stash = cmp.Or(stash, s.last.Stash)
	commits, resetAfter := s.committedSince()
	renamed := sync.OnceValue(func() map[format.Hash]bool { return s.newSums(slices.Sorted(maps.Keys(commits))) })
	var news []Departure
	for _, name := range gone {
		d := Departure{Path: name, Fate: Discarded, Point: s.last.Point, At: c.At, By: s.last.Running.About}
		switch {
		case stashed[name]:
			d.Fate, d.Commit = Stashed, stash
		case commits[name] != "" && (!resetAfter || s.wentInto(commits[name], name)):
			d.Fate, d.Commit = Committed, commits[name]
		case slices.Contains(edited, name), s.addsNothing(name), renamed()[s.last.Files[name].Sum]: // nothing is lost
			continue
		default:
			c.Discarded, c.By = append(c.Discarded, name), d.By
		}
		news = append(news, d)
	}
	older := slices.DeleteFunc(s.last.Departures, func(d Departure) bool { return slices.Contains(gone, d.Path) || c.At.Sub(d.At) > life })
	all := append(news, older...)
	s.last.Departures = all[:min(len(all), most)]
}

// addsNothing reports whether to bring back the last checkpoint's file would only remove or empty one.
func (s *Store) addsNothing(name string) bool {
	now, _ := s.Workspace.Stat(name) // failing that, it counts as gone
	return s.last.Files[name].deleted() || s.last.Files[name].empty() && now != nil
}

// newSums returns the sums of those files on disk that the last checkpoint had otherwise, or not at all.
// A hook has time only for the first few.
func (s *Store) newSums(paths []string) map[format.Hash]bool {
	const most = 200
	sums := map[format.Hash]bool{}
	for _, name := range paths[:min(len(paths), most)] {
		if f, err := s.Workspace.Read(name, maxFile); f != nil && err == nil && !s.last.Files[name].describes(f) {
			sums[format.Sum(f.Data)] = true
		}
	}
	return sums
}

// editedAfterReset returns those of the files whose changes git has taken away since the
// last checkpoint, and which have been edited anew. Its status lists them as before.
func (s *Store) editedAfterReset(files map[string]FileState) []string {
	var edited []string
	for name, old := range s.last.Files {
		if now := files[name]; now.Mode != 0 && old.Mode != 0 && now.Sum != old.Sum {
			edited = append(edited, name)
		}
	}
	// Where git cannot tell, a file counts as only edited. A rewind still brings it back.
	reset, _ := s.Workspace.ResetSince(s.last.IndexTime, s.last.Head, edited)
	committed, err := s.Workspace.Committed(s.last.Head, reset)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(reset, func(name string) bool { return s.stillHas(name, committed[name]) })
}

// stillHas reports whether a file has the changes of the last checkpoint, as when they were put back by hand.
func (s *Store) stillHas(name string, committed *edits.File) bool {
	now, err := s.Workspace.Read(name, maxFile)
	return err == nil && s.hasChanges(name, committed, now)
}

func without(files map[string]FileState, paths []string) map[string]FileState {
	rest := maps.Clone(files)
	for _, name := range paths {
		delete(rest, name)
	}
	return rest
}

// gone returns the files whose changes are no longer on disk, under any name.
func (s *Store) gone(files map[string]FileState) (paths []string) {
	moved := map[format.Hash]bool{} // contents that have appeared under another name
	for name, e := range files {
		moved[e.Sum] = moved[e.Sum] || e.Mode != 0 && s.last.Files[name].Sum != e.Sum
	}
	for name, old := range s.last.Files {
		now, listed := files[name]
		emptied := now.empty() && old.Mode != 0 && !old.empty() && s.last.Running.Kind == Command // as by sed f > f
		stillChanged := listed && !emptied && (!now.deleted() || old.deleted())
		if stillChanged || moved[old.Sum] && !old.Unknown {
			continue
		}
		// git stops listing a file that is committed or ignored, but its content stays.
		if f, err := s.Workspace.Read(name, maxFile); err == nil && !old.describes(f) {
			paths = append(paths, name)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	committed, _ := s.Workspace.Committed(s.last.Head, paths) // failing that, all count as changed
	paths = slices.DeleteFunc(paths, func(name string) bool { return s.last.Files[name].describes(committed[name]) })
	slices.Sort(paths)
	return paths
}

// committedSince returns the commit of each file that has gone into one here since git's log of HEAD was last seen.
// It also reports whether a reset came after a commit.
func (s *Store) committedSince() (commits map[string]string, resetAfter bool) {
	commits = map[string]string{}
	for _, move := range s.Workspace.HeadLogSince(s.last.Reflog) {
		isReset := strings.HasPrefix(move.Action, "reset:")
		if isReset && move.To == s.last.Head {
			clear(commits)
		}
		resetAfter = resetAfter || isReset && len(commits) > 0
		if !move.IsCommit() {
			continue
		}
		paths, _ := s.Workspace.Differing(move.From, move.To) // failing that, they count as discarded, and can be brought back
		for _, name := range paths {
			commits[name] = move.To
		}
	}
	return commits, resetAfter
}

// wentInto reports whether a commit has all the changes that a file had at the last checkpoint, and not only
// those that were staged. Where git cannot tell, they count as discarded, and can be brought back.
func (s *Store) wentInto(commit, name string) bool {
	base, errBase := s.Workspace.Committed(s.last.Head, []string{name})
	made, errMade := s.Workspace.Committed(commit, []string{name})
	return errBase == nil && errMade == nil && s.hasChanges(name, base[name], made[name])
}

// hasChanges reports whether f has all that the last checkpoint's file of this name changed in base.
func (s *Store) hasChanges(name string, base, f *edits.File) bool {
	old, held := s.file(s.last.Files[name])
	merged, clean, err := s.Workspace.Merge(base, f, old)
	return held && err == nil && clean && edits.Same(merged, f)
}
