package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
)

func TestWriteFlushesBeforeAndAfterTheRename(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("directories are not flushed")
	}
	var steps []Step
	disk := Disk{Fault: func(step Step, _ string) error {
		steps = append(steps, step)
		return nil
	}}
	err := disk.WriteFile(filepath.Join(t.TempDir(), "new", "file"), nil)
	if want := []Step{Create, Mkdir, Create, Write, Sync, Rename, SyncDir, SyncDir}; err != nil || !slices.Equal(steps, want) {
		t.Errorf("steps = %v, %v; want %v", steps, err, want)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		step    Step
		err     error
		times   int
		content string
		fails   bool
	}{
		{Create, syscall.ENOSPC, 1, "old", true},
		{Write, syscall.ENOSPC, 1, "old", true},
		{Sync, syscall.EIO, 1, "old", true},
		{Rename, syscall.EIO, 1, "old", true},
		{Rename, fs.ErrPermission, 3, "new", false},
		{Rename, fs.ErrPermission, 99, "old", true},
		{SyncDir, syscall.EINVAL, 1, "new", false},
		{SyncDir, errors.ErrUnsupported, 1, "new", false},
		{SyncDir, syscall.EIO, 1, "new", runtime.GOOS != "windows"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		os.WriteFile(path, []byte("old"), 0o600)
		err := Disk{Fault: func(step Step, _ string) error {
			if step != c.step || c.times == 0 {
				return nil
			}
			c.times--
			return c.err
		}}.WriteFile(path, []byte("new"))
		content, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if errors.Is(err, c.err) != c.fails || string(content) != c.content || len(files) != 1 {
			t.Errorf("%v at %s: error %v, content %q, %d files", c.err, c.step, err, content, len(files))
		}
	}
}
