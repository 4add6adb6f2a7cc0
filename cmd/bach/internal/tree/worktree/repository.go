package worktree

import (
	"bytes"
	"cmp"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bach/format"
)

// This file reads git's own files directly, which saves a hook from starting git. A file that
// cannot be read counts as empty, so those errors are dropped.

// Upward yields dir and the directories above it. Like git, it does not climb
// into one that GIT_CEILING_DIRECTORIES lists.
func Upward(dir string) iter.Seq[string] {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	return func(yield func(string) bool) {
		for at := dir; yield(at); at = filepath.Dir(at) {
			if parent := filepath.Dir(at); parent == at || slices.Contains(ceilings, parent) {
				return
			}
		}
	}
}

// Enclosing returns the root of the git work tree that holds dir, or "".
func Enclosing(dir string) string {
	for dir := range Upward(dir) {
		if isRepository(dir) {
			return dir
		}
	}
	return ""
}

// isRepository asks what git does: whether .git leads to a HEAD, objects and refs.
func isRepository(dir string) bool {
	has := func(dir, name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if !has(dir, ".git") {
		return false
	}
	own := GitDir(dir)
	common := commonOf(own)
	return has(own, "HEAD") && has(common, "objects") && has(common, "refs")
}

// CommonDir returns the directory that all work trees of a repository share.
func CommonDir(gitRoot string) string {
	return commonOf(GitDir(gitRoot))
}

func commonOf(dir string) string {
	if common := readPath(filepath.Join(dir, "commondir"), ""); common != "" {
		if resolved, err := filepath.EvalSymlinks(common); err == nil {
			return resolved
		}
	}
	return dir
}

// MainCheckout returns the root of the repository's main checkout, or "" if it has none.
func MainCheckout(gitRoot string) string {
	switch common := CommonDir(gitRoot); {
	case LinkedName(gitRoot) == "":
		return gitRoot
	case filepath.Base(common) == ".git":
		return filepath.Dir(common)
	}
	return ""
}

// LinkedName returns git's name for a linked work tree, or "" for any other.
func LinkedName(gitRoot string) string {
	if dir := GitDir(gitRoot); firstLine(filepath.Join(dir, "commondir"), "") != "" {
		return filepath.Base(dir)
	}
	return ""
}

// Superproject returns the work tree that has gitRoot as a submodule, or "".
func Superproject(gitRoot string) string {
	var super string
	for dir := range Upward(gitRoot) {
		if dir != gitRoot {
			super = Enclosing(dir)
			break
		}
	}
	if super == "" {
		return ""
	}
	if rel, _ := Below(super, gitRoot); !slices.Contains(Submodules(super), rel) {
		return ""
	}
	return super
}

// Submodules returns the paths of a work tree's submodules, each followed by those inside it.
func Submodules(gitRoot string) (paths []string) {
	modules, _ := os.ReadFile(filepath.Join(gitRoot, ".gitmodules"))
	for line := range strings.Lines(string(modules)) {
		key, value, _ := strings.Cut(line, "=")
		path := strings.Trim(strings.TrimSpace(value), `"/`)
		if strings.TrimSpace(key) != "path" || !fs.ValidPath(path) || path == "." {
			continue
		}
		dir := filepath.Join(gitRoot, path)
		if real, err := filepath.EvalSymlinks(dir); err == nil && real != dir {
			continue
		}
		paths = append(paths, path)
		for _, inner := range Submodules(dir) {
			paths = append(paths, path+"/"+inner)
		}
	}
	return paths
}

// A Checkout is one of a repository's work trees.
type Checkout struct {
	Name         string // empty for the main one
	Root, Branch string
}

// Checkouts returns the work trees of the repository that are still there.
func Checkouts(gitRoot string) (all []Checkout) {
	common := CommonDir(gitRoot)
	if main := MainCheckout(gitRoot); main != "" && !isBare(common) {
		all = append(all, Checkout{"", main, branchIn(common)})
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(common, "worktrees", entry.Name())
		if dotGit := readPath(filepath.Join(dir, "gitdir"), ""); firstLine(dotGit, "gitdir: ") != "" {
			all = append(all, Checkout{entry.Name(), filepath.Dir(dotGit), branchIn(dir)})
		}
	}
	return all
}

// Rebasing returns the root of the work tree that is rebasing or bisecting a branch, and so has a claim on it, or "".
func Rebasing(gitRoot, branch string) string {
	for _, c := range Checkouts(gitRoot) {
		for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if strings.TrimPrefix(firstLine(filepath.Join(GitDir(c.Root), name), ""), "refs/heads/") == branch {
				return c.Root
			}
		}
	}
	return ""
}

// IsCheckedOut reports whether the linked work tree that git calls name is still there.
func IsCheckedOut(common, name string) bool {
	dotGit := readPath(filepath.Join(common, "worktrees", name, "gitdir"), "")
	_, err := os.Lstat(filepath.Join(common, "worktrees", name, "locked")) // as for one on a disk that is not mounted
	return err == nil || firstLine(dotGit, "gitdir: ") != ""
}

