package brief

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
)

func (d *draft) repository() {
	d.heading("The repository now")
	before := len(d.blocks)
	for _, notice := range d.Notices {
		d.fact(vital, "%s.", inline(notice, 500)).rank = 2
	}
	for i, row := range d.Forks {
		w := vital
		if i > 2 {
			w = useful
		}
		b := d.fact(w, "Work from elsewhere has diverged from this state; "+
			"`bach snapshot load %d --merge` joins the two. It is snapshot %s.",
			row.ID, inline(phrase.Arrival(row), 120))
		b.kind, b.rank = forkKind, 2
	}
	if row := cmp.Or(d.Snapshot, d.Loaded); row != nil {
		d.fact(important, "This state was saved %s as snapshot %s.",
			phrase.Ago(row.CreatedAt, d.Now), inline(phrase.Arrival(*row), 120))
	}
	d.edits()
	d.departures()
	s, label := d.files, "Edited by the agent"
	if d.Status.Git != nil {
		label = "Uncommitted, edited by the agent"
	}
	hasContext := before > 0 || len(s.named)+len(d.State.Tasks)+len(d.State.Memory) > 0 || d.Operation != ""
	// With nothing else to tell, the branch alone would only be noise.
	if git := d.Status.Git; git != nil && hasContext {
		line := "On " + name(phrase.Place(*git))
		if d.Operation != "" {
			line += ", in the middle of a " + d.Operation
		} else if len(d.Status.Dirty) == 0 {
			line += ", with nothing uncommitted"
		}
		d.fact(needed, "%s.", line).rank = -1
	}
	d.list(label, s.edited, editedFiles...)
	d.list("Edited by the agent, and ignored by git", s.ignored, editedFiles...)
	d.list("Deleted, not yet committed", s.deleted, deletedFiles...)
	d.list("Other uncommitted files", s.dirty, otherFiles...)
	d.list("Marked as active", s.given, urgentFiles...)
	d.list("Uncommitted where this state was saved, and those changes are missing here", s.absent, urgentFiles...)
	d.list("Edited by the agent, but now as in HEAD", s.reverted, otherFiles...)
	d.list("Edited by the agent, but no longer there", s.gone, otherFiles...)
	d.commits()
	d.list("Files in those commits that the agent worked on", s.committed, committedFiles...)
	d.drift()
}

// drift adds what has changed without the agent's knowledge, unless another line says so.
func (d *draft) drift() {
	move := d.Drift.Branch
	if move != nil && (move.From.Branch != move.To.Branch || d.Restored || !d.madeByWork(move.To.Head)) {
		d.fact(needed, "When this was recorded, git was on %s; it is now on %s.",
			name(phrase.Place(move.From)), name(phrase.Place(move.To)))
	}
	departed := d.departed()
	told := func(path string) bool {
		s := d.files
		_, hasDeparted := departed[path]
		return slices.Contains(s.carried, path) || slices.Contains(s.absent, path) ||
			slices.Contains(s.reverted, path) || slices.Contains(s.gone, path) || slices.Contains(s.deleted, path) ||
			d.News.Rewound != nil || hasDeparted
	}
	d.list("Recorded, but now missing", slices.DeleteFunc(slices.Clone(d.Drift.Missing), told), otherFiles...)
	d.list("Changed since they were recorded", slices.DeleteFunc(slices.Clone(d.Drift.Changed), told), changedFiles...)
}

// commits names those that the trail has, here or not, and those that git has from the same time.
func (d *draft) commits() {
	here, elsewhere, others := d.gatherCommits()
	d.commitList("This work's commits", here, ownCommits)
	d.commitList("Commits that this work made, which this branch does not have", elsewhere, ownCommits)
	if piece := d.Story.Piece; piece == nil || !piece.Piece.Handed { // they may be other work of the sender's
		d.commitList("Other commits from the time of this work", others[:min(len(others), 3)], otherCommits)
	}
}

func (d *draft) commitList(label string, commits []commit, wants []want) {
	if len(commits) == 0 {
		return
	}
	d.add(commitKind, func(size int) string {
		// The newest get their subjects, as far as that leaves room for all hashes.
		lines, rest := "- "+label+", newest first:\n", commits
		for len(rest) > 0 && (len(rest) == len(commits) || size > 100+9*len(rest)) {
			line := "  - " + inline(rest[0].hash, 40) + " " + inline(rest[0].subject, 100) + "\n"
			lines, size, rest = lines+line, size-len(line), rest[1:]
		}
		var hashes []string
		for _, c := range rest {
			hashes = append(hashes, c.hash)
		}
		if len(rest) > 0 {
			lines += fmt.Sprintf("  - before them: %s\n", pathList(hashes, max(size, 40)))
		}
		return lines
	}, wants...)
}
