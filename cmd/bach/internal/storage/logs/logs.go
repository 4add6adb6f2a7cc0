// Package logs keeps an append-only file for each session, with all that its host has
// reported, one record to a line.
//
// A record's order is a sequence number that only grows, so a live state needs one
// number for each log to know what it has yet to replay. Reading takes no lock and
// starts at the end, and so costs no more as a log grows.
package logs

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
	"bach/format/durable"
	"bach/format/filelock"
)

// A Dir is the logs of one .bach.
type Dir struct {
	Home  disk.Dir
	Rules redact.Rules  // applied to all that is read and written
	Wait  time.Duration // for the lock
}

// NameOf returns the name of a session's log. The ID may hold anything.
func NameOf(id string) session.Log {
	readable := strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, id)
	return session.Log(readable[:min(len(readable), 40)] + "-" + format.Sum([]byte(id)).Short())
}

// File returns the file of a log that is in use.
func (d Dir) File(name session.Log) disk.File { return d.Home.File(disk.Log, string(name)) }

// Past returns the file of a log whose session has left the live state.
func (d Dir) Past(name session.Log) disk.File { return d.Home.File(disk.PastLog, string(name)) }

// Names returns the logs that are in use.
func (d Dir) Names() []session.Log { return d.names(disk.Log) }

func (d Dir) names(kind *disk.Kind) (names []session.Log) {
	for _, name := range d.Home.Names(kind) {
		names = append(names, session.Log(name))
	}
	return names
}

// lock is held only briefly, and never while waiting for another lock.
func (d Dir) lock() (release func(), err error) {
	return d.Home.File(disk.Lock, "log").Lock(d.Wait)
}

// Append gives e its order and adds it to its session's log. If another hook file has
// delivered it already, it becomes a [session.Echo]. The record survives a crash of the
// process at once, and a power cut after flush.
func (d Dir) Append(e *session.Event, now time.Time) (flush func() error, err error) {
	name, unflushed := NameOf(e.Session), d.Home.Disk.Unflushed()
	path := d.File(name).Path
	if release, err := d.lock(); err == nil {
		defer release()
	} else if !errors.Is(err, filelock.ErrBusy) { // better to append unlocked than to lose the record
		return nil, err
	}
	if d.isEcho(name, e) {
		*e = session.Event{Kind: session.Echo, At: e.At, Session: e.Session, Digest: e.Digest, Via: e.Via, Line: e.Line}
	}
	if d.File(name).Size() > format.MaxTrail && d.Cursor(name).Kept >= format.MaxTrail {
		e.Heard = slices.DeleteFunc(e.Heard, trail.Dispensable)
	}
	e.Order = max(now.UnixMicro(), d.Last(name).Order+1)
	data, err := d.encode(e)
	if err != nil {
		return nil, err
	}
	err = unflushed.Append(path, data)
	fresh := durable.Absent(err)
	if fresh && d.Past(name).Size() > 0 {
		if err = unflushed.Batch().Move(d.Past(name).Path, path); err == nil {
			err = unflushed.Append(path, data)
		}
	} else if fresh {
		err = unflushed.WriteFile(path, data)
	}
	if err != nil {
		return nil, fmt.Errorf("write the session's log: %w", err)
	}
	return func() error {
		if fresh {
			return d.Home.Disk.Flush(path, filepath.Dir(path), d.Home.Path)
		}
		return d.Home.Disk.Flush(path)
	}, nil
}

// encode puts the newline before a record, so that a torn one does not run into the next.
func (d Dir) encode(e *session.Event) ([]byte, error) {
	if d.Rules.Silences(e.Session) {
		e.Silence()
	}
	data, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	data, _ = d.Rules.Local(data)
	return append([]byte{'\n'}, data...), err
}

// isEcho reports whether another hook file has just delivered e, as when a host runs
// both a project's hooks and the user's. An event that really happens twice is delivered
// twice by each.
func (d Dir) isEcho(name session.Log, e *session.Event) bool {
	const life = 20 * time.Second
	if e.Via == "" {
		return false
	}
	digest, counts := fmt.Appendf(nil, `"digest":%d,`, e.Digest), map[string]int{}
	for line := range d.backTo(name, int64(e.At)*1000-life.Microseconds()) {
		if bytes.Contains(line, digest) {
			counts[gjson.GetBytes(line, "via").Str]++
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(n int) bool { return n > counts[e.Via] })
}
