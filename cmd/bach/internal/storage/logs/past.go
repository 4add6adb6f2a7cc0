package logs

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// Retire compacts a log into one record and moves it among the past logs, unless it has
// grown beyond last. One that has no trail and no cursor is removed.
func (d Dir) Retire(name session.Log, last Position) error {
	release, err := d.lock()
	if err != nil {
		return err
	}
	defer release()
	if d.Last(name) != last {
		return nil
	}
	records, _ := d.Trail(name)
	x := d.Session(name)
	e := session.Event{
		Kind: session.Retired, At: x.UpdatedAt, Host: x.Host, Session: x.ID, Branch: x.Branch,
		Record: trail.Fold(records), Line: last.Line, Order: last.Order,
	}
	e.Base.Through = last.Order
	if len(e.Base.Items)+len(e.Ahead) > 0 || e.Cursor != nil {
		data, err := d.encode(&e)
		if err == nil {
			err = d.Past(name).Write(data)
		}
		if err != nil {
			return err
		}
	}
	return d.File(name).Remove()
}

// WasRetired reports whether a log begins with the record of a session that has left a state.
func (d Dir) WasRetired(name session.Log) bool {
	const recent = 8 // records; a session with more since has been in the state again
	n := 0
	for line := range d.backward(name) {
		if n++; startsAs(line, session.Retired) || n > recent {
			return n <= recent
		}
	}
	return false
}

// Session returns the ID, host, branch and last time of a log's session. If no record
// names a host, it has only the ID, as far as the log's name tells it.
func (d Dir) Session(name session.Log) (x format.Session) {
	for line := range d.backward(name) {
		if e, ok := d.decode(line); ok && e.Host != "" {
			return format.Session{ID: e.Session, Host: e.Host, Branch: e.Branch, UpdatedAt: e.At}
		}
	}
	x.ID = string(name[:max(0, strings.LastIndexByte(string(name), '-'))])
	return x
}

// All returns the names of all logs, the past ones too.
func (d Dir) All() []session.Log {
	return slices.Concat(d.Names(), d.names(disk.PastLog))
}
