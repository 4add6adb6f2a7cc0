package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"bach/format"
	"bach/format/durable"
)

// aboutToRewind returns a store whose file is "second", the checkpoint at which it was "first",
// and the paths that must be durable before "second" is overwritten.
func aboutToRewind(t *testing.T) (s *Store, first Point, paths []string) {
	s = newStore(t, new(format.At(time.Now())))
	first = must(s.write("first"))
	must(s.write("second"))
	content, log := s.contents().File(format.Sum([]byte("second"))), s.log().Path
	if runtime.GOOS == "windows" { // it cannot flush a directory
		return s, first, []string{content, log}
	}
	return s, first, []string{content, log, filepath.Dir(content), filepath.Dir(log)}
}

func flushes(step durable.Step) bool { return step == durable.Sync || step == durable.SyncDir }

func (s *Store) holds(text string) bool {
	data, err := os.ReadFile(filepath.Join(s.Workspace.Root, "a"))
	return err == nil && string(data) == text
}

func TestACheckpointIsFlushedBeforeItsFilesAreOverwritten(t *testing.T) {
	s, first, paths := aboutToRewind(t)
	var flushed sync.Map
	s.Disk.Fault = func(step durable.Step, path string) error {
		if flushes(step) && s.holds("second") {
			flushed.Store(path, true)
		}
		return nil
	}
	must(s.Rewind(first, nil))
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
		s.Disk.Fault = func(step durable.Step, path string) error {
			if flushes(step) && path == failing {
				return syscall.EIO
			}
			return nil
		}
		if _, err := s.Rewind(first, nil); !errors.Is(err, syscall.EIO) || !s.holds("second") {
			t.Fatalf("%s cannot be flushed: error %v, file kept %t", failing, err, s.holds("second"))
		}
	}
}
