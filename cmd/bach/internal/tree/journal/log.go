package journal

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A file's name need not be UTF-8, which JSON's strings are. Such a name is stored as a zero byte, which no name
// has, and its bytes in hexadecimal.
const rawPrefix = "\x00"

func marshal[T any](v T) ([]byte, error) {
	if data, err := json.Marshal(v, json.Deterministic(true)); err == nil {
		return data, nil
	}
	return json.Marshal(v, json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(
		func(enc *jsontext.Encoder, text string) error {
			if !utf8.ValidString(text) {
				text = rawPrefix + hex.EncodeToString([]byte(text))
			}
			return enc.WriteToken(jsontext.String(text))
		})))
}

func unmarshal[T any](data []byte, v *T) error {
	if !bytes.Contains(data, []byte(`"\u0000`)) {
		return json.Unmarshal(data, v)
	}
	return json.Unmarshal(data, v, json.WithUnmarshalers(json.UnmarshalFromFunc(
		func(dec *jsontext.Decoder, text *string) error {
			token, err := dec.ReadToken()
			*text = token.String()
			digits, isRaw := strings.CutPrefix(*text, rawPrefix)
			if raw, bad := hex.DecodeString(digits); isRaw && bad == nil {
				*text = string(raw)
			}
			return err
		})))
}

// Line encodes a record for the log. The line break comes first, so that a torn line takes no other with it.
func (r Record) Line() ([]byte, error) {
	line, err := marshal(r)
	return append([]byte{'\n'}, line...), err
}

func (s *Store) log() []byte {
	if s.Former != nil {
		return s.Former.Log
	}
	return s.File(disk.Journal).Content()
}

// records yields those after a point. It does not decode the others.
func (j *Journal) records(after Point) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for line := range bytes.Lines(slices.Concat(j.log(), j.unlogged)) {
			digits, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"point":`)), []byte(","))
			if point, err := strconv.Atoi(string(digits)); err == nil && Point(point) <= after {
				continue
			}
			var r Record
			whole := format.CheckLists(line) == nil && unmarshal(line, &r) == nil
			if whole && r.Point > after && !yield(r) { // nothing went on from a torn one
				return
			}
		}
	}
}

// A step is a record, with the files that it changed as they were before and after it.
type step struct {
	Record
	from          Commits
	before, after map[string]Ref
}

// steps yields each record with the state after it, which is valid until the next.
func (j *Journal) steps() iter.Seq2[step, State] {
	return func(yield func(step, State) bool) {
		var state State
		for r := range j.records(0) {
			s := step{r, state.Commits, map[string]Ref{}, map[string]Ref{}}
			if state.Files == nil {
				state.Commits, s.from = r.Commits, r.Commits
			}
			for _, name := range r.Changed {
				s.before[name] = state.at(name)
			}
			state.apply(r)
			for _, name := range r.Changed {
				s.after[name] = state.at(name)
			}
			if !yield(s, state) {
				return
			}
		}
	}
}

// isIgnored reports whether git ignored a file that the step changed.
func (s step) isIgnored(name string) bool {
	after := s.after[name]
	return after.Ignored || s.before[name].Ignored && !after.exists()
}

// Get returns a record and its state.
func (j *Journal) Get(p Point) (Record, State, error) {
	for s, state := range j.steps() {
		if s.Point == p {
			return s.Record, state, nil
		}
	}
	return Record{}, State{}, noCheckpoint(p)
}

func noCheckpoint(p Point) error {
	return fmt.Errorf("there is no checkpoint %s; bach rewind lists them", p)
}

// Of returns the point of the snapshot that has this order, or 0.
func (j *Journal) Of(order int64) Point {
	for r := range j.records(0) {
		if slices.Contains(r.Snapshots, order) {
			return r.Point
		}
	}
	return 0
}

// append numbers a record, and logs it with what leads to the state next.
func (j *Journal) append(r Record, next State) error {
	r.Point, r.Commits = j.latest.Point+1, next.Commits
	r.Set, r.Unset = difference(j.latest.Files, next.Files)
	r.mask(j.Rules)
	line, err := r.Line()
	switch {
	case err != nil:
	case j.ReadOnly:
		j.unlogged = append(j.unlogged, line...)
	default:
		err = j.File(disk.Journal).Append(line)
	}
	if err != nil {
		j.latest.LogSize = -1 // a part of the line may be there
		return fmt.Errorf("no checkpoint was taken: %w", err)
	}
	j.latest.LogSize += int64(len(line))
	j.latest.apply(r)
	return nil
}
