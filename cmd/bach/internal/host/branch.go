package host

import (
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A transcript names the branch seldom, and Claude Code's rows go on naming the old one after a switch. So the branch
// of a change is the latest that a row, a command or git's log of checkouts has shown before it.

func (f *Feed) checkOut(branch string) {
	if branch != "" {
		f.Cursor.Checkout.Branch, f.Cursor.Checkout.At = strings.Clone(branch), f.now()
	}
}

var switched = phrase.Pattern(`(?m)^(?:Switched to (?:a new |and reset )?branch '([^'\s]+)'|\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,}\] )`)

// isInWorkTree reports whether a directory from dirAfter is in the project's own work tree, and not in another
// repository beside it or within it.
func (f *Feed) isInWorkTree(dir string) bool {
	tree := f.setting.Tree
	return !isScratch(dir) && !shell.IsRooted(dir) && strings.IndexAny(dir, "~$") != 0 &&
		(dir == "" || worktree.Enclosing(filepath.Join(tree.Root, dir)) == tree.GitRoot)
}

// branchAfter returns the branch that a command shows to be checked out as it ends, or "".
func branchAfter(line shell.CommandLine, outcome format.Outcome, output string) (branch string) {
	if outcome != format.Failed {
		branch = line.ChecksOut()
	}
	for _, said := range switched().FindAllStringSubmatch(output, -1) {
		branch = said[1] + said[2]
	}
	return branch
}

// branchAt returns the branch that was checked out at a time, or "".
func (f *Feed) branchAt(at format.Time) string {
	if f.switches == nil {
		f.switches = append([]repo.Switch{}, f.setting.Tree.Switches()...)
	}
	const second = 1000 // git keeps no less
	shown := f.Cursor.Checkout
	for _, s := range slices.Backward(f.switches) {
		if s.At > shown.At && s.At+second <= at && at <= f.setting.Now+second && !worktree.IsHash(s.To) {
			return s.To
		}
	}
	return shown.Branch
}
