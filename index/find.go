package index

import (
	"bytes"
	"fmt"
	"io"

	"bach/format"
)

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
	const longestLine = 8 * format.MaxText // the notes, with every byte escaped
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
				if cut < 0 && size > longestLine {
					yield(nil, ErrTorn)
					return
				}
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
