package redact

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"bach/format"
)

// All stored free text is walked here. It is every string but those under the keys
// below, so a key that is added later is covered until it is listed.
const (
	storedKeys = " left id uid session_id added_in host host_id status priority snapshot_type " +
		"trigger kind outcome source at " +
		"parent merged was context_hash sha256 settled line head commit continues " +
		"waits_for mode blob base edits_id before trail_before patch_blob " +
		"pack pack_blob words_blob version on_disk line_ends edits_from back_to back_until work " +
		"work_before after stop past operation from "
	// localKeys occur only in the files that stay on one machine.
	localKeys = " saved_digest apart unpaired briefing_owed occasion ref turn key via " +
		"blocks sum stash piece left_here presumed_over tasks process statuses last_reached "
	// fixedObjects have keys of any name, and no free text.
	fixedObjects = " compared hooks_fired informed memory "
)

// Object applies the rules to a snapshot or a row, and returns where they matched
// as JSON pointers. All other bytes stay as they are.
func (rules Rules) Object(data []byte) (out []byte, places []string) {
	return rules.apply(data, storedKeys)
}

// Local is Object for any other file: JSON, JSON lines, or a damaged form of either.
func (rules Rules) Local(data []byte) (out []byte, places []string) {
	return rules.apply(data, storedKeys+localKeys)
}

func (rules Rules) apply(data []byte, fixed string) ([]byte, []string) {
	if len(rules) == 0 {
		return data, nil
	}
	data, silenced := rules.dropSessions(data)
	data, dropped := rules.dropChanges(data)
	out, places := rules.walk(data, fixed)
	return keepIdentities(data, out, places), slices.Concat(silenced, dropped, places)
}

func (rules Rules) walk(data []byte, fixed string) (out []byte, places []string) {
	dec := lenientDecoder(data)
	copied := 0
	keys := []string{""} // by depth; the items of a list have the list's
	for {
		kind, count := dec.StackIndex(dec.StackDepth())
		if dec.PeekKind() != '"' {
			before := int(dec.InputOffset())
			if _, err := dec.ReadToken(); err != nil {
				return rules.finish(data, out, copied, before, places)
			}
			keys = append(keys, keys[len(keys)-1])[:dec.StackDepth()+1]
			continue
		}
		before := int(dec.InputOffset())
		raw, err := dec.ReadValue()
		if err != nil {
			return rules.finish(data, out, copied, before, places)
		}
		key := &keys[len(keys)-1]
		if kind == '{' && count%2 == 0 {
			*key = string(raw[1 : len(raw)-1])
			continue
		}
		if len(raw) < minText+2 || isFixed(keys, fixed) {
			continue
		}
		if masked, changed := rules.value(*key, raw); changed {
			end := int(dec.InputOffset())
			out, copied = append(append(out, data[copied:end-len(raw)]...), masked...), end
			places = append(places, string(dec.StackPointer()))
		}
	}
}

func lenientDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// isFixed reports whether the string under these keys is structural data rather than free text.
func isFixed(keys []string, fixed string) bool {
	among := func(list, key string) bool { return key != "" && strings.Contains(list, " "+key+" ") }
	key := keys[len(keys)-1]
	inFixedObject := func(outer string) bool { return among(fixedObjects, outer) }
	return strings.HasSuffix(key, "_at") || among(fixed, key) || slices.ContainsFunc(keys, inFixedObject)
}

// finish takes what follows the last token as plain text, which it is in a damaged file.
func (rules Rules) finish(data, out []byte, copied, end int, places []string) ([]byte, []string) {
	rest := string(data[end:])
	masked := rules.Text(rest)
	if masked != rest {
		places = append(places, "text that is not JSON")
	}
	if len(places) == 0 {
		return data, nil
	}
	return append(append(out, data[copied:end]...), masked...), places
}

// value masks one JSON string. The mask may be longer than what it hides, but never
// takes a text over a limit.
func (rules Rules) value(key string, raw []byte) (quoted []byte, changed bool) {
	text := string(raw[1 : len(raw)-1])
	if strings.Contains(text, `\`) {
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // invalid bytes are replaced
		text = string(unquoted)
	}
	masked := rules.Text(text)
	if masked == text {
		return nil, false
	}
	if limit := max(len(text), format.MaxText/4); len(masked) > limit {
		masked = strings.ToValidUTF8(masked[:limit], "")
	}
	if key == "name" && utf8.RuneCountInString(masked) > format.MaxName {
		masked = string([]rune(masked)[:format.MaxName])
	}
	quoted, _ = jsontext.AppendQuote(nil, masked) // the only error is for invalid bytes, which are replaced
	return quoted, true
}

// InJSON reports whether a rule matches any string or key of JSON, JSON lines, or a damaged form of either.
func (rules Rules) InJSON(data []byte) bool {
	if len(rules) == 0 {
		return false
	}
	dec := lenientDecoder(data)
	for {
		before := dec.InputOffset()
		token, err := dec.ReadToken()
		if err != nil {
			return rules.InFile(data[before:])
		}
		if token.Kind() == '"' && rules.Match(token.String()) {
			return true
		}
	}
}
