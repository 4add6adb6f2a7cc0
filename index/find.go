package index

import (
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"

	"bach/format"
)

// A Query selects rows. The zero Query selects all.
type Query struct {
	Match func(format.Row) bool // if set, must also hold
	Limit int                   // if positive, stop after this many

	// needle is text that exactly the selected lines contain, so that no other
	// line is decoded. A key's opening quote cannot occur inside a JSON string.
	needle []byte
	// rare is the place of an uncommon byte in needle. A search stops at every
	// copy of its first byte, so from there on it is several times as fast.
	rare   int
	within int64 // if positive, how many bytes at the end of the index are searched
}

// WithID selects the row that has this ID.
func WithID(id format.ID) Query {
	return Query{Limit: 1, needle: []byte(`{"id":` + strconv.FormatInt(int64(id), 10) + `,`)}
}

// WithName selects the rows that have exactly this name.
func WithName(name string) Query {
	quoted, _ := json.Marshal(name, lenient) // a string always encodes
	return Query{needle: append([]byte(`,"name":`), quoted...), rare: len(`,"na`)}
}

// WithHash selects the rows whose hash starts with these lower-case digits.
func WithHash(prefix string) Query {
	q := Query{needle: []byte(`,"context_hash":"` + prefix), rare: len(`,"conte`)}
	if _, whole := format.ParseHash(prefix); whole {
		q.Limit = 1
	}
	return q
}

// Find returns the rows that q selects, newest first.
func (x *Index) Find(q Query) (rows []format.Row, err error) {
	var searched int64
	err = x.view(func(content io.ReaderAt, t tail) error {
		for block, err := range blocksBackward(content, int64(len(head)), t.offset) {
			if err != nil {
				return fmt.Errorf("%w: %w", ErrTorn, err)
			}
			if q.within > 0 && searched > q.within {
				break
			}
			searched += int64(len(block))
			if !bytes.Contains(block, q.needle[q.rare:]) {
				continue
			}
			for len(block) > 0 {
				start := max(bytes.LastIndexByte(block, '\n'), 0)
				line := block[start:]
				block = block[:start]
				if !bytes.Contains(line, q.needle) || len(bytes.TrimSpace(line)) == 0 {
					continue
				}
				row, ok := decodeLine(line)
				if !ok {
					return ErrTorn
				}
				if q.Match == nil || q.Match(row) {
					rows = append(rows, row)
					if len(rows) == q.Limit {
						return nil
					}
				}
			}
		}
		return nil
	})
	return rows, err
}

// blocksBackward yields the bytes from start to end, last first, in blocks of
// whole lines. A block is valid until the next one.
func blocksBackward(content io.ReaderAt, start, end int64) func(func([]byte, error) bool) {
	// The first read holds a default listing; later ones suit a long search.
	const firstRead, laterRead = 16 << 10, 64 << 10
	return func(yield func([]byte, error) bool) {
		var buf []byte
		for size := int64(firstRead); end > start; size = max(size, laterRead) {
			from := max(start, end-size)
			if int64(cap(buf)) < end-from {
				buf = make([]byte, end-from)
			}
			block := buf[:end-from]
			if _, err := content.ReadAt(block, from); err != nil {
				yield(nil, err)
				return
			}
			if from > start {
				cut := bytes.IndexByte(block, '\n')
				if cut < 0 { // one line is longer than the block
					size *= 2
					continue
				}
				block = block[cut:]
			}
			if !yield(block, nil) {
				return
			}
			end -= int64(len(block))
		}
	}
}

// InLine selects the rows of a line of work.
func InLine(line format.Line) Query {
	if line == format.MainLine {
		return Query{Match: func(row format.Row) bool { return row.OfLine() == line }}
	}
	quoted, _ := json.Marshal(line, lenient) // a string always encodes
	return Query{needle: append([]byte(`,"line":`), quoted...), rare: len(`,"`)}
}

// WithFormerHash is WithHash for the hashes that rewritten snapshots had.
func WithFormerHash(prefix string) Query {
	return Query{needle: []byte(`,"was":"` + prefix), rare: len(`,"`)}
}

// WithEdits selects the rows that carry edits; with recent, only among the last few hundred.
func WithEdits(recent bool) Query {
	q := Query{needle: []byte(`,"edits_id":`), rare: len(`,"edi`)}
	if recent {
		q.within = 128 << 10
	}
	return q
}
