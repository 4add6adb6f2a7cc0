package redact

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/format"
)

// Reason is why a file that a rule matches is left out of a snapshot's edits.
const Reason = "it holds redacted text"

// InChange reports whether a rule matches a carried file, as it was or as it is.
func (rules Rules) InChange(c format.Change) bool {
	if len(rules) == 0 {
		return false
	}
	return slices.ContainsFunc(append(sides(c.Patch), c.Path, c.Patch), func(text string) bool { return rules.Text(text) != text })
}

// sides returns the texts in a patch without git's marks and encoding.
func sides(patch string) []string {
	if _, hunk, binary := strings.Cut(patch, "\nGIT binary patch\n"); binary {
		return []string{inflate(hunk)}
	}
	var before, after strings.Builder
	for line := range strings.Lines(patch) {
		if line[0] == ' ' || line[0] == '-' {
			before.WriteString(line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			after.WriteString(line[1:])
		}
	}
	return []string{before.String(), after.String()}
}

// inflate decodes a binary hunk: a line of its kind, then lines of a length and
// zlib data in git's base 85.
func inflate(hunk string) string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	var packed []byte
	_, hunk, _ = strings.Cut(hunk, "\n")
	hunk, _, _ = strings.Cut(hunk, "\n\n")
	for line := range strings.FieldsSeq(hunk) {
		for group := range slices.Chunk([]byte(line[1:]), 5) { // only the last line is padded
			var word uint32
			for _, digit := range group {
				word = word*85 + uint32(strings.IndexByte(digits, digit))
			}
			packed = binary.BigEndian.AppendUint32(packed, word)
		}
	}
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(r, format.MaxObject))
	return string(data)
}

// dropChanges takes the files that a rule matches out of a snapshot's edits, and
// names them there. Masking one would put the mask into the user's file.
func (rules Rules) dropChanges(data []byte) (_ []byte, places []string) {
	return rules.dropFiles(data, func(file gjson.Result) bool {
		return rules.InChange(format.Change{Path: file.Get("path").Str, Patch: file.Get("patch").Str})
	})
}

func (rules Rules) dropFiles(data []byte, goes func(file gjson.Result) bool) (_ []byte, places []string) {
	const at = "snapshot_data.changes."
	if !bytes.Contains(data, []byte(`"changes"`)) {
		return data, nil
	}
	for i, file := range slices.Backward(gjson.GetBytes(data, at+"files").Array()) {
		if path := file.Get("path").Str; goes(file) {
			data, _ = sjson.DeleteBytes(data, fmt.Sprint(at, "files.", i))
			data, _ = sjson.SetBytes(data, at+"left_out.-1", format.LeftOut{Path: path, Reason: Reason})
			places = append(places, Dropped+rules.Text(path))
		}
	}
	return data, places
}

// Dropped starts a place that is a carried file.
const Dropped = "the carried edit of "
