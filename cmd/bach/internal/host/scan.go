package host

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

// A step is what a row does to the transcript. One core splits rows into their
// fields and makes steps, while another runs them in order.
type step func()

// scan sends the steps of the first host that claims a row.
func (t *transcript) scan(input io.Reader, batches chan<- []step) error {
	const batchBytes = 256 << 10
	lines := bufio.NewScanner(input)
	lines.Buffer(make([]byte, 1<<20), maxPayload)
	lines.Split(wholeRows)
	var (
		read  func(gjson.Result) step
		batch []step
		size  int
	)
	for hosts := All(); lines.Scan(); {
		row := gjson.ParseBytes(lines.Bytes())
		if read == nil {
			i := slices.IndexFunc(hosts, func(h *Host) bool { return h.owns(row) })
			if i < 0 {
				continue
			}
			t.host, read = hosts[i], hosts[i].reader(t)
		}
		if next := read(row); next != nil {
			batch, size = append(batch, next), size+len(row.Raw)
		}
		if size > batchBytes {
			batches <- batch
			batch, size = nil, 0
		}
	}
	batches <- batch
	return lines.Err()
}

// wholeRows is bufio.ScanLines, with a torn row turned into an empty one. A crash
// tears the last line, so that one alone is worth validating in full.
func wholeRows(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	if line == nil {
		return advance, nil, err
	}
	row := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if !bytes.HasSuffix(row, []byte("}")) || data[advance-1] != '\n' && !gjson.ValidBytes(row) {
		return advance, line[:0], err
	}
	return advance, row, err
}
