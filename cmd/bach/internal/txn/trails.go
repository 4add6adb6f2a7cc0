package txn

import (
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/storage/logs"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Trails gives the trails of a line's sessions, from their logs and from stored parts. It reads each once.
type Trails struct {
	project   *project.Project
	state     *session.State
	detached  bool                      // the state is not the line's, and the logs do not bear on it
	unlogged  map[string][]trail.Record // by session, in a transaction that writes nothing
	flattened map[string][]format.Entry
	tails     map[string]*tail
}

func newTrails(p *project.Project, s *session.State) *Trails {
	return &Trails{
		project: p, state: s,
		unlogged: map[string][]trail.Record{}, flattened: map[string][]format.Entry{}, tails: map[string]*tail{},
	}
}

// ReadAhead does while git is at work what a save or a briefing is likely to need next:
// it reads the trail of the last session that has had a prompt.
func (t *Trails) ReadAhead() {
	if i := slices.IndexFunc(t.state.Sessions, func(x session.Session) bool { return x.Goal != "" }); i >= 0 {
		t.Abridged(t.state.Sessions[i])
	}
}

// records returns what makes up a session's trail, and the order of the last that is logged.
func (t *Trails) records(id string) (records []trail.Record, last int64) {
	if !t.detached && !t.project.Home.Rules.Silences(id) {
		records, last = t.project.Logs().Trail(logs.NameOf(id))
	}
	return append(records, t.unlogged[id]...), last
}

func (t *Trails) fold(id string) trail.Record {
	records, last := t.records(id)
	all := trail.Fold(records)
	all.Base.Through = last
	return all
}

// cursor returns how far a session's transcript has been read.
func (t *Trails) cursor(id string) trail.Cursor {
	for _, r := range slices.Backward(t.unlogged[id]) {
		if r.Cursor != nil {
			return *r.Cursor
		}
	}
	return t.project.Logs().Cursor(logs.NameOf(id))
}

// Whole returns all that is here of a session's trail.
func (t *Trails) Whole(x session.Session) []format.Entry {
	logged := t.logged(x.ID)
	switch {
	case len(logged) == 0:
		return t.project.StoredTrail(x)
	case x.TrailBefore.IsZero():
		return logged
	}
	joined := trail.Of(logged)
	joined.Join(t.project.StoredTrail(x))
	return joined.Entries()
}

// Steps is Whole with the keys that find each step in its transcript, as far as the log has them.
func (t *Trails) Steps(x session.Session) []*trail.Item {
	records, _ := t.records(x.ID)
	if steps := trail.Sum(records).Steps(); len(steps) > 0 && x.TrailBefore.IsZero() {
		return steps
	}
	stored := trail.Of(t.Whole(x))
	return stored.Steps()
}

func (t *Trails) logged(id string) []format.Entry {
	if t.flattened[id] == nil {
		records, _ := t.records(id)
		t.flattened[id] = trail.Flatten(records)
	}
	return t.flattened[id]
}

// forget drops what has been worked out of a session's log.
func (t *Trails) forget(id string) {
	delete(t.flattened, id)
	delete(t.tails, id)
}

// A tail is the part of a trail that is not stored in blobs yet, with an outline of the rest.
type tail struct {
	trail.Shortcut    // zero if it is all of the trail
	folded            trail.Record
	entries, abridged []format.Entry
}

// tail takes a shortcut only while a snapshot keeps its parts from being removed.
func (t *Trails) tail(id string) *tail {
	if t.tails[id] != nil {
		return t.tails[id]
	}
	var records []trail.Record
	var last int64
	if len(t.unlogged[id]) == 0 && !t.detached && !t.project.Home.Rules.Silences(id) {
		records, last = t.project.Logs().End(logs.NameOf(id), func(s trail.Shortcut) bool {
			folder := t.project.Folder()
			return s.Steps > 0 && s.Rules == len(t.project.Home.Rules) && folder.HasBlob(s.Before) &&
				folder.Has(t.state.Parent)
		})
	} else {
		records, last = t.records(id)
	}
	e := &tail{folded: trail.Fold(records)}
	if len(records) > 0 && records[0].Shortcut != nil {
		e.Shortcut = *records[0].Shortcut
	}
	e.folded.Base.Through, e.Rules = last, len(t.project.Home.Rules)
	e.entries = trail.Flatten([]trail.Record{e.folded})
	t.tails[id] = e
	return e
}

// Abridged is the [session.TrailFunc] of briefings and saves. Its entries are numbered.
func (t *Trails) Abridged(x session.Session) []format.Entry {
	e := t.tail(x.ID)
	if len(e.entries) == 0 || !x.TrailBefore.IsZero() {
		return trail.Abridge(trail.Numbered(t.Whole(x), 0))
	}
	if e.abridged == nil {
		e.abridged = trail.Abridge(slices.Concat(e.Outline, trail.Numbered(e.entries, e.Steps)))
	}
	return e.abridged
}
