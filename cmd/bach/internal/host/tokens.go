package host

import (
	"bytes"
	"io"
	"os"

	"github.com/tidwall/gjson"
)

// Tokens returns the size of the last model request in a host's transcript, or
// nil. It reads from the end, and gives up after 32 MiB.
func Tokens(hostName, path string) *int64 {
	h, err := Named(hostName)
	if err != nil {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	for window := int64(64 << 10); window <= 32<<20; window *= 8 {
		start := max(0, info.Size()-window)
		tail := make([]byte, info.Size()-start)
		if _, err := f.ReadAt(tail, start); err != nil && err != io.EOF {
			return nil
		}
		if tokens := h.lastTokens(tail); tokens > 0 {
			return &tokens
		}
		if start == 0 {
			break
		}
	}
	return nil
}

// lastTokens passes over lines that the window or a crash has cut.
func (h *Host) lastTokens(tail []byte) int64 {
	for len(tail) > 0 {
		cut := bytes.LastIndexByte(tail, '\n')
		if line := tail[cut+1:]; bytes.Contains(line, []byte("tokens")) && gjson.ValidBytes(line) {
			if tokens := h.tokens(gjson.ParseBytes(line)); tokens > 0 {
				return tokens
			}
		}
		tail = tail[:max(cut, 0)]
	}
	return 0
}
