package worktree

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// A slowWriter stands for a busy machine.
type slowWriter struct{ size int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(100 * time.Millisecond)
	w.size += len(p)
	return len(p), nil
}

func TestOutputIsWholeOrFails(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	run := func(limit time.Duration, script string) (int, error) {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		cmd, out := exec.CommandContext(ctx, "sh", "-c", script), new(slowWriter)
		cmd.Stderr = new(strings.Builder)
		err := Output(ctx, cmd, out)
		return out.size, err
	}
	if size, err := run(time.Minute, "sleep 3 >/dev/null & head -c 100000 /dev/zero"); size != 100000 || err != nil {
		t.Errorf("read %d bytes: %v", size, err)
	}
	if _, err := run(200*time.Millisecond, "sleep 3 & echo start"); err == nil {
		t.Error("output that never ended passed for whole")
	}
}
