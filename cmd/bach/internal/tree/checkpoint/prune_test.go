package checkpoint

import (
	"math/rand/v2"
	"os"
	"path/filepath"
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

func tight(t *testing.T) {
	usual := maxBytes
	maxBytes = 64 << 10
	t.Cleanup(func() { maxBytes = usual })
}

func TestTheWayBackOutlastsTheSizeLimit(t *testing.T) {
	tight(t)
	now := format.At(time.Now())
	s := newStore(t, &now)
	first := must(s.write("first"))
	must(0, s.Tie(7))
	photo := func(i byte) string { return filepath.Join(s.Workspace.Root, "photo"+string('a'+i)) }
	for i := range byte(6) {
		must(0, os.WriteFile(photo(i), []byte(noise(i)), 0o600))
	}
	back := must(s.Rewind(first, nil)).Before
	for i := range byte(13) {
		now += day
		must(s.write(noise(100 + i)))
	}
	must(s.Rewind(back, nil))
	for i := range byte(6) {
		if got, _ := os.ReadFile(photo(i)); string(got) != noise(i) {
			t.Errorf("%s is lost", photo(i))
		}
	}
}

func TestADiscardOutlastsLargeFilesAndAWrongClock(t *testing.T) {
	tight(t)
	now := format.At(time.Now())
	s := newStore(t, &now)
	notes := filepath.Join(s.Workspace.Root, "notes")
	must(0, os.WriteFile(notes, []byte("an hour's work"), 0o600))
	must(s.write("first"))
	must(0, os.Remove(notes))
	for i := range byte(12) {
		must(s.write(noise(i)))
	}
	now += 365 * day
	must(s.write("a year ahead"))
	now -= 365 * day
	must(s.write("on time"))
	must(s.Undo())
	if got, _ := os.ReadFile(notes); string(got) != "an hour's work" {
		t.Errorf("the notes are %q", got)
	}
}

func TestARewindDoesNotPruneItsOwnTarget(t *testing.T) {
	tight(t)
	s := newStore(t, new(format.At(time.Now())))
	first := must(s.write("first"))
	must(s.write("second"))
	for i := range byte(6) {
		must(0, os.WriteFile(s.path("output"+string('a'+i)), []byte(noise(i)), 0o600))
	}
	must(s.Rewind(first, nil))
	if got, _ := os.ReadFile(s.path("a")); string(got) != "first" {
		t.Errorf("the file is %q", got)
	}
}
