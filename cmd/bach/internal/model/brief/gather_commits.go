package brief

import (
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/repo"
	"bach/format"
)

type commit struct{ hash, subject string }

// gatherCommits returns the work's commits that this branch has, those that it lacks,
// and the others from the time of the work, each newest first.
func (d *draft) gatherCommits() (here, elsewhere, others []commit) {
	here, elsewhere = d.recordedCommits()
	// A commit that printed nothing counts only if none is recorded, as its place among those is not known.
	noneRecorded := len(here) == 0
	lead := d.Story.Lead()
	for _, c := range d.Commits {
		madeQuietly := func(e format.Entry) bool {
			return e.Kind == format.CommandEntry && strings.Contains(e.Text, "commit") &&
				strings.Contains(e.Text, c.Subject)
		}
		switch {
		case lead == nil || c.At.Sub(lead.UpdatedAt) >= 10*time.Minute || d.madeByWork(c.Hash) || hasCommit(here, c):
		case noneRecorded && slices.ContainsFunc(d.work, madeQuietly):
			here = append(here, commit{c.Hash[:7], c.Subject})
		default:
			others = append(others, commit{c.Hash[:7], c.Subject})
		}
	}
	return here, elsewhere, others
}

// recordedCommits sorts the commits of the trail by whether this branch has them.
func (d *draft) recordedCommits() (here, elsewhere []commit) {
	amended := false
	for _, e := range slices.Backward(d.work) {
		if e.Kind == format.CommandEntry && e.Outcome == format.Succeeded && strings.Contains(e.Text, " --amend") {
			amended = true
		}
		c := commit{e.Commit, e.Text}
		if e.Kind != format.CommitEntry || slices.Contains(here, c) || slices.Contains(elsewhere, c) {
			continue
		}
		sameHash := func(known repo.Commit) bool { return strings.HasPrefix(known.Hash, c.hash) }
		rebased := slices.IndexFunc(d.Commits, func(known repo.Commit) bool {
			return known.Subject == c.subject && !d.madeByWork(known.Hash) && !hasCommit(here, known)
		})
		switch {
		case !d.AllCommits || slices.ContainsFunc(d.Commits, sameHash):
			here = append(here, c)
		case rebased >= 0:
			here = append(here, commit{d.Commits[rebased].Hash[:7], c.subject})
		case amended:
			elsewhere = append(elsewhere, commit{c.hash, "(amended since) " + c.subject})
		default:
			elsewhere = append(elsewhere, c)
		}
		amended = false
	}
	return here, elsewhere
}

func hasCommit(list []commit, known repo.Commit) bool {
	return slices.ContainsFunc(list, func(c commit) bool { return strings.HasPrefix(known.Hash, c.hash) })
}

func (d *draft) madeByWork(hash string) bool {
	made := func(e format.Entry) bool { return e.Commit != "" && strings.HasPrefix(hash, e.Commit) }
	return d.last(len(d.work), made) >= 0
}
