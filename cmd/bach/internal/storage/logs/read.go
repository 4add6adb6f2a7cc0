package logs

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
	"bach/format/durable"
)

// A Position is the last two keys of a record: the line of work that is to replay it, and its order.
type Position struct {
	Line  format.Line `json:"line"`
	Order int64       `json:"order"`
}

// positionOf parses only the end of a record. It reports false if the record is torn,
// or has no order.
func positionOf(line []byte) (p Position, whole bool) {
	const longest = 1 << 10
	end := line[max(0, len(line)-longest):]
	at := bytes.LastIndex(end, []byte(`"line":`))
	if at < 0 {
		return Position{}, false
	}
	object := "{" + string(end[at:])
	if !gjson.Valid(object) {
		return Position{}, false
	}
	p = Position{format.Line(gjson.Get(object, "line").Str), gjson.Get(object, "order").Int()}
	return p, p.Order > 0 && p.Order < 1<<62
}

// open returns a log's file, in use or past. A failure to read it stops the Disk.
func (d Dir) open(name session.Log) (which disk.File, file *os.File, size int64, err error) {
	for _, which = range []disk.File{d.File(name), d.Past(name)} {
		if file, size, err = which.Open(); !durable.Absent(err) {
			break
		}
	}
	return which, file, size, err
}

// A log is read only as far back as is needed, so its limits are checked on the way.
const (
	longestRecord = 128 << 20
	manyRecords   = 10_000 // after so many, all lines are counted, once
)

// backward yields the lines of a log, last first.
func (d Dir) backward(name session.Log) iter.Seq[[]byte] { return d.backTo(name, 0) }

// backTo is backward, stopping before order. It reads only the end of the record before, which may be long.
func (d Dir) backTo(name session.Log, order int64) iter.Seq[[]byte] {
	earlier := func(line []byte) bool {
		if order == 0 {
			return false
		}
		pos, whole := positionOf(line)
		return whole && pos.Order < order
	}
	return func(yield func([]byte) bool) {
		which, file, start, err := d.open(name)
		if err != nil {
			return
		}
		defer file.Close()
		count := 0
		var rest []byte // from start to the last line that was yielded
		for step := int64(8 << 10); start > 0 && !earlier(rest); step = max(min(4*step, 1<<20), int64(len(rest))) {
			if len(rest) >= longestRecord {
				which.Reject(fmt.Sprintf("a record is over the limit of %d MiB", longestRecord>>20))
				return
			}
			n := min(step, start, int64(longestRecord-len(rest)))
			start -= n
			rest = append(make([]byte, n, n+int64(len(rest))), rest...)
			if _, err := file.ReadAt(rest[:n], start); which.Fail(err) != nil {
				return
			}
			before := count
			count += bytes.Count(rest[:n], []byte{'\n'})
			if before < manyRecords && count >= manyRecords && which.Check() != nil {
				return
			}
			lines := bytes.Split(rest, []byte{'\n'})
			if start > 0 { // the first may begin further up
				rest, lines = lines[0], lines[1:]
			}
			for _, line := range slices.Backward(lines) {
				if len(line) > 0 && (earlier(line) || !yield(line)) {
					return
				}
			}
		}
	}
}

// decode reports false for a line that a crash has torn.
func (d Dir) decode(line []byte) (e session.Event, ok bool) {
	line, _ = d.Rules.Local(line)
	if format.CheckLists(line) != nil || json.Unmarshal(line, &e) != nil {
		return session.Event{}, false
	}
	if d.Rules.Silences(e.Session) {
		e.Silence()
	}
	return e, true
}

// Last returns the position of a log's last record, or the zero Position.
func (d Dir) Last(name session.Log) Position {
	_, file, size, err := d.open(name)
	if err != nil {
		return Position{}
	}
	defer file.Close()
	end := make([]byte, min(size, 512))
	file.ReadAt(end, size-int64(len(end))) // if that fails, so does positionOf
	if pos, whole := positionOf(end[bytes.LastIndexByte(end, '\n')+1:]); whole {
		return pos
	}
	for line := range d.backward(name) {
		if pos, whole := positionOf(line); whole {
			return pos
		}
	}
	return Position{}
}

// Positions yields the positions of a log's records, last first.
func (d Dir) Positions(name session.Log) iter.Seq[Position] {
	return func(yield func(Position) bool) {
		for line := range d.backward(name) {
			if pos, whole := positionOf(line); whole && !yield(pos) {
				return
			}
		}
	}
}

// Since returns the events for a line of work whose orders are above after and up to
// upTo, oldest first. It also reports whether the log holds more than those.
func (d Dir) Since(name session.Log, of format.Line, after, upTo int64) (events []session.Event, more bool) {
	defer func() { slices.Reverse(events) }()
	for line := range d.backward(name) {
		pos, whole := positionOf(line)
		switch {
		case whole && pos.Order <= after, startsAs(line, session.Retired):
			return events, true
		case pos.Order > upTo:
		case pos.Line != of || !bytes.HasPrefix(line, []byte(`{"kind":`)):
			more = true
		default:
			if e, ok := d.decode(line); ok {
				events = append(events, e)
			}
		}
	}
	return events, more
}

func startsAs(line []byte, kind session.Kind) bool {
	return bytes.HasPrefix(line, []byte(`{"kind":"`+kind+`"`))
}

// Cursor returns how far a session's transcript has been read.
func (d Dir) Cursor(name session.Log) trail.Cursor {
	for line := range d.backward(name) {
		// The key's quotes cannot occur inside a JSON string.
		if at := bytes.LastIndex(line, []byte(`"cursor":`)); at >= 0 {
			var end trail.Record
			if json.Unmarshal(append([]byte{'{'}, line[at:]...), &end) == nil && end.Cursor != nil {
				return *end.Cursor
			}
		}
	}
	return trail.Cursor{}
}
