//go:build unix

package laws

import (
	"io/fs"
	"os"
	"slices"
	"testing"

	"bach/cmd/bach/internal/base/disk"
)

func TestTheTableHasEveryFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "some-text")
	w.bach("init", "--git")
	w.sh(`echo torn >.bach/lines/linked.json; echo '{"session_id":"x"}' | BACH_OFF=1 "$1" hook claude`, must(os.Executable()))
	w.bach("check", "--repair")
	w.bach("redact", "some-text")
	w.bach("sync", "--remote", "origin")
	w.bach("sync", "../cloud", "--auto")

	known, kinds := map[string]bool{w.path("work.tar.zst"): true}, map[*disk.Kind]bool{}
	for _, dir := range append(w.dirs(), w.in("b").dirs()...) {
		must(0, dir.Walk(func(file disk.File, _ fs.FileInfo) error {
			known[file.Path], kinds[file.Kind] = file.Kind != disk.Stray, true
			return nil
		}))
	}
	for name := range w.files(".") {
		if !usersOwn.MatchString(name) && !known[w.path(name)] {
			t.Errorf("the table lacks %s", name)
		}
	}
	// The rest are there only while a command runs, after a crash or an upgrade, or outside git.
	passing := []*disk.Kind{disk.HalfWritten, disk.SetAside, disk.Deleting, disk.Staged, disk.Scratch, disk.Format1, disk.Checkpoints, disk.HomeSettings, disk.PastLog}
	for _, kind := range disk.Kinds {
		if !kinds[kind] && !slices.Contains(passing, kind) {
			t.Errorf("the scenario makes no %s", kind.Place)
		}
	}
}
