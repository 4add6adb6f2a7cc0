package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/session"
	"bach/format"
)

// The spool holds events that a hook could not apply, usually because the lock
// was held for longer than a hook may wait. The next change takes them in.

func (p *Project) spoolDir() string { return filepath.Join(p.Home, "pending") }

func (p *Project) spool(e session.Event) error {
	data, err := format.Marshal(e)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%d.json", p.opts.Now().UnixNano(), os.Getpid())
	return p.opts.Disk.WriteFile(filepath.Join(p.spoolDir(), name), data)
}

// replaySpool applies the waiting events to s, in order, and returns their files.
func (p *Project) replaySpool(s *session.State) (paths []string) {
	entries, _ := os.ReadDir(p.spoolDir())
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		path := filepath.Join(p.spoolDir(), entry.Name())
		var e session.Event
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &e) == nil && e.Session != "" {
			s.Apply(e)
			paths = append(paths, path)
		}
	}
	return paths
}
