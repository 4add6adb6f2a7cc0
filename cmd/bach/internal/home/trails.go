package home

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/redact"
	"bach/cmd/bach/internal/trail"
	"bach/format"
	"bach/format/durable"
)

// A session's trail is a file of records, one to a line. A hook appends its own
// and finds the cursor from the end, so neither costs more as the trail grows.

// foldAt is the size at which a file's records are folded into one.
const foldAt = 2 * format.MaxTrail

// fileName makes a name for a file from an ID that may hold anything.
func fileName(id string) string {
	readable := strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, id)
	return readable[:min(len(readable), 40)] + "-" + format.Sum([]byte(id)).Short()
}

func (h *Home) trailPath(session string) string { return h.file("trails", fileName(session)+".jsonl") }

// HasTrail reports whether anything is recorded of a session's trail.
func (h *Home) HasTrail(session string) bool { return Present(h.trailPath(session)) }

// Trail returns a session's records, less any that a crash has torn.
func (h *Home) Trail(session string) []trail.Record {
	if h.Rules.Silences(session) {
		return nil
	}
	return readRecords(h.trailPath(session), h.Rules)
}

func readRecords(path string, rules redact.Rules) (records []trail.Record) {
	data, _ := os.ReadFile(path)
	data, _ = rules.Local(data)
	for line := range bytes.Lines(data) {
		var r trail.Record
		if json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
	}
	return records
}

// Cursor returns how far a session's transcript has been read.
func (h *Home) Cursor(session string) (c trail.Cursor) {
	f, err := os.Open(h.trailPath(session))
	if err != nil {
		return c
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return c
	}
	for window := int64(8 << 10); ; window *= 8 {
		tail := make([]byte, min(window, info.Size()))
		if _, err := f.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
			return c
		}
		// The key's quotes cannot occur inside a JSON string.
		for key := []byte(`"cursor":`); bytes.Contains(tail, key); {
			at := bytes.LastIndex(tail, key)
			value, _, _ := bytes.Cut(tail[at+len(key):], []byte("\n"))
			if value, whole := bytes.CutSuffix(value, []byte("}")); whole && json.Unmarshal(value, &c) == nil {
				return c
			}
			c, tail = trail.Cursor{}, tail[:at]
		}
		if window >= info.Size() {
			return c
		}
	}
}

func encodeRecords(records ...trail.Record) (data []byte, err error) {
	for _, r := range records {
		line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		// Each starts its own line, so that a torn one takes no other with it.
		data = append(append(data, '\n'), line...)
	}
	return data, nil
}

// AddToTrail stores records of a session. Unless flush is set, a power cut may lose them.
func (h *Home) AddToTrail(session string, records []trail.Record, flush bool) error {
	path := h.trailPath(session)
	if h.Rules.Silences(session) {
		records = []trail.Record{{Base: new(trail.Trail), Cursor: cmp.Or(trail.Fold(records).Cursor, new(h.Cursor(session)))}}
	}
	data, err := encodeRecords(records...)
	if err != nil {
		return err
	}
	data, _ = h.Rules.Local(data)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), records[0].Base != nil:
		return h.Disk.WriteFile(path, data)
	case err != nil:
		return err
	case flush && info.Size()+int64(len(data)) > foldAt:
		if data, err = encodeRecords(trail.Fold(append(readRecords(path, h.Rules), records...))); err != nil {
			return err
		}
		return h.Disk.WriteFile(path, data)
	case flush:
		return h.Disk.Append(path, data)
	}
	return h.Disk.Do(durable.Write, path, func() error {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = f.Write(data)
		return errors.Join(err, f.Close())
	})
}
