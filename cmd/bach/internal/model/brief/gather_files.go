package brief

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// fileStates sorts the files by what has become of them, most recent first.
type fileStates struct {
	edited, committed, reverted, gone []string // of those that an agent edited
	ignored                           []string // likewise, and git ignores them
	dirty, deleted                    []string // the other uncommitted changes
	absent                            []string // uncommitted where the snapshot was saved, and not here
	carried                           []string // as absent, but a snapshot has their content
	given                             []string
	hasChanges                        map[string]bool // edited, committed or carried
	named                             map[string]bool // in one of the lists, or told as a departure
}

// put adds a path to a list, unless it is named already.
func (s *fileStates) put(list *[]string, path string) {
	if !s.named[path] {
		*list, s.named[path] = append(*list, path), true
		s.hasChanges[path] = list == &s.edited || list == &s.ignored || list == &s.committed || list == &s.carried
	}
}

// sortFiles gives each file the first state that fits it, so the order of its steps matters.
func (d *draft) sortFiles() *fileStates {
	s := &fileStates{hasChanges: map[string]bool{}, named: map[string]bool{}}
	for _, path := range cmp.Or(d.Edits, new(Edits)).Absent {
		s.put(&s.carried, path)
	}
	dirty, committed := map[string]bool{}, map[string]bool{}
	for _, f := range d.Status.Dirty {
		dirty[f.Path] = true
		if f.Missing {
			s.put(&s.deleted, f.Path)
		}
	}
	for path, isLost := range d.departed() {
		s.named[path] = s.named[path] || !dirty[path] || isLost && !d.Present[path]
	}
	for _, c := range d.Commits {
		for _, path := range c.Files {
			committed[path] = true
		}
	}
	for _, f := range d.Files {
		drifted := slices.Contains(d.Drift.Changed, f.Path) || slices.Contains(d.Drift.Missing, f.Path)
		if d.Restored && d.Status.Git != nil && drifted && !f.Clean && !dirty[f.Path] &&
			!committed[f.Path] && f.Source != format.Given {
			s.put(&s.absent, f.Path)
		}
	}
	d.sortEdited(s, dirty, committed)
	for _, f := range d.Files {
		if f.Source == format.Given || f.Source == "" {
			s.put(&s.given, f.Path)
		}
	}
	for _, f := range d.Status.Dirty {
		s.put(&s.dirty, f.Path)
	}
	return s
}

// sortEdited classifies the files that an agent edited: first this work's, then those of other pieces.
func (d *draft) sortEdited(s *fileStates, dirty, committed map[string]bool) {
	recorded := map[string]format.File{}
	for _, f := range d.Files {
		recorded[f.Path] = f
	}
	piece, git := d.Story.Piece, d.Status.Git
	onOtherBranch := piece != nil && git != nil && piece.Branch != "" && git.Branch != piece.Branch && !d.Restored
	sort := func(path string, inWork, commitFollowed bool) {
		switch f, known := recorded[path]; {
		case !dirty[path] && onOtherBranch: // its files are not to be expected here
		case !d.Present[path]:
			if inWork && !committed[path] && !(d.Restored && slices.Contains(d.Drift.Missing, path)) {
				s.put(&s.gone, path)
			}
		case dirty[path], d.Status.Git == nil:
			s.put(&s.edited, path)
		case !inWork:
		case d.Status.Ignores(path):
			s.put(&s.ignored, path)
		case committed[path], commitFollowed && (!d.AllCommits || len(d.Commits) == 0):
			s.put(&s.committed, path)
		case d.AllCommits && (!known || !d.Restored || f.Clean):
			s.put(&s.reverted, path)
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
			inWork := slices.ContainsFunc(d.Story.Chapters, func(c format.Session) bool {
				return c.ID == f.SessionID && c.WorkFrom == 0 && c.WorkBefore == "" && !trail.HasRewound(c.Trail)
			})
			if f.Source == format.Edited && own == inWork {
				vanished := len(d.Story.Chapters) == 0 && d.News.Rewound == nil && !d.Present[f.Path] && f.Missing
				sort(f.Path, inWork || vanished, false)
			}
		}
	}
}
