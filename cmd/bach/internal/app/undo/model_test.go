package undo_test

import (
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

var (
	seeds     = flag.Int("seeds", 6, "how many random histories to try")
	firstSeed = flag.Int("first-seed", 0, "the seed to start with")
)

// The oracle is a plain copy of the whole tree at each step, and git's own log. It shares no code with the journal.
func TestUndoAndRewindKeepTheirLaws(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git and a Unix shell")
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for range 45 {
				switch roll := w.IntN(100); {
				case roll < 10:
					w.prompt()
				case roll < 15:
					w.endTurn()
				case roll < 27:
					w.personEdits()
				case roll < 42:
					w.toolEdits()
				case roll < 66:
					w.harmlessCommand()
				case roll < 80:
					w.destructiveCommand()
				case roll < 85:
					w.undo(undo.Request{})
				case roll < 92:
					w.takeBack()
				default:
					w.rewind()
				}
			}
			w.checkWaysBack()
		})
	}
}

// harmlessCommand runs one that loses nothing, and wants no loss recorded for it.
func (w *world) harmlessCommand() {
	w.observe()
	before, last, line := w.allLines(), w.latestRow().Point, w.harmless()
	swapped := w.tree().names()
	w.command(line)
	// The oracle follows only lines that were added. git does not list an ignored folder that has a tracked file's
	// name, and a stash deletes any such folder.
	isSwapped := slices.ContainsFunc(slices.Concat(swapped, w.tree().names()), func(name string) bool {
		return strings.HasSuffix(name, "/inner") && (strings.Contains(line, "stash") || w.ignored()[name] ||
			strings.Contains(w.tree()[".gitignore"], strings.TrimSuffix(name, "/inner")))
	})
	overwrites := isSwapped || strings.HasPrefix(line, "head") || strings.HasSuffix(line, " >.gitignore")
	if w.IntN(2) == 0 || overwrites || len(missing(before, w.allLines())) > 0 {
		return
	}
	w.observe()
	for _, row := range w.rows() {
		if row.Point == last {
			break
		}
		if len(row.Lost) > 0 && !(row.Untold && strings.Contains(row.About, "--soft")) { // what only the index has is held
			w.Fatalf("%s is told as a loss of %v", row.About, row.Lost)
		}
	}
}

// destructiveCommand runs one that may destroy work, and wants every line that is then nowhere to come back.
func (w *world) destructiveCommand() {
	before, line, was := w.allLines(), w.destructive(), w.tree()
	w.command(line)
	gone := missing(before, w.allLines())
	if len(gone) == 0 || w.IntN(4) == 0 {
		return
	}
	// A line that an edit or an undo had taken out is no work, though a dropped commit had it. Nor is it a loss
	// to overwrite a file with half of its own lines.
	gone = missing(gone, missing(w.takenOut, was.lines()))
	if len(gone) == 0 || line == "echo empty >.env" && len(gone) <= strings.Count(was[".env"], "empty") {
		return
	}
	w.Logf("gone: %v", gone)
	if row := w.latestRow(); len(row.Lost) == 0 || row.Kind != "command" || row.Session != w.session {
		w.Fatalf("the latest row is %+v", row)
	}
	for range 12 { // a minor loss waits for all others
		r, err := w.undo(undo.Request{Conflicts: true})
		if gone = missing(gone, w.tree().lines()); len(gone) == 0 {
			return
		}
		if err != nil {
			break
		}
		if len(r.Missing) > 0 { // only a file or a folder in the way can keep it out
			w.checkNamed(r)
			return
		}
	}
	w.Fatalf("%v did not come back", gone)
}

func (w *world) checkNamed(r undo.Result) {
	for _, left := range r.Left {
		_, isFile := w.tree()[left.Path]
		if slices.Contains(r.Missing, left.Path) && !isLarge(left.Path) && !w.tree().blocks(left.Path) && !isFile {
			w.Fatalf("%s did not come back: %s", left.Path, left.Reason)
		}
	}
}

// undo checks that the briefing promises what the dry run finds, and that a bare undo deletes nothing.
func (w *world) undo(req undo.Request) (undo.Result, error) {
	var promised []string
	txn.View(w.project(true), txn.Options{}, func(t *txn.Tx) error {
		if losses := files.News(t, "").Losses; len(losses) > 0 && losses[0].Next && !req.Conflicts {
			promised = append([]string{}, losses[0].Back...)
		}
		return nil
	})
	before := w.tree()
	r, err := w.checked(undo.Undo, req)
	if promised != nil && !slices.Equal(promised, r.Files) {
		w.Fatalf("the briefing promises %v, and undo brings %v (%v)", promised, r.Files, err)
	}
	for name := range before {
		if _, kept := w.tree()[name]; !kept {
			w.Fatalf("undo has deleted %s", name)
		}
	}
	return r, err
}

