package redact

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/model/secret"
	"bach/format"
)

// Unlike the walk in json.go, the code in this file knows the schema of a snapshot or a state. Its errors
// from sjson are dropped: that fails only on a malformed path or value, and all are built here.

// dropSessions empties the records of silenced sessions in a snapshot or a state,
// and removes the notes that they wrote and the files that they edited.
func (rules Rules) dropSessions(data []byte) (_ []byte, places []string) {
	mentioned := func(r Rule) bool {
		return slices.ContainsFunc(r.Sessions(), func(id string) bool { return bytes.Contains(data, []byte(id)) })
	}
	if !slices.ContainsFunc(rules, mentioned) {
		return data, nil
	}
	empty := func(path string, blank bool) {
		if old := gjson.GetBytes(data, path); !old.Exists() || old.Raw == `""` {
			return
		}
		places = append(places, "/"+strings.ReplaceAll(path, ".", "/"))
		if blank {
			data, _ = sjson.SetBytes(data, path, "")
		} else {
			data, _ = sjson.DeleteBytes(data, path)
		}
	}
	for _, list := range []string{"sessions", "snapshot_data.sessions"} {
		for i, id := range gjson.GetBytes(data, list+".#.id").Array() {
			if path := fmt.Sprintf("%s.%d.", list, i); rules.Silences(id.Str) {
				empty(path+"goal", true)
				empty(path+"reply", true)
				empty(path+"prompts", false)
				empty(path+"changes", false)
				empty(path+"trail", false)
				empty(path+"trail_before", false)
				empty("about", false)
			}
		}
	}
	for _, list := range []string{"work", "snapshot_data.work"} {
		for i, piece := range gjson.GetBytes(data, list).Array() {
			if id, _, _ := strings.Cut(piece.Get("id").Str, "+"); rules.Silences(id) {
				empty(fmt.Sprint(list, ".", i, ".title"), true)
			}
			for _, kept := range []string{"said", "said_in", "asides"} {
				for j, words := range slices.Backward(piece.Get(kept).Array()) {
					if rules.Silences(words.Get("session_id").Str) {
						empty(fmt.Sprint(list, ".", i, ".", kept, ".", j), false)
					}
				}
			}
			if rules.silencesPartOf(piece, gjson.GetBytes(data, strings.TrimSuffix(list, "work")+"sessions")) {
				empty(fmt.Sprint(list, ".", i, ".files"), false)
			}
		}
	}
	for _, list := range []string{"active_files", "working_memory"} {
		for i, item := range slices.Backward(gjson.GetBytes(data, list).Array()) {
			if !rules.Silences(item.Get("session_id").Str) {
				continue
			}
			empty(fmt.Sprint(list, ".", i), false)
			if list == "working_memory" {
				empty(fmt.Sprint("snapshot_data.recent_memory.", i), false)
			}
		}
	}
	if rules.Silences(gjson.GetBytes(data, "session_id").Str) {
		empty("notes", true)
		for _, key := range []string{"snapshot_data.changes", "edits_id", "edits_from"} {
			empty(key, false)
		}
		manual := gjson.GetBytes(data, "snapshot_type").Str == string(format.Manual)
		name := gjson.GetBytes(data, "name").Str
		if name != "" && name != secret.Masked && manual {
			data, _ = sjson.SetBytes(data, "name", secret.Masked)
			places = append(places, "/name")
		}
	}
	return data, places
}

// silencesPartOf reports whether any session that has been in a piece is silenced.
func (rules Rules) silencesPartOf(piece, sessions gjson.Result) bool {
	id := piece.Get("id").Str
	first, _, _ := strings.Cut(id, "+")
	return rules.Silences(first) ||
		slices.ContainsFunc(piece.Get("past").Array(), func(past gjson.Result) bool { return rules.Silences(past.Str) }) ||
		slices.ContainsFunc(sessions.Array(), func(x gjson.Result) bool {
			return x.Get("work").Str == id && rules.Silences(x.Get("id").Str)
		})
}

// keepIdentities gives each masked note the identity that it had. A deletion on
// another machine would miss it otherwise.
func keepIdentities(before, after []byte, places []string) []byte {
	var notes, masked []gjson.Result
	// Backward, so that an insertion does not shift the offsets still to be used.
	for _, place := range slices.Backward(places) {
		i, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(place, "/working_memory/"), "/content"))
		if err != nil || i < 0 {
			continue
		}
		if notes == nil {
			notes = gjson.GetBytes(before, "working_memory").Array()
			masked = gjson.GetBytes(after, "working_memory").Array()
		}
		if i >= min(len(notes), len(masked)) {
			continue
		}
		note, old := new(format.Note), notes[i]
		if masked[i].IsObject() && !old.Get("uid").Exists() && json.Unmarshal([]byte(old.Raw), note) == nil {
			after = slices.Insert(after, masked[i].Index+1, []byte(`"uid": "`+note.Identity()+`",`)...)
		}
	}
	return after
}
