package redact

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"bach/format"
)

// What is here knows the shape of a snapshot or a state, where the walk does not.

// dropSessions empties the records of silenced sessions in a snapshot or a state,
// and removes the notes that they wrote and the files that they edited.
func (rules Rules) dropSessions(data []byte) (_ []byte, places []string) {
	if !slices.ContainsFunc(rules, func(r Rule) bool { return r.Session != "" && bytes.Contains(data, []byte(r.Session)) }) {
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
				empty(path+"trail", false)
				empty("about", false)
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
	}
	return data, places
}

// keepIdentities gives each masked note the identity that it had. A deletion on
// another machine would miss it otherwise.
func keepIdentities(before, after []byte, places []string) []byte {
	var notes, masked []gjson.Result
	// From the last on, so that the places of the others stay as they are.
	for _, place := range slices.Backward(places) {
		i, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(place, "/working_memory/"), "/content"))
		if err != nil || i < 0 {
			continue
		}
		if notes == nil {
			notes, masked = gjson.GetBytes(before, "working_memory").Array(), gjson.GetBytes(after, "working_memory").Array()
		}
		if i >= min(len(notes), len(masked)) {
			continue
		}
		if note, old := new(format.Note), notes[i]; masked[i].IsObject() && !old.Get("uid").Exists() && json.Unmarshal([]byte(old.Raw), note) == nil {
			after = slices.Insert(after, masked[i].Index+1, []byte(`"uid": "`+note.Identity()+`",`)...)
		}
	}
	return after
}

// mendCuts sees to the texts that are cut from a trail in which a rule has matched.
// One may end in the first part of the text, which no rule finds.
func mendCuts(data []byte, places []string) []byte {
	if !slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(place, "/snapshot_data/sessions/") }) {
		return data
	}
	texts := gjson.GetBytes(data, "snapshot_data.sessions.#.trail.#.text|@flatten").Array()
	intact := func(cut string, shape func(string) string) bool {
		return slices.ContainsFunc(texts, func(text gjson.Result) bool {
			return strings.HasPrefix(shape(text.Str), strings.TrimSuffix(cut, "…"))
		})
	}
	if !intact(gjson.GetBytes(data, "about").Str, func(text string) string { return strings.Join(strings.Fields(text), " ") }) {
		data, _ = sjson.DeleteBytes(data, "about")
	}
	for i, x := range gjson.GetBytes(data, "snapshot_data.sessions").Array() {
		for _, key := range []string{"goal", "reply", "prompts.0", "prompts.1", "prompts.2"} {
			cut, long := strings.CutSuffix(x.Get(key).Str, "…")
			if !long || !x.Get("trail").Exists() || intact(cut, strings.Clone) {
				continue
			}
			// It keeps as much as some text of the trail still starts with.
			keep := sort.Search(len(cut), func(n int) bool { return !intact(cut[:n+1], strings.Clone) })
			data, _ = sjson.SetBytes(data, fmt.Sprintf("snapshot_data.sessions.%d.%s", i, key), strings.ToValidUTF8(cut[:keep], "")+"…")
		}
	}
	return data
}
