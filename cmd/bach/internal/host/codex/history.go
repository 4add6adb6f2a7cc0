package codex

import (
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

// An origin says where a file's history is. When the user edits an earlier message or
// forks, Codex starts a new file that has only what follows.
type origin struct {
	Session string `json:"session"`
	Began   string `json:"began"` // the file's time, in a form that sorts
	Base    string `json:"base"`  // the ID that ends the name of the file it goes on from
	End     int64  `json:"end"`   // the ordinal of the base's first row that is not inherited
}

func originOf(header gjson.Result) origin {
	base := header.Get("history_base")
	if !base.IsObject() {
		return origin{}
	}
	return origin{
		Session: strings.Clone(header.Get("id").Str), Began: strings.Clone(header.Get("timestamp").Str),
		Base: strings.Clone(base.Get("thread_id").Str), End: base.Get("end_ordinal_exclusive").Int(),
	}
}

// A history reads the files that came before a transcript, as if they were its first rows.
type history struct {
	reader  *reader
	feed    *host.Feed
	unread  []host.Found // a file is read once, even if headers point in a circle
	prompts []int64      // the ordinal of each turn that has not been undone
}

// readBefore reads what came before a file. A base that is gone leaves only the file's own turns.
func (h *history) readBefore(from origin) {
	// The trail may have the withdrawn turns already, so they are read and then rewound.
	if path := h.previous(from); path != "" {
		h.read(path, math.MaxInt64)
		kept, _ := slices.BinarySearch(h.prompts, from.End)
		h.reader.rewind(h.feed, len(h.prompts)-kept)
		h.prompts = h.prompts[:kept]
		return
	}
	isBase := func(file host.Found) bool {
		return strings.HasSuffix(strings.TrimSuffix(file.Path, ".zst"), from.Base+".jsonl")
	}
	if i := slices.IndexFunc(h.unread, isBase); i >= 0 {
		h.read(h.unread[i].Path, from.End)
	}
}

// previous returns the file that the session was in before an edit, or "" for a fork.
func (h *history) previous(from origin) (path string) {
	const headerRoom = 1 << 20
	latest := ""
	for _, file := range h.unread {
		if id, _ := nameOf(file.Path); id != from.Session {
			continue
		}
		eachRow(file.Path, headerRoom, func(row gjson.Result) {
			if row.Get("type").Str != "session_meta" {
				return
			}
			if began := row.Get("payload.timestamp").Str; latest < began && began < from.Began {
				path, latest = file.Path, began
			}
		})
	}
	return path
}

// read takes in a file's rows before the ordinal end.
func (h *history) read(path string, end int64) {
	h.unread = slices.DeleteFunc(h.unread, func(file host.Found) bool { return file.Path == path })
	eachRow(path, math.MaxInt64, func(row gjson.Result) {
		switch ordinal := row.Get("ordinal").Int(); {
		case row.Get("type").Str == "session_meta":
			if from := originOf(row.Get("payload")); from.Base != "" {
				h.readBefore(from)
			}
		case ordinal < end:
			h.reader.Row(h.feed, row)
			h.prompts = h.prompts[:min(len(h.prompts), h.reader.Turns)]
			if len(h.prompts) < h.reader.Turns {
				h.prompts = append(h.prompts, ordinal)
			}
		}
	})
}

type rowFunc func(gjson.Result)

func (use rowFunc) Row(_ *host.Feed, row gjson.Result) { use(row) }

// eachRow calls use with the rows in the first bytes of a transcript, compressed or not.
// What cannot be read is left out, as the later file is worth having without it.
func eachRow(path string, bytes int64, use rowFunc) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	plain := &host.Host{Owns: func(gjson.Result) bool { return true }, NewReader: func() host.Reader { return use }}
	host.Read([]*host.Host{plain}, io.LimitReader(file, bytes), path, host.Setting{})
}
