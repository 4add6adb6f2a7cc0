package worktree

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"bach/format"
)

func TestPastTheDeadlineFilesAreKnownBySizeAndTime(t *testing.T) {
	tree := Tree{Root: t.TempDir(), Deadline: time.Unix(1, 0)}
	path := filepath.Join(tree.Root, "data")
	os.WriteFile(path, []byte("one"), 0o600)
	files := []format.File{{Path: "data"}}
	if tree.Fingerprint(files); !files[0].SHA256.IsZero() || files[0].Size != 3 {
		t.Fatalf("fingerprint = %+v", files[0])
	}
	tree.Deadline = time.Time{}
	if drift := tree.Drift(files, nil, 0); !drift.Empty() {
		t.Errorf("unchanged: %+v", drift)
	}
	os.WriteFile(path, []byte("three"), 0o600)
	if drift := tree.Drift(files, nil, 0); len(drift.Changed) != 1 {
		t.Errorf("changed: %+v", drift)
	}
}
