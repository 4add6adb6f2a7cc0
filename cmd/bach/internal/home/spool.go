package home

import (
	"fmt"
	"iter"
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

// Spooled yields the waiting events in order, each with its file.
func (h *Home) Spooled() iter.Seq2[string, session.Event] {
	return func(yield func(string, session.Event) bool) {
		entries, _ := os.ReadDir(h.spoolDir())
		for _, entry := range entries {
			path := filepath.Join(h.spoolDir(), entry.Name())
			var e session.Event
			if !strings.HasSuffix(path, ".json") {
				continue
			}
			if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &e) == nil && e.Session != "" && !yield(path, e) {
				return
			}
		}
	}
}
