package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"bach/format"
)

// The file is head, the rows (each after a newline, with commas between), and
// the next ID between tailStart and tailEnd.
const (
	head      = `{"format":1,"snapshots":[`
	tailStart = "\n" + `],"next_id":`
	tailEnd   = "}\n"
)

// encode appends the rows and the tail to prefix.
func encode(prefix []byte, rows []format.Row, next format.ID) ([]byte, error) {
	const typicalRow = 384
	buf := bytes.NewBuffer(slices.Grow(prefix, len(rows)*typicalRow))
	for i := range rows {
		if i > 0 {
			buf.WriteByte(',')
		}
		buf.WriteByte('\n')
		if err := encodeValue(buf, &rows[i]); err != nil {
			return nil, err
		}
	}
	buf.WriteString(tailStart + strconv.FormatInt(int64(next), 10) + tailEnd)
	return buf.Bytes(), nil
}

// encodeValue writes v on one line, with printable text unescaped.
func encodeValue[T any](buf *bytes.Buffer, v T) error {
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	buf.Truncate(buf.Len() - len("\n"))
	return nil
}

func decodeLine(line []byte) (row format.Row, ok bool) {
	err := json.Unmarshal(bytes.TrimRight(line, ",\r\n"), &row)
	return row, err == nil && valid(row)
}

func valid(row format.Row) bool { return !row.Hash.IsZero() && row.Check() == nil }

// Salvage returns every row that can still be read from the file, however it
// was torn, edited or reformatted. The rows may be in any order, or repeated.
func (x *Index) Salvage() ([]format.Row, error) {
	data, err := os.ReadFile(x.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var rows []format.Row
	for line := range bytes.Lines(data) {
		if row, ok := decodeLine(line); ok {
			rows = append(rows, row)
		}
	}
	var whole struct{ Snapshots []format.Row }
	if len(rows) == 0 && json.Unmarshal(data, &whole) == nil {
		rows = slices.DeleteFunc(whole.Snapshots, func(row format.Row) bool { return !valid(row) })
	}
	return rows, nil
}
