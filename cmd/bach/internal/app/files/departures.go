package files

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/tree/checkpoint"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
)

// Departures returns what has become of the project's uncommitted changes that are gone,
// up to now, and any rewind since the last prompt. It writes nothing.
func Departures(t *txn.Tx) (all []brief.Departure, rewound *brief.Rewound) {
	if t.Project.GitRoot == "" || !checkpoint.Used(edits.Dir(t.Project.Disk(), t.Project.GitRoot)) {
		return nil, nil
	}
	s, err := open(t.Project.Independent(), t.Project.Options.GitLimit, true)
	if err != nil {
		return nil, nil
	}
	defer s.Close()
	s.Take(statusOf(t, s), checkpoint.Occasion{}) // if it fails, the earlier checkpoints are used
	departures, last := s.Departures()
	whereabouts := map[string]brief.Departure{}
	for _, d := range departures {
		path, below := worktree.Below(t.Project.Root, filepath.Join(t.Project.GitRoot, d.Path))
		if _, known := whereabouts[d.Commit]; !known || d.Commit == "" {
			whereabouts[d.Commit] = whereIs(s.Workspace, d)
		}
		told := whereabouts[d.Commit]
		told.Path, told.At, told.By, told.Point = path, d.At, d.By, d.Point.String()
		if below && told.Fate != "" {
			all = append(all, told)
		}
	}
	if last != nil {
		rewound = &brief.Rewound{To: last.To.String(), Undo: last.Undo.String(), Turns: last.Turns}
	}
	return all, rewound
}

// whereIs returns where departed changes are now. Its Fate is empty if they are in what is
// checked out, or if git has them no more.
func whereIs(w *edits.Workspace, d checkpoint.Departure) brief.Departure {
	run := worktree.Run{Limit: w.Limit}
	switch d.Fate {
	case checkpoint.Stashed:
		// It fails if there is no stash.
		out, _ := w.Git(run, "log", "-g", "--no-show-signature", "--format=%H", "refs/stash", "--")
		if i := slices.Index(strings.Fields(out), d.Commit); i >= 0 {
			return brief.Departure{Fate: brief.Stashed, Where: fmt.Sprintf("stash@{%d}", i)}
		}
		return brief.Departure{}
	case checkpoint.Committed:
		// It fails if git has pruned the commit.
		out, _ := w.Git(run, "for-each-ref", "--contains", d.Commit, "--format=%(refname:short)", "refs/heads")
		if branches := strings.Fields(out); len(branches) > 0 && !slices.Contains(branches, w.Branch()) {
			return brief.Departure{Fate: brief.OnAnotherBranch, Where: branches[0]}
		}
		return brief.Departure{}
	}
	return brief.Departure{Fate: brief.Discarded}
}
