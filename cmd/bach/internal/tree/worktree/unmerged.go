package worktree

import (
	"cmp"
	"slices"
	"strings"
)

// A branch may be an ancestor of the default one, and still have none of its changes there.

// mergeHolds is contains for an ancestor of target. Its merge may have taken nothing from it, as with -s ours, or
// may have been taken back. made are the commits that are known to be the branch's own.
func (b *Branches) mergeHolds(target, tip string, made []string) (holds bool, err error) {
	ask := func(args ...string) []string {
		out, failed := b.git(append(args, "--")...)
		err = cmp.Or(err, failed)
		return names(out)
	}
	differing := func(from, to string) []string { return ask("diff", "-z", "--no-renames", "--name-only", from, to) }
	merges := ask("rev-list", "--ancestry-path", "--merges", "--topo-order", "--reverse", tip+".."+target)
	reverted := revertedIn(ask("log", "--topo-order", "--reverse", "--format=commit %H%n%B", "-F", "--grep="+revertSign,
		tip+".."+target))
	if len(merges) == 0 || len(ask("rev-list", "-1", tip, "^"+merges[0]+"^")) == 0 { // it came by a fast-forward
		stands := func(commit string) bool { return !reverted(commit) }
		return (stands(tip) || slices.ContainsFunc(made, stands)) && err == nil, err
	}
	merge, before := merges[0], merges[0]+"^"
	brought := differing(before, merge)
	if len(brought) == 0 && err == nil {
		return b.contains(before, tip, made)
	}
	isBrought := func(path string) bool { return slices.Contains(brought, path) }
	holds = !reverted(merge) && (slices.ContainsFunc(differing(before, target), isBrought) ||
		slices.ContainsFunc(ask("diff", "-z", "-M", "--diff-filter=R", "--name-status", merge, target), isBrought))
	return holds && err == nil, err
}

const revertSign = "This reverts commit "

// revertedIn takes the lines of a log, oldest first, and returns whether a commit's revert there still stands.
func revertedIn(log []string) (reverted func(commit string) bool) {
	const shortest = 7 // with revert.reference, git abbreviates the commit
	by, revert := map[string]string{}, ""
	for _, line := range log {
		if hash, opens := strings.CutPrefix(line, "commit "); opens && IsHash(hash) {
			revert = hash
		} else if _, named, found := strings.Cut(line, revertSign); found && len(named) >= shortest {
			by[named[:shortest]] = revert
		}
	}
	return func(commit string) (is bool) {
		for range len(by) { // each revert of a revert turns it round
			if commit = by[commit[:shortest]]; commit == "" {
				break
			}
			is = !is
		}
		return is
	}
}
