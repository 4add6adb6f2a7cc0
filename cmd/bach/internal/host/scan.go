package host

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errLongLine = errors.New("a line is over the limit of 64 MiB")

// Buffers are pooled, as finding a session reads the start of thousands of files.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

func buffer(input io.Reader) (_ *bufio.Reader, release func()) {
	b := buffers.Get().(*bufio.Reader)
	b.Reset(input)
	return b, func() { buffers.Put(b) }
}

// scanLines calls use with each row of JSON Lines input and its offset, for as long as use returns true. It
// returns the number of bytes consumed, which leaves out a last row that is still being written. A line over
// the limit is skipped, and reported at the end.
func scanLines(input io.Reader, use func(row gjson.Result, at int64) bool) (read int64, err error) {
	lines, release := buffer(input)
	defer release()
	// headroom is ballast for the garbage collector. Rows are garbage at once, and collecting a heap of 4 MiB
	// each time it fills takes a third of the time of a long transcript.
	var headroom []byte
	defer func() { runtime.KeepAlive(headroom) }()
	var long []byte
	var skipped error
	for size := int64(0); ; {
		line, err := lines.ReadSlice('\n')
		size += int64(len(line))
		if err == bufio.ErrBufferFull || len(long) > 0 {
			if size <= maxPayload {
				long = append(long, line...)
			}
			line = long
			if err == bufio.ErrBufferFull {
				continue
			}
		}
		if err != nil && err != io.EOF {
			return read, err
		}
		row := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		// A crash tears the last line, so that one alone is worth validating in full.
		if size > maxPayload {
			row, skipped = nil, errLongLine
		} else if err == io.EOF && !gjson.ValidBytes(row) {
			return read, skipped
		}
		if read > 4<<20 && headroom == nil {
			headroom = make([]byte, 8<<20)
		}
		more := !bytes.HasSuffix(row, []byte("}")) || use(gjson.ParseBytes(row), read)
		read, size, long = read+size, 0, long[:0]
		if !more || err == io.EOF {
			return read, skipped
		}
	}
}

var zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}

// isDocument reports whether start begins one indented JSON object rather than lines of them.
func isDocument(start []byte) bool {
	rest, opened := bytes.CutPrefix(bytes.TrimLeft(start, "\uFEFF \t\r\n"), []byte("{"))
	return opened && bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r"), []byte("\n"))
}

// scanRows is scanLines for a transcript in any form: also compressed with zstd, or as one JSON document.
func scanRows(input io.Reader, use func(row gjson.Result, at int64) bool) error {
	const peek = 64
	buffered, release := buffer(input)
	defer release()
	input = buffered
	// Peek fails on short input, which is fine. A read error is left to the reads that follow.
	if start, _ := buffered.Peek(peek); bytes.HasPrefix(start, zstdMagic) {
		unpacked, err := zstd.NewReader(buffered, zstd.WithDecoderMaxMemory(2*maxPayload))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		input = unpacked
	}
	text, release := buffer(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	defer release()
	if start, _ := text.Peek(peek); !isDocument(start) {
		_, err := scanLines(text, use)
		return err
	}
	document, err := io.ReadAll(io.LimitReader(text, maxPayload+1))
	if len(document) > maxPayload {
		return errors.New("it is one document of over 64 MiB")
	}
	if err == nil && gjson.ValidBytes(document) {
		use(gjson.ParseBytes(document), 0)
	}
	return err
}

// Fields returns the values of up to eight keys of an object, in their order. It reads
// the object once, where each Get would read it again.
func Fields(object gjson.Result, keys ...string) (values [8]gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		if i := slices.Index(keys, key.Str); i >= 0 {
			values[i] = value
		}
		return true
	})
	return values
}
