package undo

import (
	"fmt"
	"math"
	"slices"
	"time"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A span says which words and tasks to take back: all after a record, or only the turn of a prompt's.
type span struct {
	to      journal.Record
	oneTurn bool
	inTurn  bool // the record is a step, and its turn went on to change more files
	loaded  bool // a snapshot has set the tasks already
}

const never = format.Time(math.MaxInt64)

// of returns the times after which, and up to which, a session's entries are taken back.
func (s span) of(id string, entries []format.Entry) (after, until format.Time) {
	nextTurn := func(from format.Time) format.Time {
		if i := slices.IndexFunc(entries, func(e format.Entry) bool { return trail.OpensTurn(e) && e.At > from }); i >= 0 {
			return entries[i].At - 1
		}
		return never
	}
	switch isOwn := id == s.to.Session; {
	case s.oneTurn && !isOwn:
		return never, never
	case s.oneTurn:
		at := promptTime(entries, s.to)
		return at - 1, nextTurn(at)
	case isOwn && s.to.Kind == journal.Prompt:
		return promptTime(entries, s.to) - 1, never
	case isOwn && !s.inTurn: // all that its turn did stays, and so does what was said of it
		return nextTurn(s.to.At), never
	}
	return s.to.At, never
}

// promptTime returns the time of a record's prompt in a trail, where it may have the transcript's.
func promptTime(entries []format.Entry, r journal.Record) format.Time {
	const mostApart = time.Minute
	at, apart := r.At, mostApart
	for _, e := range entries {
		isIt := e.Kind == format.PromptEntry && session.About(e.Text) == r.About
		if d := e.At.Sub(r.At).Abs(); isIt && d < apart {
			at, apart = e.At, d
		}
	}
	return at
}

// takeBackWords takes back a span's words and tasks, and notes that in the journal. before is the snapshot of
// a state that a load has replaced, if any.
func (r *run) takeBackWords(s span, before format.Hash) error {
	p := r.project
	if p.Home.Exists {
		err := txn.Update(p, txn.Options{}, func(t *txn.Tx) (err error) {
			r.Turns, r.Tasks, err = s.takeBack(t)
			return err
		})
		if err != nil {
			return r.onlyFiles(err)
		}
	}
	r.HasWayBack = r.HasWayBack || r.Turns+r.Tasks > 0 || s.loaded
	j, err := p.Journal(project.ToWrite, project.LongGitTimeout)
	if err != nil {
		return err
	}
	defer j.Close()
	wayBack, _ := parsePoint(r.Undo) // bach has just formatted it
	return j.Append(journal.Record{Rewound: &journal.Rewound{
		To: s.to.Point, WayBack: wayBack, OneTurn: s.oneTurn, Cancels: s.to.Kind == journal.WayBack,
		Turns: r.Turns, Before: before,
	}})
}

func (r *run) onlyFiles(err error) error {
	return fmt.Errorf("the files are back, and bach rewind %s reverses that, but the session is not: %w", r.Undo, err)
}

// takeBack logs the rewind for each session that has gone on within the span. It counts the prompts and the tasks.
func (s span) takeBack(t *txn.Tx) (prompts, tasks int, err error) {
	now := t.Project.Now() + 1 // after the way back, which cancels it
	var owns []func(session.TaskChange) bool
	for _, x := range slices.Clone(t.State.Sessions) {
		entries := t.Trails.Whole(x)
		after, until := s.of(x.ID, entries)
		owns = append(owns, func(c session.TaskChange) bool {
			return after < c.At && c.At <= until && (c.Session == x.ID || c.Session == "" && isInTurn(entries, c.At))
		})
		if trail.LastAt(entries) <= after {
			continue
		}
		for _, e := range trail.WithoutRewound(entries) {
			if e.Kind == format.PromptEntry && after < e.At && e.At <= until {
				prompts++
			}
		}
		rewound := format.Entry{Kind: format.RewoundEntry, At: max(now, after+1, trail.LastAt(entries)), Back: after}
		if s.oneTurn {
			rewound.Until = min(until, rewound.At)
		}
		if err := record(t, x.ID, entries, rewound, s.to.Kind != journal.WayBack); err != nil {
			return 0, 0, err
		}
	}
	if s.loaded {
		return prompts, 0, nil
	}
	return prompts, t.State.RevertTasks(func(c session.TaskChange) bool {
		if c.Reverts {
			return !s.oneTurn && c.At > s.to.At
		}
		return slices.ContainsFunc(owns, func(isOwn func(session.TaskChange) bool) bool { return isOwn(c) })
	}, now), nil
}

// isInTurn reports whether a session was at work at a time, so that a task which changed then was its doing.
func isInTurn(entries []format.Entry, at format.Time) bool {
	const longestSilence = time.Hour // after which it has been killed
	before := slices.DeleteFunc(slices.Clone(entries), func(e format.Entry) bool { return e.At > at })
	return len(before) > 0 && trail.Ending(before).Kind == "" && at.Sub(trail.LastAt(before)) < longestSilence
}

// record logs a rewound entry. With mends, a session that it would leave looking cut off has its turn ended.
func record(t *txn.Tx, id string, entries []format.Entry, rewound format.Entry, mends bool) error {
	isCutOff := func(entries []format.Entry) bool {
		stop := trail.Stopped(trail.WithoutRewound(entries))
		return stop != format.Finished && stop != format.Interrupted
	}
	heard := []trail.Item{{Entry: rewound}}
	if mends && !isCutOff(entries) && isCutOff(append(slices.Clip(entries), rewound)) {
		heard = append(heard, trail.Item{Entry: format.Entry{Kind: format.StopEntry, At: rewound.At,
			Outcome: format.Finished}})
	}
	if err := t.Record(session.Event{Session: id, Record: trail.Record{Heard: heard}}); err != nil {
		return err
	}
	x := t.State.Session(id)
	x.Summarise(t.Trails.Abridged(*x))
	t.State.MarkUnsaved()
	return nil
}
