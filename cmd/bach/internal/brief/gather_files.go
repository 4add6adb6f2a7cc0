package brief

import (
	"cmp"
	"slices"

	"bach/format"
)

// fileStates sorts the files by what has become of them, most recent first.
type fileStates struct {
	edited, committed, reverted, gone []string // of those that an agent edited
	dirty, deleted                    []string // the other uncommitted changes
	absent                            []string // uncommitted where the snapshot was saved, and not here
	carried                           []string // as absent, but a snapshot has their content
	given                             []string
	stands                            map[string]bool // edited or committed
	named                             map[string]bool
}

func (d *draft) sortFiles() *fileStates {
	s := &fileStates{stands: map[string]bool{}, named: map[string]bool{}}
	put := func(list *[]string, path string) {
		if !s.named[path] {
			*list, s.named[path] = append(*list, path), true
			s.stands[path] = list == &s.edited || list == &s.committed || list == &s.carried
		}
	}
	for _, path := range cmp.Or(d.Edits, new(Edits)).Absent {
		put(&s.carried, path)
	}
	dirty, committed, recorded := map[string]bool{}, map[string]bool{}, map[string]format.File{}
	for _, f := range d.Status.Dirty {
		dirty[f.Path] = true
		if f.Missing {
			put(&s.deleted, f.Path)
		}
	}
	for _, gone := range d.departed() {
		s.named[gone.Path] = s.named[gone.Path] || !dirty[gone.Path] || gone.Fate == Discarded && !d.Present[gone.Path]
	}
	for _, c := range d.Commits {
		for _, path := range c.Files {
			committed[path] = true
		}
	}
	for _, f := range d.Files {
		recorded[f.Path] = f
		drifted := slices.Contains(d.Drift.Changed, f.Path) || slices.Contains(d.Drift.Missing, f.Path)
		if d.Restored && d.Status.Git != nil && drifted && !f.Clean && !dirty[f.Path] && !committed[f.Path] && f.Source != format.Given {
			put(&s.absent, f.Path)
		}
	}
	sort := func(path string, inWork, commitFollowed bool) {
		switch f, known := recorded[path]; {
		case !d.Present[path]:
			if inWork && !committed[path] && !(d.Restored && slices.Contains(d.Drift.Missing, path)) {
				put(&s.gone, path)
			}
		case dirty[path], d.Status.Git == nil, inWork && d.Status.Ignores(path):
			put(&s.edited, path)
		case !inWork:
		case committed[path], commitFollowed && (!d.AllCommits || len(d.Commits) == 0):
			put(&s.committed, path)
		case d.AllCommits && (!known || !d.Restored || f.Clean):
			put(&s.reverted, path)
		}
	}
	commitFollowed := false
	for _, e := range slices.Backward(d.work) {
		commitFollowed = commitFollowed || e.Kind == format.CommitEntry
		if e.Kind == format.EditEntry {
			sort(e.Path, true, commitFollowed)
		}
	}
	for _, own := range []bool{true, false} {
		for _, f := range d.Files {
			inWork := slices.ContainsFunc(d.Story.Chapters, func(c format.Session) bool { return c.ID == f.SessionID })
			if f.Source == format.Edited && own == inWork {
				sort(f.Path, inWork || len(d.Story.Chapters) == 0 && !d.Present[f.Path] && f.Missing, false)
			}
		}
	}
	for _, f := range d.Files {
		if f.Source == format.Given || f.Source == "" {
			put(&s.given, f.Path)
		}
	}
	for _, f := range d.Status.Dirty {
		put(&s.dirty, f.Path)
	}
	return s
}
