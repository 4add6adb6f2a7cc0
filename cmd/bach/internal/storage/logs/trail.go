package logs

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// Trail returns the records that make up a session's trail, and the order of the last.
func (d Dir) Trail(name session.Log) (records []trail.Record, last int64) {
	return d.End(name, func(trail.Shortcut) bool { return false })
}

// End is Trail from the last shortcut on, if usable accepts that and it is still valid:
// no later record changes the entries that it skips.
func (d Dir) End(name session.Log, usable func(trail.Shortcut) bool) (records []trail.Record, last int64) {
	var base *trail.Record
	holds := true
	for line := range d.backward(name) {
		pos, whole := positionOf(line)
		last = max(last, pos.Order)
		if base != nil && (!whole || pos.Order <= base.Base.Through) {
			break
		}
		r, ok := d.recordOf(line)
		switch {
		case !ok:
		case r.Base == nil:
			records, holds = append(records, r), holds && !r.Reaches()
		case base != nil:
		case r.Shortcut == nil, holds && usable(*r.Shortcut):
			base = &r
		default:
			holds = false
		}
	}
	if base != nil && base.Shortcut != nil && !holds { // a hook invalidated the shortcut while it was being made
		return d.Trail(name)
	}
	if base != nil {
		records = append(records, *base)
	}
	slices.Reverse(records)
	return records, last
}

// recordOf decodes only the keys of a line that affect the trail, which come last. It reports
// false if there are none. A key's quotes cannot occur inside a JSON string.
func (d Dir) recordOf(line []byte) (r trail.Record, ok bool) {
	if len(d.Rules) > 0 {
		e, ok := d.decode(line)
		return e.Record, ok
	}
	start := len(line)
	keys := []string{`,"base":`, `,"more":`, `,"heard":`, `,"restart":`, `,"read":`, `,"ahead":`, `,"cursor":`}
	for _, key := range keys {
		if at := bytes.Index(line[:start], []byte(key)); at >= 0 {
			start = at
		}
	}
	return r, start < len(line) && format.CheckLists(line) == nil &&
		json.Unmarshal(append([]byte{'{'}, line[start+1:]...), &r) == nil
}