// takeBack takes back the latest edit, which must give its file as it was, or any row or turn.
func (w *world) takeBack() {
	if w.IntN(3) == 0 {
		name, was := w.toolEdits()
		if row := w.latestRow(); slices.Contains(row.Files, name) {
			want := w.tree()
			if delete(want, name); was != "" {
				want[name] = was
			}
			w.checked(undo.Undo, undo.Request{Point: row.Point})
			w.checkTree(want, "taking back "+row.Point)
		}
		return
	}
	rows := w.rows()
	req := undo.Request{Point: rows[w.IntN(len(rows))].Point}
	if w.IntN(2) == 0 {
		req = undo.Request{Turn: true}
	}
	if r, err := w.checked(undo.Undo, req); err == nil && w.IntN(2) == 0 {
		w.goBack(r)
	}
}

// rewind goes to a checkpoint, and wants each file as it was then, or else left and named.
func (w *world) rewind() {
	then, before := w.points[w.IntN(len(w.points))], w.tree()
	ignored := w.ignored()
	r, err := w.checked(undo.Rewind, undo.Request{Point: then.point})
	if err != nil {
		if !strings.Contains(err.Error(), "does not contain") {
			w.Fatal(err)
		}
		return
	}
	now, mayBeRenamed := w.tree(), false
	for name := range then.ignored {
		mayBeRenamed = mayBeRenamed || before[name] == ""
	}
	for _, name := range slices.Concat(now.names(), then.tree.names(), before.names()) {
		named := slices.ContainsFunc(r.Left, func(left format.LeftOut) bool { return left.Path == name })
		switch isIgnored := ignored[name] || then.ignored[name]; {
		case isIgnored && before[name] != "" && now[name] != before[name]:
			w.Fatalf("the rewind to %s has changed %s, which git ignores", then.point, name)
		case now[name] == then.tree[name]:
		case now[name] != before[name] && (then.edited == "" || then.edited == name):
			w.Fatalf("the rewind to %s makes %s\n%s, and it was\n%s", then.point, name, now[name], then.tree[name])
		case isIgnored, then.edited != "" && then.edited != name:
		case !named:
			w.Fatalf("the rewind to %s leaves %s without a word", then.point, name)
		case !isLarge(name) && !now.blocks(name) && !w.mayBeIgnored(name) && !(mayBeRenamed && then.tree[name] == ""):
			w.Fatalf("the rewind to %s leaves %s: %v", then.point, name, r.Left)
		}
	}
	if w.IntN(2) == 0 {
		w.goBack(r)
	}
}

// checked runs an undo or a rewind. It must do what its dry run said, change just the files that it names, and
// leave HEAD, the index and the stash alone.
func (w *world) checked(do func(*project.Project, undo.Request) (undo.Result, error), req undo.Request) (undo.Result, error) {
	before, git := w.tree(), w.gitState()
	dry, dryErr := do(w.project(true), req)
	w.checkTree(before, "a dry run")
	r, err := do(w.project(false), req)
	w.Logf("%+v: %s %v, left %v, %v", req, r.Undo, r.Files, r.Left, err)
	if fmt.Sprint(dry.Files, dry.Left, dry.Missing, dryErr) != fmt.Sprint(r.Files, r.Left, r.Missing, err) {
		w.Fatalf("the dry run said %v, left %v, %v", dry.Files, dry.Left, dryErr)
	}
	w.takenOut = append(w.takenOut, missing(before.lines(), w.tree().lines())...)
	if changed := before.differing(w.tree()); !slices.Equal(changed, r.Files) {
		w.Fatalf("it has changed %v", changed)
	}
	if w.gitState() != git {
		w.Fatal("it has changed HEAD, the index or the stash")
	}
	if len(r.Files) > 0 {
		w.waysBack = append(w.waysBack, wayBack{r.Undo, before, r.Files})
	}
	return r, err
}

// goBack runs the way back that was printed, which must give the whole tree as it was.
func (w *world) goBack(r undo.Result) {
	if len(r.Files) == 0 {
		return
	}
	way := w.waysBack[len(w.waysBack)-1]
	if _, err := w.checked(undo.Rewind, undo.Request{Point: way.point}); err != nil {
		w.Fatal(err)
	}
	w.checkTree(way.tree, "the way back")
}

// checkWaysBack wants all that bach has ever replaced to be there still, whatever the size limit.
func (w *world) checkWaysBack() {
	for _, way := range slices.Clone(w.waysBack) {
		w.run("find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +")
		replaced := slices.DeleteFunc(slices.Clone(way.files), func(name string) bool { return way.tree[name] == "" })
		if len(replaced) == 0 {
			continue
		}
		if _, err := undo.Rewind(w.project(false), undo.Request{Point: way.point, Files: replaced}); err != nil {
			w.Fatal(err)
		}
		for _, name := range replaced {
			if w.tree()[name] != way.tree[name] {
				w.Fatalf("%s does not bring back %s", way.point, name)
			}
		}
	}
}

func (w *world) checkTree(want tree, after string) {
	if now := w.tree(); !maps.Equal(now, want) {
		name := want.differing(now)[0]
		w.Fatalf("after %s, %v differ: %s is\n%s, and not\n%s", after, want.differing(now), name, now[name], want[name])
	}
}
