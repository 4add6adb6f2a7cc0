//go:build unix

package edits

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

func added(name, mode, content string) format.Change {
	patch := fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode %s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+%[3]s\n\\ No newline at end of file\n", name, mode, content)
	return format.Change{Path: name, Mode: mode, Blob: "unknown", Patch: patch}
}

func TestASnapshotCannotWriteOutsideTheWorkTree(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	outside := t.TempDir()
	never := func(format.Change) bool { return false }
	lying := added(".bach/sync.json", plainMode, "x")
	lying.Path = "harmless"
	for name, files := range map[string][]format.Change{
		"":                  {added("fine/too", plainMode, "x")},
		"above":             {added("../escaped", plainMode, "x")},
		"absolute":          {added(outside+"/escaped", plainMode, "x")},
		"git":               {added(".GIT/hooks/post-commit", executableMode, "x")},
		"bach":              {added("sub/.bach./state.json", plainMode, "x")},
		"a hook file":       {added("hooks.json", plainMode, "x")},
		"an old link":       {added("out/escaped", plainMode, "x")},
		"a link into git":   {added("in/config", plainMode, "x")},
		"a new link":        {added("new", linkMode, outside), added("new/escaped", plainMode, "x")},
		"a lying patch":     {lying},
		"a submodule":       {added("module", "160000", "Subproject commit "+strings.Repeat("1", 40))},
		"a deletion in git": {{Path: ".git/HEAD"}},
	} {
		dir := t.TempDir()
		if err := cmp.Or(exec.Command("git", "init", "-q", dir).Run(), os.Symlink(outside, dir+"/out"), os.Symlink(".git", dir+"/in")); err != nil {
			t.Fatal(err)
		}
		tree := worktree.Tree{Root: dir, GitRoot: dir, NotWork: []string{"hooks.json"}}
		draft, err := List(tree, tree.Status(time.Minute)())
		if err != nil {
			t.Fatal(err)
		}
		plan, err := draft.Plan(&format.Changes{Files: append(files, added("fine/file", plainMode, "x"))}, History{Carried: never, Had: never}, time.Minute)
		if err == nil {
			err = plan.Carry()
		}
		_, unwritten := os.Stat(dir + "/fine/file")
		if escaped, _ := os.ReadDir(outside); (err == nil) != (name == "") || (unwritten == nil) != (name == "") || len(escaped) > 0 {
			t.Errorf("%s: %v; %v; outside: %v", name, err, unwritten, escaped)
		}
	}
}
