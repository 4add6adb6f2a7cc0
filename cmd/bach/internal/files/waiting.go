package files

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// NoteWaiting remembers in next the nearest edits that come with a snapshot.
func NoteWaiting(t *project.Tx, next *session.State, row format.Row, replaces bool) {
	const near = 20
	if replaces {
		next.EditsWaiting = format.Hash{}
	}
	for i, at := 0, &row; i < near && at != nil && (i == 0 || at.Identity() != t.State.Parent); i++ {
		if at.EditsID != "" {
			next.EditsWaiting = at.Identity()
			if i > 0 && at.Identity() == next.EditsApplied {
				next.EditsWaiting = format.Hash{}
			}
			return
		}
		if replaces && at.Origin == project.Hostname() && !t.State.Blank() { // a look back at this machine's own
			return
		}
		at, _ = t.Opened().Row(at.Parent)
	}
}

// Waiting returns the edits that came with a load, as far as the work tree lacks them.
// Once it lacks none, they are waiting no longer.
func Waiting(t *project.Tx) *brief.Edits {
	const life, few = 30 * 24 * time.Hour, 20
	h := t.State.EditsWaiting
	if h.IsZero() {
		return nil
	}
	snap := t.Folder().Recall(h)
	if snap == nil || snap.Summary.Changes == nil || t.Now().Sub(snap.CreatedAt) > life || t.Folder().Deleted(h) {
		return nil
	}
	changes := snap.Summary.Changes
	w := &brief.Edits{Ref: h.Short(), Absent: edits.Absent(t.Tree, changes), LeftOut: changes.LeftOut, Unpushed: t.Lacks(changes.Unpushed, t.Options.GitLimit)}
	if t.Opened() != nil {
		if row, _ := t.Opened().Row(h); row != nil {
			w.Ref = fmt.Sprint(row.ID)
		}
	}
	history, apart := History(t, snap, h, few)
	if snap.Branch != t.Branch() {
		w.Branch = snap.Branch
	}
	if draft, err := t.Edits(); err == nil {
		for _, c := range draft.Stale(changes, history) {
			w.Stale = append(w.Stale, c.Path)
		}
		if apart && (w.Branch == "" || len(w.Absent) > 0) {
			w.Base, w.First = changes.Base, HowToReach(t, w.Branch, draft, history)
		}
	}
	if !w.Due() && w.Base == "" {
		t.State.EditsWaiting = format.Hash{}
	}
	return w
}

// History returns what is known of the edits before those of a snapshot. It also reports whether the commit that the edits were made on is not part of
// what is checked out.
func History(t *project.Tx, snap *format.Snapshot, h format.Hash, most int) (_ edits.History, apart bool) {
	carriers := snap.Parents()
	if snap.Trigger == format.OnLoad { // an undo
		carriers = append([]format.Hash{t.State.EditsApplied}, carriers...)
	}
	had := []format.Hash{t.State.EditsApplied}
	if h == t.State.EditsApplied {
		had = nil
	}
	apart = !t.Includes(snap.Summary.Changes.Base, t.Options.GitLimit)
	return edits.History{Carried: carriedBy(t, carriers, most), Had: carriedBy(t, had, 1), Continuous: !apart && snap.Branch == t.Branch()}, apart
}

// HowToReach returns the commands that check out the commit of another machine's
// edits. git would refuse to while this tree holds the edits that it once sent.
func HowToReach(t *project.Tx, branch string, draft *edits.Draft, history edits.History) string {
	commands := "git pull"
	if branch != "" {
		commands = "git fetch && git switch " + phrase.Quoted(branch) + " && git pull"
	}
	if files := draft.Files(); len(files) > 0 && !slices.ContainsFunc(files, func(c format.Change) bool { return !history.Carried(c) }) {
		return "git stash -u" + sparingHooks(t) + " && " + commands
	}
	return commands
}

// sparingHooks returns the arguments that keep git from stashing bach's hook files.
func sparingHooks(t *project.Tx) (args string) {
	for _, file := range t.NotWork {
		if path := filepath.Join(t.Root, file); project.Present(path) && !t.GitStatus().Ignores(file) {
			rel, _ := worktree.Below(t.GitRoot, path)
			args = cmp.Or(args, " -- :/") + " " + phrase.Quoted(":/!"+rel)
		}
	}
	return args
}

// carriedBy returns the function that reports whether a file is as one of the
// snapshots, or of their ancestors, carried it. It reads at most so many.
func carriedBy(t *project.Tx, queue []format.Hash, most int) func(format.Change) bool {
	carried, seen := map[format.Change]bool{}, map[format.Hash]bool{}
	return func(c format.Change) bool {
		for ; !carried[c] && len(queue) > 0 && len(seen) < most; queue = queue[1:] {
			if seen[queue[0]] {
				continue
			}
			seen[queue[0]] = true
			snap := t.Folder().Recall(queue[0])
			if snap == nil {
				queue = append(queue, t.Folder().ParentsOfDeleted(queue[0])...)
				continue
			}
			queue = append(queue, snap.Parents()...)
			for _, file := range cmp.Or(snap.Summary.Changes, new(format.Changes)).Files {
				file.Patch, file.PatchBlob = "", format.Hash{}
				carried[file] = true
			}
		}
		return carried[c]
	}
}
