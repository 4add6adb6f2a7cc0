package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/upgrade"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// bom starts a file as some editors save it.
var bom = []byte("\uFEFF")

// StateFile returns the file of the line's live state.
func (h *Home) StateFile() disk.File { return upgrade.StateFile(h.Dir(), h.Line) }

// StatePath returns its path.
func (h *Home) StatePath() string { return h.StateFile().Path }

// In returns the directory as another line sees it.
func (h *Home) In(line format.Line) *Home {
	other := *h
	other.Line, other.parsed = line, nil
	return &other
}

// OtherLines returns the lines besides this one that may have a state.
func (h *Home) OtherLines() []format.Line {
	lines := []format.Line{format.MainLine}
	for _, name := range h.Dir().Names(disk.LineState) {
		lines = append(lines, format.Line(name))
	}
	return slices.DeleteFunc(lines, func(line format.Line) bool { return line == h.Line })
}

// Counters are the last numbers given to a task and a note.
type Counters struct{ Task, Note int }

// Counters returns those of the main line, which counts for all: a number means
// one thing in a project.
func (h *Home) Counters() Counters {
	data := h.In(format.MainLine).StateFile().Content()
	last := gjson.GetManyBytes(bytes.TrimPrefix(data, bom), "last_task_id", "last_note_id")
	return Counters{int(last[0].Int()), int(last[1].Int())}
}

// A parsedState caches the last parse, for a command that reads the state before its transaction.
type parsedState struct {
	data  []byte
	rules int // how many redactions were in force
	state *session.State
}

// ReadState returns the state and the file's bytes. An error that wraps
// objects.ErrDamaged means that the bytes are not a state.
func (h *Home) ReadState() (*session.State, []byte, error) {
	data, err := h.StateFile().Read()
	if unfit, is := errors.AsType[*disk.Unfit](err); is && h.Exists && unfit.Path == h.StatePath() {
		return nil, nil, fmt.Errorf("%w: %w", objects.ErrDamaged, unfit)
	}
	if durable.Absent(err) || !h.Exists {
		return session.New(h.Line), nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read state: %w", err)
	}
	if last := h.parsed; last != nil && last.rules == len(h.Rules) && bytes.Equal(last.data, data) {
		return last.state.Clone(), data, nil
	}
	text := upgrade.State(bytes.TrimPrefix(data, bom), h.Line)
	s := new(session.State)
	if err = json.Unmarshal(text, s); err == nil {
		err = s.Normalize()
	}
	if masked, within := h.Rules.Local(text); err == nil && len(within) > 0 {
		saved := !s.Changed()
		s = new(session.State)
		err = cmp.Or(json.Unmarshal(masked, s), s.Normalize())
		if err == nil && saved {
			s.MarkItemsSaved()
		}
	}
	if err == nil {
		h.parsed = &parsedState{data, len(h.Rules), s}
		return s.Clone(), data, nil
	}
	err = format.Blame(text, err)
	if errors.Is(err, format.ErrNewer) {
		return nil, data, fmt.Errorf("%s %w", h.StatePath(), err)
	}
	return nil, data, fmt.Errorf("%w: %w", objects.ErrDamaged, err)
}

// PeekParent reads one key, so that a listing does not pay for the whole state.
func (h *Home) PeekParent() format.Hash {
	data := h.StateFile().Content()
	parent, _ := format.ParseHash(gjson.GetBytes(bytes.TrimPrefix(data, bom), "parent").Str)
	return parent
}

// PeekProgress reads how far the logs have been replayed, and whether a snapshot is owed.
func (h *Home) PeekProgress() (replayed map[session.Log]int64, owed bool) {
	data := h.StateFile().Content()
	keys := gjson.GetManyBytes(bytes.TrimPrefix(data, bom), "replayed", "save_owed")
	json.Unmarshal([]byte(keys[0].Raw), &replayed) // on failure, nothing counts as replayed
	return replayed, keys[1].Exists()
}

// WriteState makes s durable and returns the file's bytes. It writes nothing if those would equal
// stored, the bytes last read. The new file replaces the old only if ready returns nil.
func (h *Home) WriteState(s *session.State, stored []byte, ready func() error) ([]byte, error) {
	data, err := format.Marshal(s)
	var staged *durable.Staged
	data = h.Masked(data)
	if err == nil && !bytes.Equal(data, stored) {
		staged, err = h.StateFile().Stage(h.Disk.Batch(), data)
	}
	if err := ready(); err != nil {
		staged.Discard()
		return stored, err
	}
	if staged != nil {
		err = staged.Commit()
	}
	if err != nil {
		return stored, fmt.Errorf("write state: %w", err)
	}
	return data, nil
}

// Retire renames the line's state to a name that no work tree has, as if its work tree had been removed.
func (h *Home) Retire() error {
	for n := 1; ; n++ {
		if file := h.In(h.Line + format.Line(fmt.Sprint("~", n))).StateFile(); !file.Exists() {
			return h.Disk.Batch().Move(h.StatePath(), file.Path)
		}
	}
}
