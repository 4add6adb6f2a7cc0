package upgrade

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

// Format 1 kept each event that was not in the state yet as a file in pending/, or
// for a linked work tree in pending/LINE.line/.

// A waiting event is one such file.
type waiting struct {
	session.Event
	Text  string               `json:"text"`
	Items []session.Item       `json:"items"`
	Also  []session.ListChange `json:"also"`

	id, path string
}

// HasWaiting reports whether any event of format 1 may be waiting.
func HasWaiting(home disk.Dir) bool { return home.File(disk.Format1).Exists() }

// readWaiting returns the events of all lines, oldest first.
func readWaiting(home disk.Dir) (all []waiting) {
	home.Walk(func(file disk.File, _ fs.FileInfo) error { // a failure stops the Disk
		path := file.Path
		w := waiting{path: path}
		var isEvent bool
		w.id, isEvent = strings.CutSuffix(filepath.Base(path), ".json")
		if !isEvent || !strings.HasPrefix(path, home.File(disk.Format1).Path) || file.Kind != disk.Format1 {
			return nil
		}
		if json.Unmarshal(file.Content(), &w) != nil {
			w.Session = ""
		}
		w.Line = format.MainLine
		if name, linked := strings.CutSuffix(filepath.Base(filepath.Dir(path)), ".line"); linked {
			w.Line = format.Line(name)
		}
		all = append(all, w)
		return nil
	})
	slices.SortFunc(all, func(a, b waiting) int { return strings.Compare(a.id, b.id) })
	return all
}

// event converts w to the current format. It reports false if the state or the log has it already.
func (w waiting) event(dir logs.Dir, state []byte) (session.Event, bool) {
	e := w.Event
	log := dir.File(logs.NameOf(e.Session)).Content()
	has := func(text []byte, before string) bool { return bytes.Contains(text, []byte(before+`"`+w.id+`"`)) }
	if e.Session == "" || has([]byte(gjson.GetBytes(state, "applied").Raw), "") || has(log, `"via":`) {
		return e, false
	}
	e.Via, e.Digest, e.Tasks = w.id, 0, w.Also
	switch e.Kind {
	case "edit", "step":
		e.Kind = session.Tool
	case session.Plan, session.CreateTask, session.UpdateTask:
		change := session.ListChange{Kind: e.Kind, At: e.At, Items: w.Items}
		e.Kind, e.Tasks = session.Tool, slices.Insert(e.Tasks, 0, change)
	case "save":
		e.Kind, e.Sends = session.Halt, true
	case session.Prompt, session.Reply:
		if len(e.Heard) == 0 && w.Text != "" {
			e.Heard = []trail.Item{{Entry: format.Entry{Kind: format.EntryKind(e.Kind), At: e.At, Text: w.Text}}}
		}
	}
	return e, true
}

// Waiting returns a line's events, for a transaction that reads without upgrading.
func Waiting(dir logs.Dir, line format.Line, state []byte) (events []session.Event) {
	if !HasWaiting(dir.Home) {
		return nil
	}
	if gjson.GetBytes(state, "format").Int() == 1 {
		events = seeds(dir, oldState{line, State(state, line)})
	}
	for _, w := range readWaiting(dir.Home) {
		if e, news := w.event(dir, state); news && w.Line == line {
			events = append(events, e)
		}
	}
	return events
}

// logWaiting moves the events into their sessions' logs. One that cannot be read is set aside.
func logWaiting(dir logs.Dir, now func() time.Time) error {
	for _, w := range readWaiting(dir.Home) {
		if w.Session == "" {
			if err := dir.Home.Disk.Batch().Move(w.path, store.DamagedFile(dir.Home, w.path, now()).Path); err != nil {
				return err
			}
			continue
		}
		if e, news := w.event(dir, readFile(StateFile(dir.Home, w.Line))); news {
			if err := log(dir, e, now()); err != nil {
				return err
			}
		}
		if err := dir.Home.Disk.Remove(w.path); err != nil {
			return err
		}
	}
	return dir.Home.File(disk.Format1).RemoveAll()
}
