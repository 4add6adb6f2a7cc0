package redact

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bach/format"
)

// Reason is why a file that a rule matches is left out of a snapshot's edits.
const Reason = "it holds redacted text"

// InChange reports whether a rule matches a carried file, as it was or as it is.
func (rules Rules) InChange(c format.Change) bool {
	if len(rules) == 0 {
		return false
	}
	matches := func(text string) bool { return rules.InFile([]byte(text)) }
	return slices.ContainsFunc(append(Sides(c.Patch), c.Path, c.Patch, quotedPath(c.Patch)), matches)
}

// quotedPath returns the name in a patch's first line, if git has put it in quotes and escapes.
func quotedPath(patch string) string {
	quoted, _ := strconv.QuotedPrefix(strings.TrimPrefix(patch, "diff --git ")) // else it is there as it is
	name, _ := strconv.Unquote(quoted)                                          // empty if the name is not quoted
	return name
}

// Sides returns the texts in a patch without git's marks and encoding.
func Sides(patch string) []string {
	if _, hunk, binary := strings.Cut(patch, "\nGIT binary patch\n"); binary {
		return []string{inflate(hunk)}
	}
	var before, after strings.Builder
	_, hunks, _ := strings.Cut(patch, "\n@@ ")
	for line := range strings.Lines("@@ " + hunks) {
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
	data, _ := io.ReadAll(io.LimitReader(r, format.MaxObject)) // a damaged hunk gives what could be read
	return string(data)
}

// dropChanges takes the files that a rule matches out of a snapshot's edits, and
// names them there. Masking one would put the mask into the user's file.
func (rules Rules) dropChanges(data []byte) (_ []byte, places []string) {
	data, places = rules.dropFiles(data, func(file gjson.Result) bool {
		return rules.InChange(format.Change{Path: file.Get("path").Str, Patch: file.Get("patch").Str})
	})
	// Invalid base64 gives the bytes before the error. InPack counts a pack that is cut short as a match.
	pack, _ := base64.StdEncoding.DecodeString(gjson.GetBytes(data, "snapshot_data.changes.pack").Str)
	if len(pack) > 0 && rules.InPack(pack) {
		return dropCommits(data), append(places, droppedCommits)
	}
	return data, places
}

func (rules Rules) dropFiles(data []byte, goes func(file gjson.Result) bool) (_ []byte, places []string) {
	const at = "snapshot_data.changes."
	if !bytes.Contains(data, []byte(`"changes"`)) {
		return data, nil
	}
	for i, file := range slices.Backward(gjson.GetBytes(data, at+"files").Array()) {
		if path := file.Get("path").Str; goes(file) {
			// sjson fails only on a malformed path or value, and these are built here.
			data, _ = sjson.DeleteBytes(data, fmt.Sprint(at, "files.", i))
			data, _ = sjson.SetBytes(data, at+"left_out.-1", format.LeftOut{Path: path, Reason: Reason})
			places = append(places, Dropped+rules.Text(path))
		}
	}
	return data, places
}

// Dropped starts a place that is a carried file.
const Dropped = "the carried edit of "

// InFile reports whether a rule matches a file's content, in UTF-8 or UTF-16.
func (rules Rules) InFile(data []byte) bool {
	if len(rules) == 0 {
		return false
	}
	texts := []string{string(data)}
	if bytes.IndexByte(data, 0) >= 0 {
		wide := unicode.BOMOverride(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder())
		decoded, _, _ := transform.Bytes(wide, data) // what is not UTF-16 is replaced
		texts = append(texts, string(decoded))
	}
	return slices.ContainsFunc(texts, rules.Match)
}
