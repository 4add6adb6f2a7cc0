package index

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/format"
	"bach/format/durable"
)

// The file is head, the rows (each after a newline, with commas between), and
// the next ID between tailStart and tailEnd.
const (
	head      = `{"format":2,"snapshots":[`
	tailStart = "\n" + `],"next_id":`
	tailEnd   = "}\n"
)

// encode appends the rows and the tail to prefix.
func encode(prefix []byte, rows []format.Row, next format.ID) ([]byte, error) {
	const typicalRow = 384
	text := slices.Grow(prefix, len(rows)*typicalRow)
	for i := range rows {
		line, err := json.Marshal(&rows[i], lenient)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, '\n'), line...)
	}
	return append(text, tailStart+strconv.FormatInt(int64(next), 10)+tailEnd...), nil
}

// lenient replaces invalid bytes, as format.Marshal does in the row's object.
var lenient = jsontext.AllowInvalidUTF8(true)

func decodeLine(line []byte) (row format.Row, ok bool) {
	if !bytes.Contains(line, []byte(`"context_hash"`)) { // spares the decoder a file of millions of other lines
		return row, false
	}
	err := json.Unmarshal(bytes.TrimRight(line, ",\r\n"), &row)
	return row, err == nil && valid(row)
}

func valid(row format.Row) bool { return !row.Hash.IsZero() && row.Check() == nil }

// Salvage returns every row that can still be read from the file, however it
// was torn, edited or reformatted. The rows may be in any order, or repeated.
func (x *Index) Salvage() ([]format.Row, error) {
	data, err := x.start(MaxSize)
	if err != nil {
		return nil, err
	}
	var rows []format.Row
	for line := range bytes.Lines(data) {
		if row, ok := decodeLine(line); ok {
			rows = append(rows, row)
		}
	}
	var whole struct {
		Snapshots []format.Row `json:"snapshots"`
	}
	if len(rows) == 0 && format.CheckLists(data) == nil && json.Unmarshal(data, &whole) == nil {
		rows = slices.DeleteFunc(whole.Snapshots, func(row format.Row) bool { return !valid(row) })
	}
	return rows, nil
}

// Newer returns an error that wraps [format.ErrNewer] if a later release wrote the file.
func (x *Index) Newer() error {
	data, err := x.start(int64(len(head)))
	if err != nil || string(data) == head {
		return err
	}
	if data, err = x.start(MaxSize); err != nil {
		return err
	}
	if version := gjson.GetBytes(data, "format").Int(); version > format.Version {
		return format.CheckVersion(int(version))
	}
	return nil
}

// MaxSize is the most bytes of an index that are read at once: the rows of over half a million snapshots.
const MaxSize = 256 << 20

// start returns the first n bytes of the file. What is no regular file has none.
func (x *Index) start(n int64) ([]byte, error) {
	f, size, err := x.disk.Open(x.path)
	if durable.Absent(err) || errors.Is(err, durable.ErrNotRegular) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, min(n, size))
	_, err = io.ReadFull(f, data)
	return data, err
}
