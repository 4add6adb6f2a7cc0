package redact

import (
	"encoding/binary"
	"slices"
	"strings"

	"bach/format"
)

// Where bach has shortened a text, the cut may run through a string that is redacted later. Chunks and ends
// let a rule match the fragments.
const (
	chunkSize = 64
	endSize   = 8
)

// Ends are short hashes of a text's first and last bytes, with too few bits to reveal them.
type Ends struct {
	Length int    `json:"length"`
	First  uint32 `json:"first"`
	Last   uint32 `json:"last"`
}

func endsOf(salt, text string) Ends {
	first, last := text[:min(len(text), endSize)], text[max(0, len(text)-endSize):]
	return Ends{len(text), shortHash(salt, first), shortHash(salt, last)}
}

func shortHash(salt, end string) uint32 {
	sum := format.Sum([]byte(salt + end))
	return binary.BigEndian.Uint32(sum[:]) >> 8
}

// atCuts adds the fragments of the rules' texts on either side of each "…", given the whole chunks that
// have been found.
func (rules Rules) atCuts(text string, found []span) []span {
	for at := 0; strings.Contains(text[at:], "…"); {
		mark := at + strings.Index(text[at:], "…")
		at = mark + len("…")
		before, after := len(strings.TrimRight(text[:mark], "[ \n")), len(text)-len(strings.TrimLeft(text[at:], "] \n"))
		for _, s := range found {
			if s.to-s.from >= chunkSize && s.to < before && before-s.to < chunkSize {
				found = append(found, span{s.to, before})
			}
			if s.to-s.from >= chunkSize && s.from > after && s.from-after < chunkSize {
				found = append(found, span{after, s.from})
			}
		}
		for _, r := range rules {
			for n := endSize; n <= 2*chunkSize && len(r.Ends) > 0; n++ {
				left := func(bitsOf func(Ends) uint32, end string) bool {
					sum := shortHash(r.Salt, end)
					return slices.ContainsFunc(r.Ends, func(e Ends) bool { return n < e.Length && bitsOf(e) == sum })
				}
				if n <= before && left(func(e Ends) uint32 { return e.First }, text[before-n:][:endSize]) {
					found = append(found, wholeRunes(text, span{before - n, before}))
				}
				if after+n <= len(text) &&
					left(func(e Ends) uint32 { return e.Last }, text[after+n-endSize:][:endSize]) {
					found = append(found, wholeRunes(text, span{after, after + n}))
				}
			}
		}
	}
	return found
}
