package redact

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"

	"github.com/tidwall/sjson"

	"bach/format"
)

// CommitsReason is why commits that a rule matches do not travel.
const CommitsReason = "one holds redacted text"

const droppedCommits = "the carried commits"

// InPack reports whether a rule matches anything in one of git's packs, or may do so.
func (rules Rules) InPack(pack []byte) bool {
	if len(rules) == 0 || !bytes.HasPrefix(pack, []byte("PACK")) {
		return false
	}
	found, readable := SearchPack(pack, rules.InFile)
	return found || !readable
}

// SearchPack reports whether match holds for any object in a pack. One that has deltas,
// is damaged or unpacks to more than the limit of an object is not readable.
func SearchPack(pack []byte, match func(object []byte) bool) (found, readable bool) {
	const header, firstDelta = 12, 6
	if len(pack) < header || !bytes.HasPrefix(pack, []byte("PACK")) {
		return false, false
	}
	rest, room := bytes.NewReader(pack[header:]), int64(format.MaxObject)
	for range binary.BigEndian.Uint32(pack[header-4:]) {
		b, err := rest.ReadByte()
		if b>>4&7 >= firstDelta {
			return false, false
		}
		for b&0x80 != 0 && err == nil { // the rest of its size
			b, err = rest.ReadByte()
		}
		r, err := zlib.NewReader(rest)
		if err != nil {
			return false, false
		}
		object, err := io.ReadAll(io.LimitReader(r, room))
		room -= int64(len(object))
		if err != nil || room == 0 {
			return false, false
		}
		if match(object) {
			return true, true
		}
	}
	return false, true
}

func dropCommits(snapshot []byte) []byte {
	// sjson fails only on a malformed path or value, and these are constant.
	const at = "snapshot_data.changes."
	snapshot, _ = sjson.DeleteBytes(snapshot, at+"pack")
	snapshot, _ = sjson.DeleteBytes(snapshot, at+"pack_blob")
	snapshot, _ = sjson.SetBytes(snapshot, at+"withheld", CommitsReason)
	return snapshot
}
