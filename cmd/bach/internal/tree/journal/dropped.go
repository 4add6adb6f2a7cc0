package journal

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/git"
)

// Dropped is a stash, or the newest of some commits, that no ref leads to any more.
type Dropped struct {
	Commit  string `json:"commit"`
	Base    string `json:"base,omitempty"`   // the commit that its work was made on
	Commits int    `json:"commits,omitzero"` // 0 for a stash
}

// withDropped returns a step's record, followed by one for each further stash or run of commits whose work the
// step has lost. One record has one loss of each file.
func (q *inquiry) withDropped(r Record) []Record {
	records := []Record{r}
	for _, d := range slices.Concat(q.droppedStashes(r.Author), q.droppedCommits()) {
		lost := q.lostWith(d, r.Author)
		first := &records[0]
		onTop := d.Commits > 0 && d.Commit == q.latest.Head // any uncommitted work was made on it
		overlaps := slices.ContainsFunc(names(lost), func(name string) bool { _, has := first.Lost[name]; return has })
		switch {
		case lost == nil:
		case first.Dropped == nil && (onTop || !overlaps):
			for name, later := range first.Lost {
				if earlier, both := lost[name]; both {
					later.Base, later.Rank = earlier.Base, ""
				}
				lost[name] = later
			}
			first.Lost, first.Dropped = lost, &d
		default:
			records = append(records, Record{Author: r.Author, Lost: lost, Dropped: &d})
		}
	}
	return records
}

// droppedStashes returns those that have left the list, oldest first. One that was made on another branch is
// another work tree's concern, unless a command here has dropped it.
func (q *inquiry) droppedStashes(by Author) (all []Dropped) {
	for _, s := range slices.Backward(q.latest.Stashes) {
		if slices.ContainsFunc(q.stashes, s.Is) {
			continue
		}
		isOurs := s.Branch == q.latest.Branch || strings.Contains(by.About, "stash")
		if isOurs || len(q.checkouts()) == 0 {
			all = append(all, Dropped{Commit: s.Commit, Base: s.Commit + "^"})
		}
	}
	return all
}

// droppedCommits returns the commits that a reset has left behind, or that the step made and then left.
func (q *inquiry) droppedCommits() (all []Dropped) {
	for i, move := range q.moves {
		from, to, isCheckout := strings.Cut(strings.TrimPrefix(strings.TrimSpace(move.Action),
			"checkout: moving from "), " to ")
		leaves := isCheckout && (from == to || i > 0 && isOwn(q.moves[i-1])) // as by git checkout -B
		if move.From == "" || move.From == move.To || !move.IsReset() && !leaves && move.Action != "" {
			continue
		}
		// git fails if it has pruned them already, and then their files are not known.
		out, _ := q.Workspace.Git(git.Run{Limit: q.Workspace.Limit},
			"rev-list", "--boundary", move.From, "--not", "--exclude=refs/stash", "--all", "--")
		d := Dropped{Commit: move.From}
		var boundary []string
		for line := range strings.FieldsSeq(out) {
			if commit, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
				boundary = append(boundary, commit)
			} else {
				d.Commits++
			}
		}
		if len(boundary) > 1 { // they have merged other work in, which is no part of theirs
			out, _ = q.Workspace.Git(git.Run{Limit: q.Workspace.Limit},
				append([]string{"merge-base", move.From}, boundary...)...)
			boundary = append(strings.Fields(out), boundary...)
		}
		if d.Base = append(boundary, "")[0]; d.Commits > 0 && !slices.Contains(all, d) {
			all = append(all, d)
		}
	}
	return all
}

// lostWith returns the work of a stash or of commits that is now nowhere.
func (q *inquiry) lostWith(d Dropped, by Author) map[string]Lost {
	var works []work
	for _, p := range q.latest.Parked { // the journal has these even if git has pruned the stash
		if p.Commit == d.Commit && len(q.between(d.Base, d.Commit)) == 0 && lacks(q.Workspace, d.Commit) {
			works = append(works, work{name: p.Path, base: p.Base, version: p.Work})
		}
	}
	for _, name := range q.between(d.Base, d.Commit) {
		works = append(works, work{name: name, base: Ref{Commit: d.Base}, version: Ref{Commit: d.Commit}})
	}
	if d.Commits == 0 {
		for _, name := range q.filesOf(d.Commit + untrackedOf) {
			works = append(works, work{name: name, version: Ref{Commit: d.Commit + untrackedOf}})
		}
	}
	works = slices.DeleteFunc(works, func(w work) bool {
		return q.Rules.Match(w.name) || !edits.Writable(w.name) || slices.Contains(q.Workspace.Entered, w.name)
	})
	// A commit that the step made and then dropped keeps nothing, nor does a stash that was made on one.
	keepers := q.allKeepers
	defer func() { q.allKeepers = keepers }()
	q.allKeepers = sync.OnceValue(func() []keeper {
		return slices.DeleteFunc(slices.Clone(keepers()), func(k keeper) bool {
			if k.place == inStash {
				return d.Commits > 0 && q.Workspace.Descends(k.fate.commit, d.Commit)
			}
			return q.Workspace.Descends(d.Commit, k.commit)
		})
	})
	fates, lost := q.fates(works, by), map[string]Lost{}
	for _, w := range works {
		switch place := fates[w.name].place; {
		case place == nowhere && !by.isAgent() && q.o.lists(w.name) && slices.Contains(q.o.changed, w.name):
			// The person may have got the work into the file, as by git stash pop, and then rewritten it.
			lost[w.name] = Lost{Work: w.version, Base: w.base, Rank: Minor}
		case place == nowhere && d.Commit == q.latest.Head && q.o.listing[w.name].staging != repo.Unstaged:
			// A soft reset has left it in the index, where the journal would not see it go.
			lost[w.name] = Lost{Work: w.version, Base: w.base, Rank: Minor}
		case place == nowhere:
			lost[w.name] = Lost{Work: w.version, Base: w.base}
		case place == deleted:
			lost[w.name] = Lost{Work: w.version, Base: w.base, Rank: Incidental}
		}
	}
	return q.hold(lost)
}

// Recommit returns the git command that makes dropped commits commits again, once their work is back in the files.
func (j *Journal) Recommit(d Dropped) string {
	switch {
	case d.Commits == 0 || lacks(j.Workspace, d.Commit):
		return ""
	case j.latest.Head != "" && j.Workspace.Descends(d.Commit, j.latest.Head):
		return fmt.Sprintf("git reset %.12s", d.Commit)
	}
	return fmt.Sprintf("git branch recovered-%.7s %.12[1]s", d.Commit)
}
