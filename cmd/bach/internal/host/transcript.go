package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// Read parses a whole transcript of any of the hosts. path is where it is or was stored, which may give the
// session's ID and its subagents. It holds a few lines in memory at a time.
func Read(hosts []*Host, input io.Reader, path string, s Setting) (*Feed, error) {
	f := &Feed{setting: s, file: filepath.Base(path), dir: s.Dir}
	var h *Host
	var reader Reader
	err := scanRows(input, func(row gjson.Result, _ int64) bool {
		if reader == nil {
			i := slices.IndexFunc(hosts, func(h *Host) bool { return h.Owns(row) })
			if i < 0 {
				return true
			}
			h, reader = hosts[i], hosts[i].NewReader()
		}
		reader.Row(f, row)
		return true
	})
	if err != nil {
		return nil, err
	}
	if reader == nil {
		var titles []string
		for _, h := range hosts {
			titles = append(titles, h.Title)
		}
		return nil, fmt.Errorf("it is not a JSON Lines transcript of %s", strings.Join(titles, ", "))
	}
	f.Host, f.Restart = h.Name, true
	if h.SessionOf != nil {
		f.ID = cmp.Or(h.SessionOf(path), f.ID)
	}
	f.addSubagents(h, path)
	f.Ahead, _ = f.placeholders()
	f.markTerse(h)
	return f, nil
}

// ErrShape reports a transcript in which nothing was understood.
var ErrShape = errors.New("its format is not known")

