package edits

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// takeCommits packs the commits that no remote has, if they fit in room and hold nothing that must stay.
func (t *taking) takeCommits(unpushed []format.Commit, room int64) error {
	c := &t.changes
	for _, commit := range unpushed {
		c.Unpushed = append(c.Unpushed, format.Commit{Hash: commit.Hash,
			Subject: secret.Mask(t.Rules.Text(commit.Subject))})
	}
	if len(unpushed) == 0 {
		return nil
	}
	if last := t.Last; slices.Equal(last.Unpushed, c.Unpushed) && len(last.Pack) > 0 && int64(len(last.Pack)) <= room &&
		!t.Rules.InPack(last.Pack) {
		c.Pack = last.Pack
		return nil
	}
	pushed, err := t.git("", "for-each-ref", "--format=^%(objectname)", "refs/remotes")
	if err != nil || pushed == "" {
		c.Withheld = "there is no remote-tracking branch to start from"
		return err
	}
	revisions := c.Base + "\n" + pushed
	size, _ := t.git(revisions, "rev-list", "--objects", "--disk-usage", "--stdin") // an older git cannot tell
	if n, _ := strconv.ParseInt(strings.TrimSpace(size), 10, 64); n > room {
		c.Withheld = "they are too large"
		return nil
	}
	names, err := t.git(revisions, "log", "--stdin", "--no-show-signature", "-m", "--root", "-z", "--format=",
		"--name-only", "--no-renames", "--diff-filter=d")
	if err != nil {
		return err
	}
	// Without deltas, all that is in a pack can be searched without its repository.
	pack, err := t.git(revisions, "pack-objects", "--revs", "--stdout", "-q", "--window=0", "--no-reuse-delta",
		"--no-use-bitmap-index")
	if err != nil {
		return err
	}
	c.Withheld = t.objectionToPack([]byte(pack), nulSplit(names), room)
	if c.Withheld == "" {
		c.Pack = []byte(pack)
	}
	return nil
}

// lfsPointer starts what LFS commits in place of a file's content.
const lfsPointer = "version https://git-lfs.github.com/spec/"

// objectionToPack returns why commits must not travel, given the files that they write, or "".
func (t *taking) objectionToPack(pack []byte, names []string, room int64) string {
	if i := slices.IndexFunc(names, secret.InName); i >= 0 {
		return "the name of " + strings.TrimSpace(names[i]) + " says that it holds credentials"
	}
	if i := slices.IndexFunc(names, func(name string) bool { return t.hostRuns(strings.TrimSpace(name), false) }); i >= 0 {
		return "one holds " + strings.TrimSpace(names[i]) + ", which an agent reads its settings from, or runs"
	}
	ignored, err := t.Ignored(names)
	if err != nil {
		return "git could not tell whether it ignores their files"
	} else if len(ignored) > 0 {
		return "one holds " + slices.Min(slices.Collect(maps.Keys(ignored))) + ", which git ignores now"
	}
	pointer := false
	found, readable := redact.SearchPack(pack, func(object []byte) bool {
		pointer = pointer || bytes.HasPrefix(object, []byte(lfsPointer))
		return secret.InFile(object)
	})
	switch {
	case found:
		return "one seems to hold a secret"
	case !readable, int64(len(pack)) > room:
		return "they are too large"
	case pointer:
		return "one has a file that LFS keeps on this machine until it is pushed"
	case t.Rules.InPack(pack):
		return redact.CommitsReason
	}
	return ""
}

// unpack puts a snapshot's commits in the scratch repository, and checks that its base is whole.
func (w *Workspace) unpack(changes *format.Changes) error {
	base := changes.Base
	if base == "" {
		return nil
	}
	if !worktree.IsHash(base) {
		return fmt.Errorf("nothing was changed, as %.64q is no commit", base)
	}
	if _, readable := redact.SearchPack(changes.Pack, func([]byte) bool { return false }); !readable && len(changes.Pack) > 0 {
		return errors.New("nothing was changed, as the snapshot's commits are damaged or too large")
	}
	if base == w.HeadCommit() || len(w.Lacks([]format.Commit{{Hash: base}}, w.Limit)) == 0 {
		return nil
	}
	lacks := fmt.Errorf("the edits were made on commit %s, which %w", base, ErrNoBase)
	if len(changes.Pack) == 0 {
		return lacks
	}
	if _, err := w.plain(string(changes.Pack), "index-pack", "--stdin", "--strict"); err != nil {
		return fmt.Errorf("the snapshot's commits go on from one that %w, or are damaged (%v)", ErrNoBase, err)
	}
	if _, err := w.asUser(nil, "", "rev-list", "--objects", "--quiet", base+"^{commit}", "--not", "--all"); err != nil {
		return lacks
	}
	return nil
}

// ErrNoBase reports that the commit which edits were made on is missing.
var ErrNoBase = errors.New("this repository lacks")

// Descends reports whether a commit is known to come from another. Everything comes from "".
func (w *Workspace) Descends(commit, from string) bool {
	does, _ := w.descends(commit, from)
	return does
}

func (w *Workspace) descends(commit, from string) (bool, error) {
	if from == "" || commit == "" || commit == from {
		return from == "" || commit == from, nil
	}
	_, err := w.asUser(nil, "", "merge-base", "--is-ancestor", from, commit)
	if git.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// A past is what has been committed here since the commit that edits were made on.
type past struct {
	had   map[[2]string]bool // a path, or one that git sees it renamed from, and the ID of a content
	added map[string]bool    // paths
}

func (w *Workspace) committedSince(base, head string) (past, error) {
	p := past{map[[2]string]bool{}, map[string]bool{}}
	if base == head || head == "" {
		return p, nil
	}
	args := []string{"log", "--no-show-signature", "-n", "2000", "--raw", "-z", "--no-abbrev", "-M", "--root",
		"--format=", head}
	if base != "" {
		args = append(args, "^"+base)
	}
	out, err := w.asUser(nil, "", append(args, "--")...)
	for rest := nulSplit(out); len(rest) > 1; { // the modes, IDs and status, and then a path or two
		fields, n := strings.Fields(rest[0]), 2
		if len(fields) != 5 {
			break
		}
		if fields[4][0] == 'R' {
			n = min(3, len(rest))
		}
		for _, name := range rest[1:n] {
			p.had[[2]string{name, fields[3]}], p.added[name] = true, p.added[name] || fields[4] == "A"
		}
		rest = rest[n:]
	}
	return p, err
}
