package home

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// The spool holds events that a hook could not apply, usually because the lock
// was held for longer than a hook may wait. The next change takes them in.

func (h *Home) spoolDir() string { return h.file("pending") }

// Spool keeps an event for the next change.
func (h *Home) Spool(e session.Event, now time.Time) error {
	data, err := format.Marshal(e)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%d.json", now.UnixNano(), os.Getpid())
	return h.Disk.WriteFile(filepath.Join(h.spoolDir(), name), data)
}

// ReplaySpool applies the waiting events to s, in order, and returns their files.
func (h *Home) ReplaySpool(s *session.State) (paths []string) {
	entries, _ := os.ReadDir(h.spoolDir())
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		path := filepath.Join(h.spoolDir(), entry.Name())
		var e session.Event
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &e) == nil && e.Session != "" {
			s.Apply(e)
			paths = append(paths, path)
		}
	}
	return paths
}
