package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"bach/format"
)

const day = format.Time(24 * time.Hour / time.Millisecond)

// noise is a content that does not compress, and takes a quarter of the room that tight leaves.
func noise(seed byte) string {
	data := make([]byte, 16<<10)
	rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

const tight = 64 << 10

func TestTheWayBackOutlastsTheSizeLimit(t *testing.T) {
	b := newBench(t, tight)
	first := b.write("first")
	photo := func(i byte) string { return "photo" + string('a'+i) }
	for i := range byte(6) {
		b.put(photo(i), noise(i))
	}
	_, back := b.mustRewind(first)
	for i := range byte(13) {
		b.now += day
		b.write(noise(100 + i))
	}
	b.mustRewind(back)
	for i := range byte(6) {
		if b.text(photo(i)) != noise(i) {
			t.Errorf("%s is lost", photo(i))
		}
	}
}

func TestLossesAndSourcesOutlastLargeFilesAndAWrongClock(t *testing.T) {
	b := newBench(t, tight)
	var drafts []Point
	for i := range byte(8) {
		b.put("source", noise(50 + i)[:3<<10])
		drafts = append(drafts, b.write("first"))
	}
	for _, name := range []string{"older", "newer"} {
		b.put(name, "the "+name+" hour's work")
		b.write("first")
		must(0, os.Remove(b.Workspace.Path(name)))
	}
	for i := range byte(12) {
		b.write(noise(i))
	}
	for _, jump := range []format.Time{365 * day, -730 * day, 365 * day, 2 * day} {
		b.now += jump
		b.write(fmt.Sprint("at ", b.now))
	}
	for _, name := range []string{"newer", "older"} {
		if must(must(b.PlanUndo(Request{})).Carry("bach undo", false)); b.text(name) != "the "+name+" hour's work" {
			t.Errorf("%s is %q", name, b.text(name))
		}
	}
	for i, draft := range drafts {
		if b.mustRewind(draft); b.text("source") != noise(50 + byte(i))[:3<<10] {
			t.Errorf("draft %d of the source is lost", i)
		}
	}
	if _, held := b.Content(format.Sum([]byte(noise(0)))); held {
		t.Error("an old version of the large file has stayed")
	}
}

func TestARewindDoesNotPruneItsOwnTarget(t *testing.T) {
	b := newBench(t, tight)
	first := b.write(noise(9))
	b.write("second")
	for i := range byte(6) {
		b.put("output"+string('a'+i), noise(i))
	}
	if b.mustRewind(first); b.text("a") != noise(9) {
		t.Error("the file is not as it was")
	}
}

func TestSourcesAreReadBeforeBuildOutput(t *testing.T) {
	b := newBench(t, 0)
	must(0, os.Mkdir(b.Workspace.Path("node_modules"), 0o700))
	for i := range largeOutput {
		b.put(fmt.Sprint("node_modules/", i), fmt.Sprint(i))
	}
	if b.write("source"); len(b.latest.Files) != 2 || len(must(b.Shelf().List())) != 1 {
		t.Errorf("the state has %v", names(b.latest.Files))
	}
}
