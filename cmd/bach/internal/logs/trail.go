package logs

import (
	"slices"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
)

// Trail returns the records that make up a session's trail, and the order of the last.
func (d Dir) Trail(name session.Log) (records []trail.Record, last int64) {
	return d.End(name, func(trail.Shortcut) bool { return false })
}

// End is Trail from the last shortcut on, if that is usable and still holds.
func (d Dir) End(name session.Log, usable func(trail.Shortcut) bool) (records []trail.Record, last int64) {
	var base *trail.Record
	holds := true
	for line := range d.backward(name) {
		place, whole := placeOf(line)
		last = max(last, place.Order)
		if base != nil && (!whole || place.Order <= base.Base.Through) {
			break
		}
		e, ok := d.decode(line)
		switch {
		case !ok:
		case e.Base == nil:
			records, holds = append(records, e.Record), holds && !e.Reaches()
		case base != nil:
		case e.Shortcut == nil, holds && usable(*e.Shortcut):
			base = &e.Record
		default:
			holds = false
		}
	}
	if base != nil && base.Shortcut != nil && !holds { // by a hook that came while it was being made
		return d.Trail(name)
	}
	if base != nil {
		records = append(records, *base)
	}
	slices.Reverse(records)
	return records, last
}
