package host

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/trail"
)

// Reveal reads a transcript, and shows each of its items to see for as long as that returns true. If needle is not
// empty, only the first row and those that have it are read, which is several times faster.
func (h *Host) Reveal(path, needle string, s Setting, see func(trail.Item, Detail) bool) error {
	var input io.Reader
	file, _, err := openTranscript(path)
	if err == nil {
		defer file.Close()
		input = file
	} else if h.Export == nil {
		return err
	} else {
		data, err := h.Export(path)
		if err != nil {
			return err
		}
		input = bytes.NewReader(data)
	}
	more := true
	s.Reveal = func(it trail.Item, d Detail) { more = more && see(it, d) }
	f, reader := &Feed{setting: s, file: filepath.Base(path), dir: s.Dir}, h.NewReader()
	return scanRows(input, func(row gjson.Result, at int64) bool {
		if at == 0 || strings.Contains(row.Raw, needle) {
			reader.Row(f, row)
			f.Items = f.Items[max(0, len(f.Items)-1):]
		}
		return more
	})
}
