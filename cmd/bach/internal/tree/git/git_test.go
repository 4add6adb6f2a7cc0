package git

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"
)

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
	try := func(limit time.Duration, script string) (int, error) {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		cmd, out := exec.CommandContext(ctx, "sh", "-c", script), new(slowWriter)
		cmd.Stderr = new(strings.Builder)
		err := start(ctx, cmd, out)()
		return out.size, err
	}
	if size, err := try(time.Minute, "sleep 3 >/dev/null & head -c 100000 /dev/zero"); size != 100000 || err != nil {
		t.Errorf("read %d bytes: %v", size, err)
	}
	if _, err := try(200*time.Millisecond, "sleep 3 & echo start"); err == nil {
		t.Error("output that never ended passed for whole")
	}
}
