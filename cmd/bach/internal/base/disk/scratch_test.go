package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepScratch(t *testing.T) {
	temp := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temp)
	}
	inUse, err := NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	defer DropScratch(inUse)
	cases := []struct {
		what, dir string
		files     []string
		stays     bool
	}{
		{"in use", inUse, []string{"copy"}, true},
		{"just made", filepath.Join(temp, "bach-scratch-1"), nil, true},
		{"about to be locked", filepath.Join(temp, "bach-scratch-2"), []string{scratchLock}, true},
		{"left by a kill", filepath.Join(temp, "bach-scratch-3"), []string{scratchLock, "copy"}, false},
		{"half removed", filepath.Join(temp, "bach-scratch-4"), []string{"copy"}, false},
		{"named by a person", filepath.Join(temp, "bach-scratch-mine"), []string{"copy"}, true},
	}
	for _, c := range cases {
		if err := os.MkdirAll(c.dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for _, name := range c.files {
			if err := os.WriteFile(filepath.Join(c.dir, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := New(Options{}).SweepScratch(); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if _, err := os.Stat(c.dir); (err == nil) != c.stays {
			t.Errorf("a directory that is %s: stays = %v, want %v", c.what, err == nil, c.stays)
		}
	}
}
