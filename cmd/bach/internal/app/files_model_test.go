package app

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/session"
)

var fileSeeds = flag.Int("file-seeds", 2, "how many random histories of three work trees to try")

func TestNoLineLeavesUnlessSomebodyRemovedIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git")
	}
	for seed := range *fileSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			h := &history{T: t, random: rand.New(rand.NewPCG(uint64(seed), 2)), folders: []string{""}, removed: map[string]bool{}}
			if seed%4 == 3 {
				h.folders = []string{"api", "web"}
			}
			clones := threeClones(h, must(filepath.EvalSymlinks(t.TempDir())))
			for range 40 {
				clones[h.random.IntN(3)].step(h.folders[h.random.IntN(len(h.folders))])
			}
			converge(clones)
		})
	}
}

func (c clone) step(folder string) {
	roll := c.random.IntN(29)
	c.Logf("%s/%s %d %q", filepath.Base(c.dir), folder, roll, c.files())
	must(0, files.Note(c.project(folder), session.Event{Kind: session.Reply}, nil))
	switch {
	case roll < 10:
		c.remove(func() { c.edit(folder) })
	case roll < 15:
		c.send(folder)
	case roll < 20:
		c.applyAll(folder, roll < 18, roll == 15)
	case roll == 20:
		c.takeBack(folder, c.apply(folder, true))
	case roll == 21:
		c.commit()
	case roll == 22:
		c.git("push", "-q")
	case roll == 23:
		c.remove(c.pull)
	case roll == 24: // which takes nothing back
		c.git("stash", "-qu")
	case roll == 25:
		c.remove(func() { c.git("reset", "-q", "--hard") })
	case roll == 26: // which drops the commits that are not pushed
		c.remove(func() { c.git("reset", "-q", "--hard", "origin/main") })
	case roll == 27:
		c.remove(func() { undo.Undo(c.project(folder), undo.Request{}) })
	default:
		points := must(undo.List(c.project(folder), nil, 1))
		c.remove(func() { undo.Rewind(c.project(folder), undo.Request{Point: points[c.random.IntN(len(points))].Point}) })
	}
	c.settle() // an undo may bring markers back
}

func threeClones(h *history, dir string) (clones []clone) {
	clone{h, dir}.git("init", "-q", "--template=", "--bare", "-b", "main", "origin")
	for _, name := range []string{"a", "b", "c"} {
		c := clone{h, filepath.Join(dir, name)}
		clone{h, dir}.git("clone", "-q", "--template=", "origin", name)
		for _, folder := range h.folders {
			for file := 0; name == "a" && file < 2; file++ {
				text := strings.ReplaceAll("#1\n#2\n#3\n#4\n#5\n#6\n#7\n#8\n", "#", fmt.Sprint("old", folder, file))
				put(text, c.dir, folder, fmt.Sprint("f", file, ".txt"))
				put("", c.dir, folder, "keep")
				c.commit()
				c.git("push", "-qu", "origin", "HEAD:main")
			}
			must(0, os.MkdirAll(filepath.Join(c.dir, folder, ".bach", "snapshots"), 0o700))
			must(0, c.project(folder).Init(false))
		}
		clones = append(clones, c)
	}
	return clones
}

// converge has git join the commits that have diverged or were dropped, and bach do all else.
func converge(clones []clone) {
	join := func(c clone) { c.remove(func() { c.commit(); c.pull(); c.git("push", "-q") }) }
	for _, c := range clones {
		c.strip(secretLine)
	}
	joinAll := func() {
		for _, c := range clones {
			c.git("fetch", "-q")
			if !c.git("merge-base", "--is-ancestor", "HEAD", "origin/main") && !c.git("push", "-q") {
				join(c)
			}
		}
		for _, c := range clones {
			if c.git("fetch", "-q"); c.hasDropped() {
				join(c)
			}
		}
		for _, c := range clones {
			c.git("fetch", "-q")
		}
	}
	joinAll()
	for round := range 12 {
		if round == 6 { // a dropped commit may have been under way, and what is staged may stop a fast-forward
			for _, c := range clones {
				c.git("reset", "-q")
			}
			joinAll()
		}
		for i, c := range clones {
			for _, folder := range c.folders {
				c.applyAll(folder, true, i > 0)
				c.send(folder)
			}
		}
		if b := clones[1].asGitSees(); maps.Equal(clones[0].asGitSees(), b) && maps.Equal(b, clones[2].asGitSees()) {
			return
		}
	}
	clones[0].Errorf("the work trees differ:\n%q\n%q\n%q", clones[0].files(), clones[1].files(), clones[2].files())
}

// hasDropped reports whether a reset has taken a commit off the branch that origin has since got.
func (c clone) hasDropped() bool {
	for _, commit := range c.project(c.folders[0]).ResetFrom("main") {
		if c.git("merge-base", "--is-ancestor", commit, "origin/main") && !c.git("merge-base", "--is-ancestor", commit, "HEAD") {
			return true
		}
	}
	return false
}
