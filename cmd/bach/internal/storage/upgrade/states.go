package upgrade

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/format"
)

// StateFile returns the file of a line's live state, in either format.
func StateFile(home disk.Dir, line format.Line) disk.File {
	if line == format.MainLine {
		return home.File(disk.State)
	}
	return home.File(disk.LineState, string(line))
}

func lines(home disk.Dir) []format.Line {
	var all []format.Line
	for _, name := range home.Names(disk.LineState) {
		all = append(all, format.Line(name))
	}
	return append(all, format.MainLine) // last, as its format shows whether the upgrade is finished
}

func isOld(state disk.File) bool { return gjson.GetBytes(readFile(state), "format").Int() == 1 }

// State converts a line's state to the current format. A damaged one is returned as it is.
func State(text []byte, line format.Line) []byte {
	if gjson.GetBytes(text, "format").Int() != 1 {
		return text
	}
	mended := text
	var fired map[string]format.Time
	if raw := gjson.GetBytes(text, "hooks_fired").Raw; raw != "" && json.Unmarshal([]byte(raw), &fired) != nil {
		// A redaction may have masked a time there. The key is fixed, so the edit cannot fail.
		mended, _ = sjson.DeleteBytes(text, "hooks_fired")
	}
	var s session.State
	if json.Unmarshal(mended, &s) != nil || s.Normalize() != nil {
		return text
	}
	if s.Line == "" {
		s.StartLedger()
	}
	var records []format.Session
	for _, x := range s.Sessions {
		records = append(records, x.Session)
	}
	s.PiecesFromChains(records)
	s.Bind(line)
	upgraded, err := format.Marshal(s)
	if err != nil {
		return text
	}
	return upgraded
}

// An oldState is a state that has been converted, but not written yet.
type oldState struct {
	line format.Line
	text []byte
}

func oldStates(home disk.Dir) (states []oldState) {
	for _, line := range lines(home) {
		old := readFile(StateFile(home, line))
		if text := State(old, line); !bytes.Equal(text, old) {
			states = append(states, oldState{line, text})
		}
	}
	return states
}

func writeStates(dir logs.Dir, states []oldState) error {
	for _, s := range states {
		if err := StateFile(dir.Home, s.line).Write(s.text); err != nil {
			return err
		}
	}
	return nil
}

func sessionsOf(state []byte) []session.Session {
	var s session.State
	json.Unmarshal(state, &s) // a damaged one has none
	return s.Sessions
}

// seeds returns, for each session that has no trail, an event that starts one from its record.
func seeds(dir logs.Dir, s oldState) (events []session.Event) {
	for _, x := range sessionsOf(s.text) {
		if entries := session.TrailInRecord(x); len(entries) > 0 && !hasTrail(dir, logs.NameOf(x.ID)) {
			record := trail.Record{Base: new(trail.Of(entries))}
			events = append(events, session.Event{Session: x.ID, Line: s.line, Record: record})
		}
	}
	return events
}

func seedLogs(dir logs.Dir, states []oldState, now func() time.Time) error {
	for _, s := range states {
		for _, e := range seeds(dir, s) {
			if err := log(dir, e, now()); err != nil {
				return err
			}
		}
	}
	return nil
}

func log(dir logs.Dir, e session.Event, now time.Time) error {
	flush, err := dir.Append(&e, now)
	if err != nil {
		return err
	}
	return flush()
}

// hasTrail reports whether a log has any record but those that hooks have added since format 1.
func hasTrail(dir logs.Dir, name session.Log) bool {
	for record := range bytes.Lines(readFile(dir.File(name))) {
		if gjson.ValidBytes(record) && !gjson.GetBytes(record, "kind").Exists() {
			return true
		}
	}
	return false
}

// retireTrails moves the trails of sessions that no state has to the past logs.
func retireTrails(dir logs.Dir) error {
	live := map[session.Log]bool{}
	for _, line := range lines(dir.Home) {
		for _, x := range sessionsOf(State(readFile(StateFile(dir.Home, line)), line)) {
			live[logs.NameOf(x.ID)] = true
		}
	}
	batch := dir.Home.Disk.Batch()
	for _, name := range dir.Names() {
		if live[name] || dir.Last(name).Order != 0 {
			continue
		}
		if err := batch.Move(dir.File(name).Path, dir.Past(name).Path); err != nil {
			return err
		}
	}
	return batch.Commit()
}
