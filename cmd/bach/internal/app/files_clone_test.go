package app

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn/project"
)

// A history is what the clones of one seed share.
type history struct {
	*testing.T
	random   *rand.Rand
	folders  []string        // of the projects in the repository
	removed  map[string]bool // the lines that a person has taken away
	pictures []string        // every version of a binary file so far
	written  int
}

// newLine returns a line that no file has had.
func (h *history) newLine() string {
	h.written++
	return fmt.Sprint("line", h.written)
}

// A clone is one machine's work tree, with real git.
type clone struct {
	*history
	dir string
}

// secretLine keeps the file that it is in from travelling.
const secretLine = "ghp" + "_Zq8mW3xT7vB2nK9pL4rY6cF1hJ5sD0gA3eU7\n"

func (c clone) git(args ...string) bool {
	cmd := exec.Command("git", append([]string{"-C", c.dir, "-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "core.fsync=none", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	return cmd.Run() == nil
}

func (c clone) project(folder string) *project.Project {
	p := open(filepath.Join(c.dir, folder))
	p.Options.GitLimit, p.Options.Wait = time.Minute, time.Minute
	return p
}

// files returns the contents by name. All files called *.same have equal bytes, so their name stands for those.
func (c clone) files() map[string]string {
	all := map[string]string{}
	for _, folder := range c.folders {
		entries, _ := os.ReadDir(filepath.Join(c.dir, folder)) // it may not be made yet
		for _, e := range entries {
			switch name := filepath.Join(folder, e.Name()); filepath.Ext(name) {
			case ".txt", ".bin":
				all[name] = string(must(os.ReadFile(filepath.Join(c.dir, name))))
			case ".same":
				all[name] = e.Name() + "\n"
			}
		}
	}
	return all
}

// asGitSees is files, without the spelling of names where git sees no change in that.
func (c clone) asGitSees() map[string]string {
	all := map[string]string{}
	for name, text := range c.files() {
		if project.Exists(filepath.Join(c.dir, ".GIT")) {
			name = strings.ToLower(name)
		}
		all[name] = text
	}
	return all
}

// left returns the lines that do takes out of the work tree.
func (c clone) left(do func()) (lines []string) {
	before := c.files()
	do()
	after := strings.Fields(strings.Join(slices.Collect(maps.Values(c.files())), ""))
	for _, text := range before {
		lines = append(lines, slices.DeleteFunc(strings.Fields(text), func(line string) bool { return slices.Contains(after, line) })...)
	}
	return lines
}

// remove does something that a person means.
func (c clone) remove(do func()) {
	for _, line := range c.left(do) {
		c.removed[line] = true
	}
}

func (c clone) strip(pattern string) {
	for name, text := range c.files() {
		if stripped := regexp.MustCompile(pattern).ReplaceAllString(text, ""); stripped != text {
			put(stripped, c.dir, name)
		}
	}
}

// settle keeps both sides of each conflict.
func (c clone) settle() { c.strip(`(?m)^(<{7}|={7}|>{7}).*\n`) }

func (c clone) paint(name string) {
	c.pictures = append(c.pictures, "\x00"+c.newLine())
	put(c.pictures[len(c.pictures)-1]+"\n", c.dir, name)
}

// choose gives up the pictures so far.
func (c clone) choose() {
	for _, picture := range c.pictures {
		c.removed[picture] = true
	}
}

func (c clone) sync(folder string) {
	path := filepath.Join(c.dir, "..", "folder-"+folder+"of-bach")
	must(0, second(travel.Sync(c.project(folder), travel.SyncRequest{Path: path})))
}

func (c clone) send(folder string) {
	must(0, third(snapshot.Save(c.project(folder), snapshot.SaveRequest{WithChanges: true})))
	c.sync(folder)
}

// apply takes in one clone's edits, and fails if a line goes that nobody removed.
func (c clone) apply(folder string, conflicts bool) (a travel.Applied) {
	c.sync(folder)
	var err error
	for _, line := range c.left(func() {
		a, err = travel.Apply(c.project(folder), travel.ApplyRequest{Conflicts: conflicts})
		c.Log(filepath.Base(c.dir), "applies", a.Snapshot.EditsFrom, a.Files, a.Conflicts, a.Forwarded, err)
	}) {
		if !c.removed[line] {
			c.Fatalf("%s has lost the line %q", c.dir, line)
		}
	}
	if errors.Is(err, edits.ErrUnchosen) {
		for _, folder := range c.folders {
			c.giveWay(filepath.Join(folder, "picture.bin"))
		}
	}
	return a
}

// giveWay discards this clone's version of a picture.
func (c clone) giveWay(name string) {
	c.choose()
	os.Remove(filepath.Join(c.dir, name))
	c.git("checkout", "-q", "HEAD", "--", name)
}

// applyAll takes in the edits of both other clones. If told to, it discards a picture that both sides have changed.
func (c clone) applyAll(folder string, conflicts, givesWay bool) {
	for range 2 {
		a := c.apply(folder, conflicts)
		c.settle()
		for _, name := range a.Unchosen {
			if givesWay {
				c.giveWay(name)
				c.apply(folder, true)
				c.settle()
			}
		}
	}
}

// takeBack follows the way back of an apply, which removes nothing for the others.
func (c clone) takeBack(folder string, a travel.Applied) {
	for command := range strings.SplitSeq(a.WayBack, " && ") {
		if args, isGit := strings.CutPrefix(command, "git "); isGit {
			if !c.git(strings.Fields(args)...) {
				c.Fatal(command, "fails")
			}
		} else if command != "" {
			must(undo.Rewind(c.project(folder), undo.Request{Point: a.Checkpoint}))
		}
	}
}

func (c clone) pull() {
	if !c.git("pull", "-q", "--no-rebase", "--no-edit") && project.Exists(filepath.Join(c.dir, ".git", "MERGE_HEAD")) {
		c.settle()
		c.choose()
		c.commit()
	}
}

func (c clone) commit() {
	c.strip(secretLine)
	c.git("add", "-A")
	c.git("commit", "-qm", "work")
}

// textFile returns the name of one of four, as it is spelled here.
func (c clone) textFile(folder string) string {
	name := filepath.Join(folder, fmt.Sprint("f", c.random.IntN(4), ".txt"))
	for _, there := range slices.Sorted(maps.Keys(c.files())) {
		if strings.EqualFold(there, name) {
			return there
		}
	}
	return name
}

func (c clone) edit(folder string) {
	name := c.textFile(folder)
	lines := slices.Collect(strings.Lines(c.files()[name]))
	switch at, roll := c.random.IntN(len(lines)+1), c.random.IntN(18); {
	case roll == 0:
		os.Remove(filepath.Join(c.dir, name))
	case roll < 3 && at < len(lines):
		put(strings.Join(slices.Delete(lines, at, at+1), ""), c.dir, name)
	case roll < 5:
		put("22\n", c.dir, folder, c.newLine()+".same")
	case roll < 8:
		c.paint(filepath.Join(folder, "picture.bin"))
	case roll == 8:
		put(strings.Join(slices.Insert(lines, at, secretLine), ""), c.dir, name)
		c.removed[strings.TrimSpace(secretLine)] = true
	case roll == 9:
		swapped := strings.NewReplacer("f", "F", "F", "f").Replace(filepath.Base(name))
		c.git("mv", name, filepath.Join(folder, swapped))
	default:
		put(strings.Join(slices.Insert(lines, at, c.newLine()+"\n"), ""), c.dir, name)
	}
}
