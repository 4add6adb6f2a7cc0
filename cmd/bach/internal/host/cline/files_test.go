package cline

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bach/cmd/bach/internal/base/process"
)

func TestASessionIsAliveByItsStatusAndItsProcess(t *testing.T) {
	if process.Of(os.Getpid()) == "" {
		t.Skip("processes cannot be seen here")
	}
	t.Setenv("CLINE_SESSION_DATA_DIR", t.TempDir())
	path := sessionFile("s", manifestEnding)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	const gone = 1 << 30
	for _, c := range []struct {
		status string
		pid    int
		want   bool
	}{
		{"running", os.Getpid(), true},
		{"pending", os.Getpid(), true},
		{"idle", os.Getpid(), true},
		{"completed", os.Getpid(), false},
		{"running", gone, false},
	} {
		if err := os.WriteFile(path, fmt.Appendf(nil, `{"status":%q,"pid":%d}`, c.status, c.pid), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := alive("s"); got != c.want {
			t.Errorf("%s in process %d: alive = %v, want %v", c.status, c.pid, got, c.want)
		}
	}
}