// Follow reads what has been added to a session's transcript since the cursor, and returns a nil feed if
// nothing has. A file that was replaced is read from the start. With an error there may still be a feed.
func (h *Host) Follow(path string, from trail.Cursor, s Setting) (*Feed, error) {
	file, size, err := openTranscript(path)
	if err != nil && h.Export != nil && s.Deadline.IsZero() {
		return h.followExport(path, from, s)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil { // a row without a time is no newer than its file
		s.Now = min(s.Now, format.At(info.ModTime()))
	}
	start := make([]byte, 64)
	file.ReadAt(start, 0) // fails on a short file; a real error recurs when the rows are read
	var f *Feed
	if bytes.HasPrefix(start, zstdMagic) || isDocument(start) {
		if size == from.Size && from.Offset == 0 {
			return nil, nil
		}
		if f, err = Read([]*Host{h}, file, path, s); err != nil {
			return nil, err
		}
		f.Cursor.Size = size
	} else if f, err = h.followLines(file, size, from, s); f == nil {
		return nil, err
	}
	f.CountTasks(from)
	return f, err
}

func (h *Host) followExport(path string, from trail.Cursor, s Setting) (*Feed, error) {
	data, err := h.Export(path)
	if err != nil || int64(len(data)) == from.Size {
		return nil, err
	}
	f, err := Read([]*Host{h}, bytes.NewReader(data), path, s)
	if err == nil {
		f.Cursor.Size = int64(len(data))
		f.CountTasks(from)
	}
	return f, err
}

// openTranscript opens a transcript, or its .zst if the host has compressed it since. It opens only regular
// files, as a FIFO or a device could block.
func openTranscript(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		path += ".zst"
		info, err = os.Stat(path)
	}
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fs.ErrNotExist
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// tailBytes is how much of its end is read of a transcript that is too long to finish by the deadline.
const tailBytes = 4 << 20

func (h *Host) followLines(file *os.File, size int64, from trail.Cursor, s Setting) (*Feed, error) {
	f, reader := &Feed{setting: s, file: filepath.Base(file.Name())}, h.NewReader()
	if from.Offset == 0 || from.Offset > size || checksumBefore(file, from.Offset) != from.Checksum {
		f.Restart, from = true, trail.Cursor{}
	} else if from.Offset == size {
		return nil, nil
	}
	f.Host, f.dir, f.Cursor.Subagents = h.Name, cmp.Or(from.Dir, s.Dir), from.Subagents
	f.Cursor.Checkout = from.Checkout
	f.Cursor.Kept, f.Cursor.BackgroundCalls = from.Kept, maps.Clone(from.BackgroundCalls)
	json.Unmarshal(from.Memory, reader) // on an error the reader starts without its saved state
	f.restoreHeld(h, file, from.Calls)

	overdue, known, seen := false, false, 0
	added := io.NewSectionReader(file, from.Offset, size-from.Offset)
	read, err := scanLines(added, func(row gjson.Result, at int64) bool {
		f.offset, known, seen = from.Offset+at, known || h.Owns(row), seen+1
		reader.Row(f, row)
		overdue = seen%32 == 0 && size-f.offset > 2*tailBytes &&
			!s.Deadline.IsZero() && time.Now().After(s.Deadline)
		return !overdue
	})
	if !known && len(f.Items)+len(f.held) == 0 && seen > 8 && (f.Restart || f.stamp == "") {
		err = ErrShape
	}
	c := &f.Cursor
	c.Offset, c.Size, c.Dir = from.Offset+read, size, f.dir
	c.Checksum = checksumBefore(file, c.Offset)
	c.Memory, _ = json.Marshal(reader) // plain fields always encode
	f.Ahead, c.Calls = f.placeholders()
	if overdue {
		f.Ahead, c.Size = f.tailItems(h, file, size), 0
	} else {
		f.addSubagents(h, file.Name())
	}
	f.markTerse(h)
	return f, err
}

// markTerse flags the items of a [Host.Terse] host, so that the fuller ones from hooks take precedence.
func (f *Feed) markTerse(h *Host) {
	for _, items := range [][]trail.Item{f.Items, f.Ahead} {
		for i := range items {
			items[i].Terse = h.Terse
		}
	}
}

// tailItems returns the items at the end of a transcript, as a preview until the cursor gets there.
func (f *Feed) tailItems(h *Host, file *os.File, size int64) []trail.Item {
	end := f.readTail(h, file, size, tailBytes)
	f.SetTokens(end.Tokens)
	waiting, _ := end.placeholders()
	return append(end.Items, waiting...)
}

// readTail returns a new feed that has read the last part bytes of a transcript.
func (f *Feed) readTail(h *Host, file *os.File, size, part int64) *Feed {
	end, reader := &Feed{setting: f.setting, dir: f.dir}, h.NewReader()
	// An error only shortens the preview: no cursor moves past these rows.
	scanLines(io.NewSectionReader(file, size-part, part), func(row gjson.Result, at int64) bool {
		if at > 0 { // the first line is incomplete
			reader.Row(end, row)
		}
		return true
	})
	return end
}

// restoreHeld holds again the calls that had no result at the last reading, by parsing their rows again. The
// offsets are those that placeholders returned.
func (f *Feed) restoreHeld(h *Host, file *os.File, offsets []int64) {
	for _, offset := range offsets {
		scratch := &Feed{setting: f.setting, offset: max(offset, ^offset)}
		scanLines(io.NewSectionReader(file, scratch.offset, maxPayload), func(row gjson.Result, _ int64) bool {
			h.NewReader().Row(scratch, row)
			return false
		})
		for _, call := range scratch.held {
			if offset < 0 {
				call.placeholder = format.Entry{}
			}
			call.outlivesTurn = call.outlivesTurn ||
				slices.Contains(slices.Collect(maps.Values(f.Cursor.BackgroundCalls)), call.ID)
			f.hold(call)
		}
	}
}

// checksumBefore returns a checksum of the bytes just before offset, to detect a file that was replaced.
func checksumBefore(file *os.File, offset int64) uint32 {
	last := make([]byte, min(offset, 1024))
	file.ReadAt(last, offset-int64(len(last))) // a failed read gives a mismatch, and so a reading from the start
	return crc32.ChecksumIEEE(last)
}

// addSubagents adds the edits that subagents have made since the cursor, each at
// its time. Their conversations are not the session's.
func (f *Feed) addSubagents(h *Host, transcript string) {
	if h.Subagents == nil {
		return
	}
	since := f.Cursor.Subagents
	for _, path := range h.Subagents(transcript) {
		if !f.setting.Deadline.IsZero() && time.Now().After(f.setting.Deadline) {
			f.Cursor.Subagents = since
			return
		}
		info, err := os.Stat(path)
		if err != nil || format.At(info.ModTime()) <= since {
			continue
		}
		f.Cursor.Subagents = max(f.Cursor.Subagents, format.At(info.ModTime()))
		for _, it := range f.editsIn(h, path) {
			if it.At > since {
				byTime := func(old trail.Item, at format.Time) int { return cmp.Compare(old.At, at) }
				at, _ := slices.BinarySearchFunc(f.Items, it.At, byTime)
				f.Items = slices.Insert(f.Items, at, it)
			}
		}
	}
}

func (f *Feed) editsIn(h *Host, path string) []trail.Item {
	file, _, err := openTranscript(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	sub, reader := &Feed{setting: f.setting, dir: f.dir}, h.NewReader()
	sub.setting.Spill = nil
	if info, err := file.Stat(); err == nil {
		sub.setting.Now = format.At(info.ModTime())
	}
	scanRows(file, func(row gjson.Result, _ int64) bool {
		reader.Row(sub, row)
		return true
	})
	return slices.DeleteFunc(sub.Items, func(it trail.Item) bool {
		return it.Kind != format.EditEntry && it.Kind != format.CommitEntry
	})
}
