package redact

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/format"
)

// Moves maps the old hash of each blob that the rules changed to its new one, or to zero if it was deleted.
type Moves map[format.Hash]format.Hash

// Now returns the hash that a blob has after all its moves.
func (m Moves) Now(h format.Hash) format.Hash {
	for range len(m) { // bounded, in case an edited file has a cycle
		next, moved := m[h]
		if !moved {
			break
		}
		h = next
	}
	return h
}

// IsPart tells a part of a trail from any other blob.
func IsPart(blob []byte) bool {
	return bytes.HasPrefix(blob, []byte("{")) && gjson.GetBytes(blob, "session_id").Exists()
}

// Blob applies the rules to a blob, and returns where they matched. It returns nil for one that must be
// deleted: a silenced session's part, or a patch, where a mask would end up in a file.
func (rules Rules) Blob(blob []byte) (out []byte, places []string) {
	switch {
	case rules.InPack(blob):
		return nil, []string{droppedCommits}
	case !IsPart(blob) && rules.InChange(format.Change{Patch: string(blob)}):
		return nil, []string{"a carried edit"}
	case !IsPart(blob):
		return blob, nil
	case rules.Silences(gjson.GetBytes(blob, "session_id").Str):
		return nil, []string{"all of it"}
	}
	return rules.walk(blob, storedKeys)
}

// Snapshot is Object for a whole snapshot. It also updates the snapshot's references to blobs that have moved.
func (rules Rules) Snapshot(data []byte, moves Moves) (out []byte, places []string) {
	out, places = rules.Object(data)
	for i := 0; len(moves) > 0 && i < int(gjson.GetBytes(out, "snapshot_data.sessions.#").Int()); i++ {
		key := fmt.Sprintf("snapshot_data.sessions.%d.trail_before", i)
		if h := hashAt(out, key); moves.Now(h) != h {
			out, _ = sjson.SetBytes(out, key, moves.Now(h)) // the key is there
			places = append(places, fmt.Sprintf("/snapshot_data/sessions/%d/trail", i))
		}
	}
	if len(moves) > 0 {
		for i, piece := range gjson.GetBytes(out, "snapshot_data.work").Array() {
			for j, words := range piece.Get("said_in").Array() {
				if h := hashAt([]byte(words.Raw), "words_blob"); moves.Now(h) != h {
					out, _ = sjson.SetBytes(out, fmt.Sprintf("snapshot_data.work.%d.said_in.%d.words_blob", i, j), moves.Now(h))
					places = append(places, fmt.Sprintf("/snapshot_data/work/%d/said", i))
				}
			}
		}
		var dropped []string
		out, dropped = rules.dropFiles(out, func(file gjson.Result) bool {
			h := hashAt([]byte(file.Raw), "patch_blob")
			return moves.Now(h) != h
		})
		places = append(places, dropped...)
	}
	if pack := hashAt(out, "snapshot_data.changes.pack_blob"); moves.Now(pack) != pack {
		out, places = dropCommits(out), append(places, droppedCommits)
	}
	return out, places
}

func hashAt(data []byte, key string) format.Hash {
	h, _ := format.ParseHash(gjson.GetBytes(data, key).Str) // a missing or invalid hash is zero, which names no blob
	return h
}

// SilencedBlobs returns the carried files and commits of a snapshot that a silenced session saved.
func (rules Rules) SilencedBlobs(snapshot []byte) (blobs []format.Hash) {
	if !rules.Silences(gjson.GetBytes(snapshot, "session_id").Str) {
		return nil
	}
	for _, file := range gjson.GetBytes(snapshot, "snapshot_data.changes.files").Array() {
		blobs = append(blobs, hashAt([]byte(file.Raw), "patch_blob"))
	}
	return slices.DeleteFunc(append(blobs, hashAt(snapshot, "snapshot_data.changes.pack_blob")), format.Hash.IsZero)
}

// Anywhere reports whether a rule matches content of any kind that bach writes.
func (rules Rules) Anywhere(data []byte) bool {
	if start := bytes.TrimSpace(data); !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		return rules.InPack(data) || rules.InChange(format.Change{Patch: string(data)})
	}
	_, silenced := rules.dropSessions(data)
	_, carried := rules.dropChanges(data)
	silencedPart := gjson.GetBytes(data, "entries").Exists() && rules.Silences(gjson.GetBytes(data, "session_id").Str)
	return len(silenced)+len(carried) > 0 || silencedPart || rules.InJSON(data)
}
