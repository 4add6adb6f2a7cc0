//go:build unix

package testscript

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// These tests go on from whole clones as a release left them; testdata/format2-clones/make.sh tells what was done in
// each. They use only documented commands and JSON keys, so that a later release may move, migrate and reword.

// workFiles maps each path of a work tree to its content. An executable's path ends in "*", as ls -F has it.
type workFiles map[string]string

// The fixtures' first commit, and what rework in make.sh makes of it.
var (
	frozenStart  = workFiles{"list": "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "doomed": "old\n"}
	frozenRework = workFiles{
		"list": "first\n2\n3\n4\n5\n6\n7\n8\n9\n", "tools/run.sh*": "echo run\n",
		"binary": "\x00\x01\xff", "crlf": "one\r\ntwo",
	}
)

func (f workFiles) with(name, content string) workFiles {
	f = maps.Clone(f)
	f[name] = content
	return f
}

// listBetween returns the fixtures' list with another first and last line.
func listBetween(first, last string) string { return first + "\n2\n3\n4\n5\n6\n7\n8\n" + last + "\n" }

func TestFrozenDiscardsAreUndone(t *testing.T) {
	for _, first := range []string{"a command", "a hook"} { // either may be the one that migrates
		t.Run(first+" first", func(t *testing.T) {
			t.Parallel()
			d := thawClones(t, "discard").in("laptop")
			if first == "a hook" {
				d.hook("SessionStart", `"source":"startup"`)
				d.takeTurn("s", "What is left to do?")
			}
			// The newest discard, of unwanted, is undone already. The edits that came after it stay.
			// So does a file that git brought back.
			want := frozenRework.with("list", listBetween("first", "last")).with("unwanted", "wanted\n").with("doomed", "old\n")
			d.prints("files", []string{"binary", "crlf", "list", "tools/run.sh"}, "undo")
			d.hasExactly(want)
			d.bach("undo")
			d.hasExactly(want.with("draft", "draft\n"))
			d.hasNothingToUndo()
		})
	}
}

func TestFrozenCheckpointsRewind(t *testing.T) {
	t.Parallel()
	d := thawClones(t, "discard").in("laptop")
	d.prints("#.point", strings.Fields("c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12"), "rewind", "--all")
	d.prints(`#(point=="c6").files`, []string{"binary", "crlf"}, "rewind", "--all")
	d.prints(`#(about%"*Write a draft*").point`, []string{"c1"}, "rewind", "--all")

	latest := frozenStart.with("list", listBetween("1", "last")).with("unwanted", "wanted\n")
	d.bach("rewind", "c6", "--file", "binary")
	d.hasExactly(latest.with("binary", frozenRework["binary"]))
	d.bach("rewind", "c6")
	d.hasExactly(frozenRework)
	d.bach("rewind", "drafted")
	d.hasExactly(frozenStart.with("draft", "draft\n"))
	d.bach("rewind", "c12")
	d.hasExactly(latest)
	d.bach("check")
}

func TestFrozenWorkTreesKeepTheirOwnCheckpoints(t *testing.T) {
	t.Parallel()
	c := thawClones(t, "worktree")
	main, linked := c.in("laptop"), c.in("feature")
	main.prints("#.point", strings.Fields("c1 c2 c3"), "rewind", "--all")
	linked.prints("#.point", strings.Fields("c1 c2 c3 c4 c5 c6"), "rewind", "--all")

	linked.bach("undo")
	linked.hasExactly(frozenRework.with("draft", "draft\n").with("doomed", "old\n"))
	linked.hasNothingToUndo()
	main.hasExactly(frozenStart)

	main.bach("undo")
	main.hasExactly(frozenStart.with("list", "1\n2\n3\n4\nmiddle\n6\n7\n8\n9\n"))
	main.hasNothingToUndo()

	linked.bach("rewind", "drafted")
	linked.hasExactly(frozenStart.with("draft", "draft\n"))
	linked.bach("rewind", "c1")
	linked.hasExactly(frozenStart)
	linked.bach("check")
}

func TestFrozenHeldVersionsAreMergeBases(t *testing.T) {
	for from, to := range map[string]string{"laptop": "desktop", "desktop": "laptop"} {
		t.Run(from+" to "+to, func(t *testing.T) {
			t.Parallel()
			c := thawClones(t, "held")
			sender, receiver := c.in(from), c.in(to)
			// Both have "from the desktop" as the first line. Merged from the commit, both would have changed it.
			sender.rewriteList("once more", "9")
			receiver.rewriteList("from the desktop", "last")
			sender.bach("sync", "--with-changes")
			receiver.bach("sync")
			receiver.bach("snapshot", "apply")
			want := frozenStart.with("list", listBetween("once more", "last"))
			receiver.hasExactly(want)

			receiver.bach("sync", "--with-changes")
			sender.bach("sync")
			sender.bach("snapshot", "apply")
			sender.hasExactly(want)
			receiver.bach("check")
		})
	}
}

func TestFrozenEditsAreNotAppliedTwice(t *testing.T) {
	t.Parallel()
	c := thawClones(t, "held")
	for _, d := range []dir{c.in("laptop"), c.in("desktop")} {
		d.runGit("checkout", "-q", "list")
		d.bach("snapshot", "apply")
		d.hasExactly(frozenStart)
	}
}

func TestAFrozenRemoteReachesAFreshClone(t *testing.T) {
	t.Parallel()
	c, key := thawRemote(t)
	d := c.freshClone("origin")
	cmd := d.command("key", "import")
	cmd.Stdin = strings.NewReader(key)
	d.output(cmd)
	d.syncOrigin()
	d.hasTheRemotesSnapshots()

	d.bach("snapshot", "apply", "from-the-desktop")
	d.hasExactly(frozenRework.with("list", listBetween("from the desktop", "9")).with("draft", "draft\n"))
	if got, want := d.runGit("rev-parse", "HEAD"), c.in("laptop").runGit("rev-parse", "HEAD"); got != want {
		t.Errorf("HEAD is %s, want the unpushed commit %s", got, want)
	}
}

func TestAFrozenCloneGoesOnSyncingWithItsRemote(t *testing.T) {
	t.Run("by hand", func(t *testing.T) {
		t.Parallel()
		c, key := thawRemote(t)
		d := c.in("laptop")
		d.prints("key", []string{key}, "key", "show")
		d.bach("sync")
		d.hasTheRemotesSnapshots()

		// What it sends now lies beside what the release sent, and a newcomer gets both.
		d.bach("sync", "--no-auto") // so that no child of bach outlives the test
		d.bach("snapshot", "create", "later")
		d.syncOrigin()
		fresh := c.freshClone("origin")
		fresh.home = d.home
		fresh.syncOrigin()
		fresh.hasTheRemotesSnapshots("later")
	})
	t.Run("automatically", func(t *testing.T) {
		t.Parallel()
		c, _ := thawRemote(t)
		d := c.in("laptop")
		d.rewriteList("first", "last")
		d.bach("snapshot", "apply") // it receives first only if automatic sync is still on
		d.hasExactly(frozenRework.with("list", listBetween("from the desktop", "last")).with("draft", "draft\n"))
	})
	t.Run("under its old first commit", func(t *testing.T) {
		t.Parallel()
		c, _ := thawRemote(t)
		d := c.in("laptop")
		d.runGit("reset", "-q", "--soft", d.runGit("commit-tree", "-m", "Another start", "HEAD^{tree}"))
		d.bach("sync")
		d.hasTheRemotesSnapshots()
	})
}

func TestAFrozenHandOffGivesTheExactFiles(t *testing.T) {
	t.Parallel()
	c := thawClones(t, "handoff")
	d := c.freshClone("origin")
	d.bach("resume", c.path("work.tar.zst"))
	d.hasExactly(frozenStart)
	d.prints("#.request", []string{"Rework the list"}, "work", "list")
	d.prints("#.title", []string{"Tune the chorus"}, "task", "list")

	d.bach("snapshot", "apply")
	d.hasExactly(frozenRework.with("draft", "draft\n"))
	if got, want := d.runGit("rev-parse", "HEAD"), c.text("head"); got != want {
		t.Errorf("HEAD is %s, want the unpushed commit %s", got, want)
	}
	d.bach("check")
}

func TestAFrozenCloneStillLetsGitCarrySnapshots(t *testing.T) {
	t.Parallel()
	c := thawClones(t, "tracked")
	d := c.in("laptop")
	d.bach("task", "add", "Paint the fence")
	d.bach("snapshot", "create", "later")
	d.runGit("add", "-A")
	d.runGit("commit", "-qm", "Save again")

	fresh := c.freshClone("laptop")
	fresh.prints("#.name", []string{"committed", "later"}, "snapshot", "list", "--all")
	fresh.prints("open_tasks.#.title", []string{"Tune the chorus"}, "snapshot", "show", "committed")
	fresh.bach("check")
}

// prints checks the values, in any order, that a gjson path picks from a command's JSON.
func (d dir) prints(path string, want []string, args ...string) {
	d.Helper()
	out := d.bach(append(args, "--json")...)
	var got []string
	for _, value := range gjson.GetBytes(out, path).Array() {
		got = append(got, value.String())
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		d.Errorf("bach %v has %q as %s, want %q", args, got, path, want)
	}
}

// hasExactly compares the whole work tree, but for .git and .bach.
func (d dir) hasExactly(want workFiles) {
	d.Helper()
	got, tree := workFiles{}, os.DirFS(d.path)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if name == ".git" || name == ".bach" {
				return fs.SkipDir
			}
			return err
		}
		info, err := entry.Info()
		if err != nil || name == ".git" { // a linked work tree has a file there
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if info.Mode()&0o100 != 0 {
			name += "*"
		}
		got[name] = string(data)
		return err
	})
	if err != nil {
		d.Fatal(err)
	}
	if !maps.Equal(got, want) {
		d.Fatalf("the work tree has\n%q, want\n%q", got, want)
	}
}

func (d dir) hasNothingToUndo() {
	d.Helper()
	cmd := d.command("undo")
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 {
		d.Errorf("one more undo gives %v, want exit status 1:\n%s", err, out)
	}
}

// hasTheRemotesSnapshots checks for both machines' snapshots, whole, and for the deletion of the one named doomed.
func (d dir) hasTheRemotesSnapshots(more ...string) {
	d.Helper()
	d.prints("#.name", append(more, "from-the-laptop", "from-the-desktop"), "snapshot", "list", "--type", "manual")
	d.prints("open_tasks.#.title", []string{"Tune the chorus"}, "snapshot", "show", "from-the-laptop")
	d.prints("working_memory.#.content", []string{"The walrus sings flat"}, "snapshot", "show", "from-the-desktop")
	d.bach("check")
}

func (d dir) rewriteList(first, last string) {
	d.Helper()
	if err := os.WriteFile(filepath.Join(d.path, "list"), []byte(listBetween(first, last)), 0o600); err != nil {
		d.Fatal(err)
	}
}
