package home

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// The spool holds the last few edits, and events that a hook could not apply,
// usually because the lock was held for too long. The next command takes them in.

func (h *Home) spoolDir() string {
	if h.Line == format.MainLine {
		return h.file("pending")
	}
	return h.file("pending", string(h.Line)+".line")
}

func (h *Home) spoolPath(id string) string { return filepath.Join(h.spoolDir(), id+".json") }

// EventID returns an ID that sorts by time.
func EventID(now time.Time) string { return fmt.Sprintf("%020d-%d", now.UnixNano(), rand.IntN(1e6)) }

// Spool keeps an event for the next command. The file has its name before it is
// flushed, so that a disk that stalls cannot cost the event.
func (h *Home) Spool(e session.Event, flush bool) error {
	if h.Rules.Silences(e.Session) {
		e.Silence()
	}
	data, err := format.Marshal(e)
	if err == nil {
		err = h.write(h.Disk.Unflushed(), h.spoolPath(e.ID), data)
	}
	if err == nil && flush {
		h.Disk.Append(h.spoolPath(e.ID), nil) // it may have been taken in already
	}
	return err
}

// Spooled returns the line's waiting events in order. One that cannot be read has only its ID.
func (h *Home) Spooled() (events []session.Event) {
	entries, _ := os.ReadDir(h.spoolDir())
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			var e session.Event
			data, err := os.ReadFile(h.spoolPath(id))
			if err != nil {
				continue
			}
			if json.Unmarshal(data, &e) != nil {
				e = session.Event{}
			}
			e.ID = id
			events = append(events, e)
		}
	}
	return events
}

// Unspool removes an event that has been applied.
func (h *Home) Unspool(id string) { h.Disk.Remove(h.spoolPath(id)) }

// Spooling returns the lines that may have events in the spool.
func (h *Home) Spooling() (lines []format.Line) {
	entries, _ := os.ReadDir(h.file("pending"))
	for _, entry := range entries {
		line := format.MainLine
		if name, linked := strings.CutSuffix(entry.Name(), ".line"); linked {
			line = format.Line(name)
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// HasRoomToWait reports whether the line has a state, and so few waiting events that
// the next hook will not notice one more.
func (h *Home) HasRoomToWait() bool {
	const few = 16
	entries, _ := os.ReadDir(h.spoolDir())
	return len(entries) < few && Present(h.StatePath())
}
