package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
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
		b := d.fact(w, "Work from elsewhere has diverged from this state; `bach snapshot load %d --merge` joins the two. It is snapshot %s.", row.ID, inline(phrase.Arrival(row), 120))
		b.kind, b.rank = forkKind, 2
	}
	if row := cmp.Or(d.Snapshot, d.Loaded); row != nil {
		d.fact(important, "This state was saved %s as snapshot %s.", phrase.Ago(row.CreatedAt, d.Now), inline(phrase.Arrival(*row), 120))
	}
	d.edits()
	d.departures()
	s, label := d.files, "Edited by the agent"
	if d.Status.Git != nil {
		label = "Uncommitted, edited by the agent"
	}
	// With nothing else to tell, the branch alone would only be noise.
	if git := d.Status.Git; git != nil && (before > 0 || len(s.named)+len(d.State.Tasks)+len(d.State.Memory) > 0 || d.Operation != "") {
		line := "On " + name(phrase.Place(*git))
		if d.Operation != "" {
			line += ", in the middle of a " + d.Operation
		} else if len(d.Status.Dirty) == 0 {
			line += ", with nothing uncommitted"
		}
		d.fact(needed, "%s.", line).rank = -1
	}
	d.list(label, s.edited, editedFiles...)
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

// drift tells what has changed behind the agent's back, where no other line does.
func (d *draft) drift() {
	if move := d.Drift.Branch; move != nil && (move.From.Branch != move.To.Branch || d.Restored || !d.madeHere(move.To.Head)) {
		d.fact(needed, "When this was recorded, git was on %s; it is now on %s.", name(phrase.Place(move.From)), name(phrase.Place(move.To)))
	}
	told := func(path string) bool {
		s := d.files
		return slices.Contains(s.carried, path) || slices.Contains(s.absent, path) || slices.Contains(s.reverted, path) || slices.Contains(s.gone, path) || slices.Contains(s.deleted, path) ||
			d.Rewound != nil || slices.ContainsFunc(d.departed(), func(gone Departure) bool { return gone.Path == path })
	}
	d.list("Recorded, but now missing", slices.DeleteFunc(slices.Clone(d.Drift.Missing), told), otherFiles...)
	d.list("Changed since they were recorded", slices.DeleteFunc(slices.Clone(d.Drift.Changed), told), changedFiles...)
}

func (d *draft) madeHere(hash string) bool {
	return d.last(len(d.work), func(e format.Entry) bool { return e.Commit != "" && strings.HasPrefix(hash, e.Commit) }) >= 0
}

// commits names those that the trail has, here or not, and those that git has from the same time.
func (d *draft) commits() {
	type commit struct{ hash, subject string }
	var here, elsewhere, unseen []commit
	amended := false
	for _, e := range slices.Backward(d.work) {
		if c := (commit{e.Commit, e.Text}); e.Kind == format.CommitEntry && !slices.Contains(here, c) && !slices.Contains(elsewhere, c) {
			if !d.AllCommits || slices.ContainsFunc(d.Commits, func(c worktree.Commit) bool { return strings.HasPrefix(c.Hash, e.Commit) }) {
				here = append(here, c)
			} else if amended {
				elsewhere = append(elsewhere, commit{c.hash, "(amended since) " + c.subject})
			} else {
				elsewhere = append(elsewhere, c)
			}
			amended = false
		}
		amended = amended || e.Kind == format.CommandEntry && e.Outcome == format.Succeeded && strings.Contains(e.Text, " --amend")
	}
	loud := len(here)
	for _, c := range d.Commits {
		quiet := func(e format.Entry) bool {
			return e.Kind == format.CommandEntry && strings.Contains(e.Text, "commit") && strings.Contains(e.Text, c.Subject)
		}
		switch lead := d.Story.Lead(); {
		case lead == nil || c.At.Sub(lead.UpdatedAt) >= 10*time.Minute || d.madeHere(c.Hash):
		case loud == 0 && slices.ContainsFunc(d.work, quiet): // among the others their order would not be known
			here = append(here, commit{c.Hash[:7], c.Subject})
		default:
			unseen = append(unseen, commit{c.Hash[:7], c.Subject})
		}
	}
	for _, group := range []struct {
		label   string
		commits []commit
		wants   []want
	}{
		{"This work's commits", here, ownCommits},
		{"Commits that this work made, which this branch does not have", elsewhere, ownCommits},
		{"Other commits from the time of this work", unseen[:min(len(unseen), 5)], otherCommits},
	} {
		if len(group.commits) == 0 {
			continue
		}
		d.add(commitKind, func(size int) string {
			// The newest get their subjects, as far as that leaves room for all hashes.
			lines, rest := "- "+group.label+", newest first:\n", group.commits
			for len(rest) > 0 && (len(rest) == len(group.commits) || size > 100+9*len(rest)) {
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
		}, group.wants...)
	}
}