// GitDir returns the directory in which git keeps what is this work tree's alone.
func GitDir(gitRoot string) string {
	dotGit := filepath.Join(gitRoot, ".git")
	if info, err := os.Stat(dotGit); err != nil || info.IsDir() {
		return dotGit
	}
	return cmp.Or(readPath(dotGit, "gitdir: "), dotGit)
}

// readPath returns the path that one of git's one-line files holds, or "".
func readPath(file, prefix string) string {
	target := firstLine(file, prefix)
	if target == "" || filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

func firstLine(file, prefix string) string {
	data, _ := os.ReadFile(file)
	line, found := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if !found {
		return ""
	}
	return line
}

// Branch returns the branch that is checked out or being rebased, or "".
func (t Tree) Branch() string {
	if t.GitRoot == "" {
		return ""
	}
	return branchIn(GitDir(t.GitRoot))
}

func branchIn(gitDir string) string {
	branch := firstLine(filepath.Join(gitDir, "HEAD"), "ref: refs/heads/")
	if branch == ".invalid" { // the placeholder of a repository that uses a reftable
		t := Tree{Root: gitDir, GitRoot: gitDir}
		out, _ := t.git(refTableTimeout, "--git-dir=.", "symbolic-ref", "-q", "HEAD")() // it fails on a detached head
		branch = strings.TrimPrefix(strings.TrimSpace(out), "refs/heads/")
	}
	for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
		if branch == "" {
			branch = firstLine(filepath.Join(gitDir, rebase, "head-name"), "refs/heads/")
		}
	}
	return branch
}

// HeadCommit returns the commit that is checked out, or "" if git's files do not tell.
// It starts git only in a repository that uses a reftable.
func (t Tree) HeadCommit() string {
	if t.GitRoot == "" {
		return ""
	}
	head := firstLine(filepath.Join(GitDir(t.GitRoot), "HEAD"), "")
	if ref, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		head = t.tipOf(strings.Replace(ref, "refs/heads/.invalid", "HEAD", 1))
	}
	if strings.Trim(head, "0123456789abcdef") != "" {
		return ""
	}
	return head
}

// Operation returns what git is in the middle of, such as "rebase", or "".
func (t Tree) Operation() string {
	if t.GitRoot == "" {
		return ""
	}
	dir := GitDir(t.GitRoot)
	for _, sign := range [...]struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "git am"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(dir, sign.file)); err == nil {
			return sign.operation
		}
	}
	return t.operationInTable()
}

// OperationStopped returns when a merge, a rebase or the like last stopped for the user, having written its
// files. It is zero if none is under way.
func (t Tree) OperationStopped() (at time.Time) {
	dir := GitDir(t.GitRoot)
	signs := []string{"MERGE_HEAD", "SQUASH_MSG", "rebase-merge/stopped-sha", "rebase-apply"}
	// A cherry-pick or a revert with -n leaves a message too, but may have been run on top of staged work.
	if strings.Contains(firstLine(filepath.Join(dir, "MERGE_MSG"), ""), " Conflicts:") {
		signs = append(signs, "MERGE_MSG")
	}
	for _, name := range signs {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.ModTime().After(at) {
			at = info.ModTime()
		}
	}
	return at
}

// operationInTable finds the operations that a reftable records as refs. Their message is still a file.
func (t Tree) operationInTable() string {
	_, err := os.Lstat(filepath.Join(GitDir(t.GitRoot), "MERGE_MSG"))
	switch {
	case err != nil, !t.HasRefTable():
	case t.tipOf("CHERRY_PICK_HEAD") != "":
		return "cherry-pick"
	case t.tipOf("REVERT_HEAD") != "":
		return "revert"
	}
	return ""
}

// Born returns when a linked work tree was added.
func Born(gitRoot string) format.Time {
	info, err := os.Stat(filepath.Join(GitDir(gitRoot), "commondir"))
	if err != nil {
		return 0
	}
	return format.At(info.ModTime())
}

func isBare(common string) bool {
	config, _ := os.ReadFile(filepath.Join(common, "config"))
	return strings.Contains(strings.Join(strings.Fields(string(config)), ""), "bare=true")
}

// MayTrack reports false if git's index plainly has no path with a name in it, which spares starting git. Version 4 of
// the index abbreviates paths, a split one has them in another file, and a sparse one ("sdir") names only folders.
func MayTrack(gitRoot, name string) bool {
	dir := GitDir(gitRoot)
	index, err := os.ReadFile(filepath.Join(dir, "index"))
	isPlain := bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) ||
		bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x03"))
	if err != nil || !isPlain || bytes.Contains(index, []byte(name)) || bytes.Contains(index, []byte("sdir")) {
		return true
	}
	files, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(files, func(f os.DirEntry) bool { return strings.HasPrefix(f.Name(), "sharedindex.") })
}
