//go:build linux

package testscript

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testdata/format2-pieces/make.sh tells what was done in this fixture.

func TestAFrozenWeekKeepsItsPiecesStepsAndSealedFiles(t *testing.T) {
	t.Parallel()
	d := thawFrom(t, "format2-pieces", "week").in("laptop")
	d.prints("#.id", []string{"feature", "feature+2"}, "work", "list", "--all")
	d.prints("#.state", []string{"cut_off", "done"}, "work", "list", "--all")
	d.prints("trail.#.kind", []string{"call"}, "trail", "later", "--grep", "Grep")
	if briefing := string(d.bach("brief")); !strings.Contains(briefing, "keep it sorted") {
		t.Errorf("the briefing lacks the first request:\n%s", briefing)
	}
	d.shell("XDG_STATE_HOME=$HOME/.local/state bach undo && grep -qx PORT=1 .env")
}

func TestAFrozenWeekArrivesByRemoteAndByHandOff(t *testing.T) {
	t.Parallel()
	c := thawFrom(t, "format2-pieces", "week")
	own, colleague := c.freshClone("origin"), c.freshClone("origin")
	own.home = c.path("home")
	own.syncOrigin()
	own.bach("snapshot", "load")
	own.prints("#.id", []string{"feature"}, "work", "list")
	own.bach("resume", "--with-changes")
	colleague.bach("resume", c.path("work.tar.zst"), "--with-changes")
	for _, d := range []dir{own, colleague} {
		d.shell("grep -qx first list && grep -qx last list")
	}
}

func TestAFrozenPieceKeepsItsStoredWords(t *testing.T) {
	t.Parallel()
	d := newDir(t)
	if err := os.CopyFS(filepath.Join(d.path, ".bach", "snapshots"), os.DirFS("testdata/format2-words/snapshots")); err != nil {
		t.Fatal(err)
	}
	d.bach("snapshot", "load")
	if briefing := string(d.bach("resume", "lexer")); strings.Count(briefing, "keep the position of each token") < 8 {
		t.Errorf("the briefing lacks some of the eight rules:\n%s", briefing)
	}
}
