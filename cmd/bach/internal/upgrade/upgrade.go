// Package upgrade turns the live files of format 1 into today's. No other package
// knows of them.
//
// Each step can be taken again, so a kill at any point loses nothing. Snapshots are
// never rewritten: package format decodes them all.
package upgrade

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/logs"
	"bach/format"
)

// Due reports whether the .bach at home has files of format 1, going by the few that
// a turn of this line would meet.
func due(home string, line format.Line) bool {
	return HasWaiting(home) || slices.ContainsFunc([]string{statePath(home, format.MainLine), statePath(home, line)}, isOld)
}

func statePath(home string, line format.Line) string {
	if line == format.MainLine {
		return filepath.Join(home, "state.json")
	}
	return filepath.Join(home, "lines", string(line)+".json")
}

func readState(path string) []byte {
	data, _ := os.ReadFile(path) // one that cannot be read is reported by whoever needs it
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// isOld tells by the first key, which all releases write first.
func isOld(path string) bool {
	return gjson.GetBytes(readState(path), "format").Int() < format.Version && json.Unmarshal(readState(path), new(struct{})) == nil
}

// Run upgrades the live files if need be. The caller has the state's lock.
func Run(dir logs.Dir, line format.Line, now func() time.Time) error {
	if !due(dir.Home, line) {
		return nil
	}
	return logWaiting(dir, now)
}

// Leftovers returns the files and directories of format 1 that may hold users' text.
func Leftovers(home string) []string {
	return []string{pendingDir(home), filepath.Join(home, "hook-problem.json"), filepath.Join(home, "unknown-event.json")}
}
