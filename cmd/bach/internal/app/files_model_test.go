package app

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn/project"
)

var fileSeeds = flag.Int("file-seeds", 4, "how many random histories of three work trees to try")

// A clone is one machine's work tree, with real git.
type clone struct {
	*testing.T
	dir string
}

func (c clone) git(args ...string) bool {
	cmd := exec.Command("git", append([]string{"-C", c.dir, "-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "core.fsync=none", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	return cmd.Run() == nil
}

func (c clone) project() *project.Project {
	p := open(c.dir)
	p.Options.GitLimit, p.Options.Wait = time.Minute, time.Minute
	return p
}

func (c clone) files() map[string]string {
	all := map[string]string{}
	for _, path := range must(filepath.Glob(filepath.Join(c.dir, "*.txt"))) {
		all[filepath.Base(path)] = string(must(os.ReadFile(path)))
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

// settle keeps both sides of each conflict.
func (c clone) settle() {
	for name, text := range c.files() {
		put(regexp.MustCompile(`(?m)^(<{7}|={7}|>{7}).*\n`).ReplaceAllString(text, ""), c.dir, name)
	}
}

func (c clone) send() {
	must(0, third(snapshot.Save(c.project(), snapshot.SaveRequest{WithChanges: true})))
	must(0, second(travel.Sync(c.project(), travel.SyncRequest{Path: "../folder"})))
}

// apply takes in all that is waiting, and fails if a line goes that nobody removed.
func (c clone) apply(conflicts bool, removed map[string]bool) {
	must(0, second(travel.Sync(c.project(), travel.SyncRequest{Path: "../folder"})))
	for range 2 {
		for _, line := range c.left(func() {
			a, err := travel.Apply(c.project(), travel.ApplyRequest{Conflicts: conflicts})
			c.Log(c.dir[len(c.dir)-1:], "applies", a.Snapshot.EditsFrom, a.Files, a.Conflicts, a.Forwarded, err)
			c.settle()
		}) {
			if isMarker := !strings.HasPrefix(line, "line") && !strings.HasPrefix(line, "old"); !removed[line] && !isMarker {
				c.Fatalf("%s has lost the line %s", c.dir, line)
			}
		}
	}
}

func (c clone) pull() {
	if !c.git("pull", "-q", "--no-rebase", "--no-edit") && project.Exists(filepath.Join(c.dir, ".git", "MERGE_HEAD")) {
		c.settle()
		c.commit()
	}
}

func (c clone) commit() {
	c.git("add", "-A")
	c.git("commit", "-qm", "work")
}

func (c clone) edit(random *rand.Rand, line string) {
	name := fmt.Sprint(random.IntN(4), ".txt")
	lines := slices.Collect(strings.Lines(c.files()[name]))
	switch at, roll := random.IntN(len(lines)+1), random.IntN(10); {
	case roll == 0:
		os.Remove(filepath.Join(c.dir, name))
	case roll < 3 && at < len(lines):
		put(strings.Join(slices.Delete(lines, at, at+1), ""), c.dir, name)
	default:
		put(strings.Join(slices.Insert(lines, at, line+"\n"), ""), c.dir, name)
	}
}

func TestNoLineLeavesUnlessSomebodyRemovedIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git")
	}
	for seed := range *fileSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random, dir := rand.New(rand.NewPCG(uint64(seed), 2)), must(filepath.EvalSymlinks(t.TempDir()))
			clones, removed := threeClones(t, dir), map[string]bool{}
			for step := range 40 {
				c, roll := clones[random.IntN(3)], random.IntN(24)
				t.Log(step, c.dir[len(c.dir)-1:], roll, c.files())
				remove := func(do func()) {
					for _, line := range c.left(do) {
						removed[line] = true
					}
				}
				must(0, files.Note(c.project(), session.Event{Kind: session.Reply}, nil))
				switch {
				case roll < 8:
					remove(func() { c.edit(random, fmt.Sprint("line", step)) })
				case roll < 12:
					c.send()
				case roll < 17:
					c.apply(roll < 15, removed)
				case roll == 17:
					c.commit()
				case roll == 18:
					c.git("push", "-q")
				case roll == 19:
					remove(c.pull)
				case roll == 20: // which takes nothing back
					c.git("stash", "-qu")
				case roll == 21:
					remove(func() { c.git("reset", "-q", "--hard") })
				case roll == 22:
					remove(func() { undo.Undo(c.project(), undo.Request{}) })
				default:
					points := must(undo.List(c.project(), nil, 1))
					remove(func() {
						must(undo.Rewind(c.project(), undo.Request{Point: points[random.IntN(len(points))].Point}))
					})
				}
			}
			converge(t, clones, removed)
		})
	}
}

func threeClones(t *testing.T, dir string) (clones []clone) {
	clone{t, dir}.git("init", "-q", "--template=", "--bare", "-b", "main", "origin")
	for _, name := range []string{"a", "b", "c"} {
		c := clone{t, filepath.Join(dir, name)}
		clone{t, dir}.git("clone", "-q", "--template=", "origin", name)
		for file := 0; name == "a" && file < 2; file++ {
			put(strings.ReplaceAll("#1\n#2\n#3\n#4\n#5\n#6\n#7\n#8\n", "#", fmt.Sprint("old", file)), c.dir, fmt.Sprint(file, ".txt"))
			c.commit()
			c.git("push", "-qu", "origin", "HEAD:main")
		}
		clones = append(clones, c)
	}
	return clones
}

// converge has git join the commits that have diverged, and bach do all else.
func converge(t *testing.T, clones []clone, removed map[string]bool) {
	for _, c := range clones {
		c.git("fetch", "-q")
		if !c.git("merge-base", "--is-ancestor", "HEAD", "origin/main") && !c.git("push", "-q") {
			for _, line := range c.left(func() { c.commit(); c.pull(); c.git("push", "-q") }) {
				removed[line] = true
			}
		}
	}
	for _, c := range clones {
		c.git("fetch", "-q")
	}
	for range 6 {
		for _, c := range clones {
			c.apply(true, removed)
			c.send()
		}
		if maps.Equal(clones[0].files(), clones[1].files()) && maps.Equal(clones[1].files(), clones[2].files()) {
			return
		}
	}
	t.Errorf("the work trees differ:\n%q\n%q\n%q", clones[0].files(), clones[1].files(), clones[2].files())
}
