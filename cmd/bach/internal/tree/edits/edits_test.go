//go:build unix

package edits

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

func added(name, mode, content string) format.Change {
	patch := fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode %s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+%[3]s\n\\ No newline at end of file\n", name, mode, content)
	return format.Change{Path: name, Mode: mode, Blob: "unknown", Patch: patch}
}

func newWork(t *testing.T) *Workspace {
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Skip(err)
	}
	w, err := Open(worktree.Tree{Root: dir, GitRoot: dir, OwnFiles: []string{"hooks.json"}}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func TestASnapshotCannotWriteOutsideTheWorkTree(t *testing.T) {
	outside := t.TempDir()
	lying := added(".bach/sync.json", plainMode, "x")
	lying.Path = "harmless"
	for name, files := range map[string][]format.Change{
		"":                  {added("fine/too", plainMode, "x")},
		"above":             {added("../escaped", plainMode, "x")},
		"absolute":          {added(outside+"/escaped", plainMode, "x")},
		"git":               {added(".GIT/hooks/post-commit", executableMode, "x")},
		"bach":              {added("sub/.bach./state.json", plainMode, "x")},
		"an old link":       {added("out/escaped", plainMode, "x")},
		"a link into git":   {added("in/config", plainMode, "x")},
		"a new link":        {added("new", linkMode, outside), added("new/escaped", plainMode, "x")},
		"a lying patch":     {lying},
		"a submodule":       {added("module", "160000", "Subproject commit "+strings.Repeat("1", 40))},
		"a deletion in git": {{Path: ".git/HEAD"}},
	} {
		w := newWork(t)
		if err := cmp.Or(os.Symlink(outside, w.Root+"/out"), os.Symlink(".git", w.Root+"/in")); err != nil {
			t.Fatal(err)
		}
		from := Source{Changes: &format.Changes{Files: append(files, added("fine/file", plainMode, "x"))}}
		plan, err := w.Plan(from, ReadHeld(noJournal{}, w.Root, nil), 0)
		if err == nil {
			err = plan.Carry(disk.New(disk.Options{}).Dir(disk.WorkTree, w.Root+"/.git"), from, 0)
		}
		_, unwritten := os.Stat(w.Root + "/fine/file")
		if escaped, _ := os.ReadDir(outside); (err == nil) != (name == "") || (unwritten == nil) != (name == "") || len(escaped) > 0 {
			t.Errorf("%s: %v; %v; outside: %v", name, err, unwritten, escaped)
		}
	}
}

func TestAFileThatIsSavedAfterThePlanIsKept(t *testing.T) {
	w := newWork(t)
	from := Source{Changes: &format.Changes{Files: []format.Change{added("a", plainMode, "theirs"), added("b", plainMode, "theirs")}}}
	plan, err := w.Plan(from, ReadHeld(noJournal{}, w.Root, nil), 0)
	if err = cmp.Or(err, os.WriteFile(w.Root+"/b", []byte("mine"), 0o600)); err != nil {
		t.Fatal(err)
	}
	err = plan.Carry(disk.New(disk.Options{}).Dir(disk.WorkTree, w.Root+"/.git"), from, 0)
	names, _ := filepath.Glob(w.Root + "/*")
	if kept, _ := os.ReadFile(w.Root + "/b"); err == nil || string(kept) != "mine" || len(names) != 2 {
		t.Errorf("%v; b is %q, among %v", err, kept, names)
	}
}

// noJournal keeps nothing.
type noJournal struct{}

func (noJournal) HeldRecord() []byte                            { return nil }
func (noJournal) SaveHeld([]byte, map[format.Hash][]byte) error { return nil }
func (noJournal) Content(format.Hash) ([]byte, bool)            { return nil, false }
