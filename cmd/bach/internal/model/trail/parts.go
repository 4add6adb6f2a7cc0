package trail

import "bach/format"

// A trail is stored in parts. Their boundaries depend on the entries alone, so each save, on any machine,
// finds the older parts stored already. Only a backlog is cut otherwise, as each part costs a file and a flush.
const (
	smallPart   = 3 << 10                 // bytes from which a part ends at the end of a turn
	largePart   = 32 << 10                // bytes from which it ends even in mid-turn
	backlogPart = 64 << 10                // bytes from which it ends, in a backlog
	backlog     = backlogPart + largePart // uncut bytes, as when a long transcript is first read
)

// A Part is an encoded [format.Part].
type Part struct {
	Hash format.Hash
	Data []byte
	End  int // the number of entries up to its last
}

// Cut splits the trail of x into full parts, and returns x with the remaining tail. The tail has at least
// the last entry. If the session is over it has only that, unless the rest is too small for a part.
func Cut(x format.Session, over bool) (_ format.Session, parts []Part, err error) {
	entries, from, size, uncut := x.Trail, 0, 0, 0
	for _, e := range entries[:max(0, len(entries)-1)] {
		uncut += Size(e)
	}
	for end := 1; end < len(entries); end++ {
		size += Size(entries[end-1])
		next := entries[end]
		turnEnds := next.Kind == format.StopEntry || entries[end-1].Kind != format.StopEntry && OpensTurn(next)
		last := over && end == len(entries)-1 && size >= smallPart/4
		full := size >= largePart || size >= smallPart && turnEnds
		if uncut >= backlog {
			full = size >= backlogPart
		}
		if !full && !last {
			continue
		}
		uncut -= size
		data, err := format.Marshal(format.Part{SessionID: x.ID, Before: x.TrailBefore, Entries: entries[from:end]})
		if err != nil {
			return x, nil, err
		}
		x.TrailBefore, x.Trail, from, size = format.Sum(data), entries[end:], end, 0
		parts = append(parts, Part{x.TrailBefore, data, end})
	}
	return x, parts, nil
}
