// Package upgrade converts the live files of earlier releases to the current format. No other
// package knows their layout.
//
// Each step is idempotent, and the states go last, so a kill at any point loses
// nothing. Snapshots are never rewritten: package format decodes them all.
package upgrade

import (
	"bytes"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/storage/logs"
	"bach/format"
)

// Run upgrades the live files if a transaction on this line would read an old one. The caller
// has the state's lock.
func Run(dir logs.Dir, line format.Line, now func() time.Time) error {
	if err := trackBlobs(dir); err != nil { // always, as a fresh clone has the old .gitignore but no old state
		return err
	}
	if !HasWaiting(dir.Home) && !isOld(StateFile(dir.Home, format.MainLine)) && !isOld(StateFile(dir.Home, line)) {
		return nil
	}
	states := oldStates(dir.Home)
	for _, step := range []func() error{
		func() error { return seedLogs(dir, states, now) },
		func() error { return logWaiting(dir, now) },
		func() error { return retireTrails(dir) },
		func() error { return mergeDiagnostics(dir) },
		func() error { return writeStates(dir, states) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// trackBlobs makes git track blobs and redactions, if .gitignore is from format 1's bach init --git.
func trackBlobs(dir logs.Dir) error {
	file := dir.Home.File(disk.GitIgnore)
	old := file.Content()
	text := old
	for _, name := range []string{"blobs", "redactions"} {
		rule := "!/snapshots/" + name + "/"
		if bytes.Contains(old, []byte("!/snapshots/objects/")) && !bytes.Contains(old, []byte(rule)) {
			text = fmt.Appendf(nil, "%s\n%s\n", bytes.TrimRight(text, "\n"), rule)
		}
	}
	if len(text) == len(old) {
		return nil
	}
	return file.Write(text)
}

// diagnosticsKeys maps each file of format 1 to the key that replaces it in lately.json.
var diagnosticsKeys = map[string]string{
	"hook-problem.json":  "hook_problem",
	"unknown-event.json": "unknown_event",
	"synced.json":        "sync",
}

// Diagnostics returns the content of lately.json, with what the old files add to it.
func Diagnostics(home disk.Dir) []byte {
	data := readFile(home.File(disk.Diagnostics))
	if !isOld(StateFile(home, format.MainLine)) {
		return data
	}
	for _, file := range home.Former(disk.Format1) {
		key := diagnosticsKeys[filepath.Base(file.Path)]
		if old := readFile(file); key != "" && gjson.ValidBytes(old) && !gjson.GetBytes(data, key).Exists() {
			data, _ = sjson.SetRawBytes(data, key, old) // it fails only on a malformed key
		}
	}
	return data
}

// mergeDiagnostics writes lately.json, and removes the files of format 1 that are no longer read.
func mergeDiagnostics(dir logs.Dir) (err error) {
	if data := Diagnostics(dir.Home); len(data) > 0 {
		err = dir.Home.File(disk.Diagnostics).Write(data)
	}
	for _, file := range dir.Home.Former(disk.Format1) {
		if err == nil && file.Exists() {
			err = file.RemoveAll()
		}
	}
	return err
}

func readFile(file disk.File) []byte { return bytes.TrimPrefix(file.Content(), []byte("\uFEFF")) }
