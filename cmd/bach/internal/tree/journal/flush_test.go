package journal

import (
	"errors"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/format/durable"
)

// aboutToRewind returns a journal whose file is "second", the checkpoint at which it was "first",
// and the paths that must be durable before "second" is overwritten.
func aboutToRewind(t *testing.T) (s *bench, first Point, paths []string) {
	s = newBench(t, 0)
	first = s.write("first")
	s.write("second")
	content, log := s.Shelf().File(format.Sum([]byte("second"))), s.File(disk.Journal).Path
	if runtime.GOOS == "windows" { // it cannot flush a directory
		return s, first, []string{content, log}
	}
	return s, first, []string{content, log, filepath.Dir(content), filepath.Dir(log)}
}

func flushes(step durable.Step) bool { return step == durable.Sync || step == durable.SyncDir }

func (b *bench) holds(text string) bool { return b.text("a") == text }

func TestACheckpointIsFlushedBeforeItsFilesAreOverwritten(t *testing.T) {
	s, first, paths := aboutToRewind(t)
	var flushed sync.Map
	s.Clone.Disk.Fault = func(step durable.Step, path string) error {
		if flushes(step) && s.holds("second") {
			flushed.Store(path, true)
		}
		return nil
	}
	s.mustRewind(first)
	if !s.holds("first") {
		t.Fatal("the file was not rewound")
	}
	for _, path := range paths {
		if _, ok := flushed.Load(path); !ok {
			t.Errorf("%s was not flushed before the file was overwritten", path)
		}
	}
}

func TestAFailedFlushChangesNoFile(t *testing.T) {
	s, first, paths := aboutToRewind(t)
	for _, failing := range paths {
		s.Clone.Disk.Fault = func(step durable.Step, path string) error {
			if flushes(step) && path == failing {
				return syscall.EIO
			}
			return nil
		}
		if _, _, err := s.rewind(first); !errors.Is(err, syscall.EIO) || !s.holds("second") {
			t.Fatalf("%s cannot be flushed: error %v, file kept %t", failing, err, s.holds("second"))
		}
	}
}
