package store

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/format/durable"
)

// maxForeignID is the highest ID taken over from elsewhere. Anything higher
// would read as a hash prefix, and so would every ID after it.
const maxForeignID = 8_999_999

// An idFile is the ids file: a line "ID HASH" for every ID that this machine has
// assigned. It takes precedence over the index, which a copy may overwrite.
type idFile struct {
	file  disk.File
	text  []byte // the lines that could be read, and those given since
	dirty bool
	ids   map[format.Hash]format.ID
	// holder is the last hash that each ID went to. An ID passes on only to the
	// object that undeletes or redacts its holder.
	holder map[format.ID]format.Hash
	next   format.ID
}

func (f Folder) readIDs() (*idFile, error) {
	file := f.home.File(disk.IDs)
	data, err := file.Read()
	if err != nil && !durable.Absent(err) {
		return nil, err
	}
	lines := bytes.Count(data, []byte{'\n'})
	l := &idFile{
		file: file, text: make([]byte, 0, len(data)), next: 1,
		ids: make(map[format.Hash]format.ID, lines), holder: make(map[format.ID]format.Hash, lines),
	}
	for line := range strings.Lines(string(data)) {
		number, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, err := strconv.ParseInt(number, 10, 32)
		if h, ok := format.ParseHash(digits); ok && err == nil && id > 0 && id < math.MaxInt32/2 {
			l.give(format.ID(id), h)
		}
	}
	// A torn or absent file is rewritten, so that saves can append without checking it.
	l.dirty = err != nil || !bytes.Equal(l.text, data)
	return l, nil
}

func appendLine(text []byte, id format.ID, h format.Hash) []byte {
	text = append(strconv.AppendInt(text, int64(id), 10), ' ')
	return append(append(text, h.String()...), '\n')
}

func (l *idFile) give(id format.ID, h format.Hash) {
	l.ids[h], l.holder[id], l.next = id, h, max(l.next, id+1)
	l.text, l.dirty = appendLine(l.text, id, h), true
}

// giveRow records a row's ID, and for a redacted snapshot also under its first hash, for later forms.
func (l *idFile) giveRow(row *format.Row) {
	if _, known := l.ids[row.Was]; !known && !row.Was.IsZero() {
		l.give(row.ID, row.Was)
	}
	l.give(row.ID, row.Hash)
}

// free reports whether id may go to a snapshot that asks for it.
func (l *idFile) free(id format.ID) bool {
	_, used := l.holder[id]
	return !used && id > 0 && id <= maxForeignID
}

func (l *idFile) save() error {
	if !l.dirty {
		return nil
	}
	return l.file.Write(l.text)
}
