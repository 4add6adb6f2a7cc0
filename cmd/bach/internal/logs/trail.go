package logs

import (
	"slices"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/trail"
)

// Trail returns the records that make up a session's trail, and the order of the last.
func (d Dir) Trail(name session.Log) (records []trail.Record, last int64) {
	var base *trail.Record
	for line := range d.backward(name) {
		place, whole := placeOf(line)
		last = max(last, place.Order)
		if base != nil && (whole && place.Order <= base.Base.Through || !whole) {
			break
		}
		if e, ok := d.decode(line); ok && e.Base == nil {
			records = append(records, e.Record)
		} else if ok && base == nil {
			base = &e.Record
		}
	}
	if base != nil {
		records = append(records, *base)
	}
	slices.Reverse(records)
	return records, last
}
