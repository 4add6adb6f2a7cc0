// Package edits takes a work tree's uncommitted edits and puts them into another.
//
// git makes and applies the patches, in a scratch repository that borrows the real
// one's objects. So the user's index, stash and refs are never touched, and none of
// their settings, attributes or filters can change a byte.
package edits

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// emptyTree stands for the commit of a repository that has none.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// The modes that git gives to files.
const (
	plainMode      = "100644"
	executableMode = "100755"
	linkMode       = "120000"
)

type scratch struct {
	tree worktree.Tree // at the root of the repository
	dir  string
	head string
	run  worktree.Run
}

func newScratch(t worktree.Tree, head string, limit time.Duration) (*scratch, error) {
	dir, err := os.MkdirTemp("", "bach-edits-")
	if err != nil {
		return nil, err
	}
	t.Root = t.GitRoot
	s := &scratch{tree: t, dir: dir, head: cmp.Or(head, emptyTree), run: worktree.Run{Limit: limit, Env: []string{
		"GIT_DIR=" + dir, "GIT_WORK_TREE=" + t.GitRoot, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "LC_ALL=C",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoted(filepath.Join(worktree.CommonDir(t.GitRoot), "objects")),
	}}}
	config := "[core]\ncompression = 1\nlooseCompression = 0\nfsync = none\n"
	if len(head) == 64 {
		config += "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	for _, name := range []string{"objects", "refs", "info"} {
		err = cmp.Or(err, os.Mkdir(filepath.Join(dir, name), 0o700))
	}
	if err = cmp.Or(err, s.put("HEAD", "ref: refs/heads/none\n"), s.put("config", config), s.setDiff("!diff")); err != nil {
		s.close()
	}
	return s, err
}

func (s *scratch) close() { os.RemoveAll(s.dir) }

func (s *scratch) put(name, text string) error {
	return os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)
}

// setDiff overrides all attributes that bear on content.
func (s *scratch) setDiff(attribute string) error {
	return s.put("info/attributes", "* -text -filter -ident -working-tree-encoding "+attribute+"\n")
}

func (s *scratch) git(stdin string, args ...string) (string, error) {
	run := s.run
	run.Stdin = stdin
	return s.tree.Git(run, args...)
}

// quoted spells a path as git reads it from a line or a list.
func quoted(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}

// changes returns the files that the scratch index adds or alters, with patches if asked.
func (s *scratch) changes(patches bool) (all []format.Change, err error) {
	args := []string{"diff-index", "--cached", "--raw", "-z", "--no-renames", "--diff-filter=d", "--no-abbrev"}
	if patches {
		args = append(args, "--binary")
	}
	out, err := s.git("", append(args, s.head)...)
	var sections []int // a change of type takes two
	for strings.HasPrefix(out, ":") {
		parts := strings.SplitN(out, "\x00", 3)
		fields := strings.Fields(parts[0])
		if len(parts) < 3 || len(fields) < 5 {
			return nil, errors.New("git's list of changes is cut short")
		}
		all, out = append(all, format.Change{Path: parts[1], Mode: fields[1], Blob: fields[3]}), parts[2]
		sections = append(sections, 1+strings.Count(fields[4], "T"))
	}
	out = strings.TrimPrefix(out, "\x00")
	for i := range all {
		for range sections[i] {
			end := strings.Index(out, "\ndiff --git ") + 1
			if end == 0 {
				end = len(out)
			}
			all[i].Patch, out = all[i].Patch+forwardOnly(out[:end]), out[end:]
		}
	}
	return all, err
}

const binaryMark = "\nGIT binary patch\n"

// forwardOnly drops the hunk by which a binary patch could be reversed.
func forwardOnly(section string) string {
	header, hunks, binary := strings.Cut(section, binaryMark)
	if !binary {
		return section
	}
	forward, _, _ := strings.Cut(hunks, "\n\n")
	return header + binaryMark + forward + "\n\n"
}
