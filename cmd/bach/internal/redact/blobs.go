package redact

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/format"
)

// Moves has the hash that each blob has under the rules, for those that they have
// changed. That of one which is gone is zero.
type Moves map[format.Hash]format.Hash

// Now returns the hash that a blob has after all its moves.
func (m Moves) Now(h format.Hash) format.Hash {
	for range len(m) { // which ends a cycle in a file that was edited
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

// Blob applies the rules to a blob, and returns where they matched. It returns nil for
// one that has to go: a silenced session's part, or a patch, where a mask would end up in a file.
func (rules Rules) Blob(blob []byte) (out []byte, places []string) {
	switch {
	case !IsPart(blob) && rules.InChange(format.Change{Patch: string(blob)}):
		return nil, []string{"a carried edit"}
	case !IsPart(blob):
		return blob, nil
	case rules.Silences(gjson.GetBytes(blob, "session_id").Str):
		return nil, []string{"all of it"}
	}
	return rules.walk(blob, storedKeys)
}

// Snapshot is Object for a whole snapshot, which then names its blobs as they are
// after the moves. told returns the entries up to the end of a part.
func (rules Rules) Snapshot(data []byte, moves Moves, told func(format.Hash) []format.Entry) (out []byte, places []string) {
	out, places = rules.Object(data)
	for i := 0; len(moves) > 0 && i < int(gjson.GetBytes(out, "snapshot_data.sessions.#").Int()); i++ {
		key := fmt.Sprintf("snapshot_data.sessions.%d.trail_before", i)
		if h := hashAt(out, key); moves.Now(h) != h {
			out, _ = sjson.SetBytes(out, key, moves.Now(h)) // the key is there
			places = append(places, fmt.Sprintf("/snapshot_data/sessions/%d/trail", i))
		}
	}
	if len(moves) > 0 {
		var dropped []string
		out, dropped = rules.dropFiles(out, func(file gjson.Result) bool {
			h := hashAt([]byte(file.Raw), "patch_blob")
			return moves.Now(h) != h
		})
		places = append(places, dropped...)
	}
	if slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(place, "/snapshot_data/sessions/") }) {
		out = mendCuts(out, told)
	}
	return out, places
}

func hashAt(data []byte, key string) format.Hash {
	h, _ := format.ParseHash(gjson.GetBytes(data, key).Str)
	return h
}

// mendCuts sees to the texts that are cut from a trail in which a rule has matched.
// One may end in the first part of the text, which no rule finds.
func mendCuts(data []byte, told func(format.Hash) []format.Entry) []byte {
	sessions := gjson.GetBytes(data, "snapshot_data.sessions").Array()
	texts := sync.OnceValue(func() (all []string) {
		for _, x := range sessions {
			for _, text := range x.Get("trail.#.text").Array() {
				all = append(all, text.Str)
			}
			for _, e := range told(hashAt([]byte(x.Raw), "trail_before")) {
				all = append(all, e.Text)
			}
		}
		return all
	})
	intact := func(cut string, shape func(string) string) bool {
		return slices.ContainsFunc(texts(), func(text string) bool { return strings.HasPrefix(shape(text), strings.TrimSuffix(cut, "…")) })
	}
	asIs := func(text string) string { return text }
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if about := gjson.GetBytes(data, "about").Str; strings.Contains(about, "…") && !intact(about, oneLine) {
		data, _ = sjson.DeleteBytes(data, "about")
	}
	for i, x := range sessions {
		for _, key := range []string{"goal", "reply", "prompts.0", "prompts.1", "prompts.2"} {
			cut, long := strings.CutSuffix(x.Get(key).Str, "…")
			if !long || !x.Get("trail").Exists() || intact(cut, asIs) {
				continue
			}
			// It keeps as much as some text of the trail still starts with.
			keep := sort.Search(len(cut), func(n int) bool { return !intact(cut[:n+1], asIs) })
			data, _ = sjson.SetBytes(data, fmt.Sprintf("snapshot_data.sessions.%d.%s", i, key), strings.ToValidUTF8(cut[:keep], "")+"…")
		}
	}
	return data
}
