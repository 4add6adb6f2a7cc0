package pi

import (
	"hash/crc32"
	"slices"
	"strings"
)

// A branch is the path from the root of a session's tree to its last row. The only sign of a move in the tree
// is a row whose parent is further up.
type branch []turn

// A turn is a prompt and the rows after it, which are known by a checksum of their
// ID. The rows before the first prompt are a turn without one.
type turn struct {
	Prompt string   `json:"p,omitempty"`
	Rows   []uint32 `json:"r"`
}

// A branch is stored at each reading, so of older turns it keeps only the end,
// where most moves go.
const (
	rewindable  = 24 // turns
	recentTurns = 4
	recentRows  = 64
	olderRows   = 4
)

func checksum(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// moveTo makes a row the last, or none for "". It returns the first prompt that this abandons, if any.
func (b *branch) moveTo(id string) (abandoned string) {
	turns, row := *b, checksum(id)
	kept := len(turns)
	for kept > 0 && !slices.Contains(turns[kept-1].Rows, row) {
		kept--
	}
	if kept == 0 && id != "" { // too far back, or on another branch
		return ""
	}
	*b = turns[:kept]
	if i := slices.IndexFunc(turns[kept:], func(t turn) bool { return t.Prompt != "" }); i >= 0 {
		return turns[kept+i].Prompt
	}
	return ""
}

func (b *branch) open(prompt string) {
	if old := len(*b) - recentTurns; old >= 0 {
		(*b)[old].Rows = last((*b)[old].Rows, olderRows)
	}
	*b = append(last(*b, rewindable), turn{Prompt: strings.Clone(prompt)})
}

func (b *branch) add(id string) {
	if len(*b) == 0 {
		b.open("")
	}
	t := &(*b)[len(*b)-1]
	t.Rows = append(last(t.Rows, recentRows), checksum(id))
}
