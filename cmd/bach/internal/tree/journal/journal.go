// Package journal records what happens to a work tree's files and who does it, and takes it back.
//
// A hook calls [Journal.Note]. That observes the files once, credits each change to an [Author], asks what has
// become of the work that a change replaced, and appends a [Record]. Undo and rewind make a [Plan] from the
// records, and [Plan.Carry] writes it once all that it replaces is held.
//
// A journal lies in git's common directory: a log of records, the contents by their hashes, and a cache of the
// latest state. A hook does not wait for the disk, unless it prunes or makes the key.
package journal

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// Limits on what is kept.
const (
	maxFile   = 16 << 20
	smallFile = 1 << 20
	maxRoom   = 512 << 20
	life      = 14 * 24 * time.Hour
)

// Options are what a Journal takes from its caller.
type Options struct {
	Now  func() format.Time
	Wait time.Duration // for the lock
	Room int64         // for contents, if a test lowers it
	// Snapshots returns the orders of the snapshots that keep their records. All do if it fails.
	Snapshots func() (map[int64]bool, error)
}

// A Journal is that of one work tree.
type Journal struct {
	*Store
	Options
	Workspace *edits.Workspace
	Written   []Writing // what it has recorded of commands since it was opened

	latest     latest
	cached     []byte // latest.json, as it is on disk
	unlogged   []byte // the lines that a read-only journal would have appended
	submodules map[string]*edits.Workspace
	deciding   sync.Mutex // a plan's lazy steps call its target from several goroutines
	release    func()
}

// latest is what a hook needs of the log, and what is known of the time since its last record.
type latest struct {
	Point   Point `json:"point"`
	LogSize int64 `json:"log_size"`
	State
	Turns    map[string]turn `json:"turns,omitempty"` // by session
	LastLoss Point           `json:"last_loss,omitzero"`
	Writing  Point           `json:"writing,omitzero"` // the way back from files that bach has not finished writing
	Rewound  *Rewound        `json:"rewound,omitzero"`

	// The rest is in no record, and starts afresh if the cache is lost.
	Root     string      `json:"root"`
	Born     format.Time `json:"born_at,omitzero"`
	NotedAt  format.Time `json:"noted_at,omitzero"`
	Surveyed Point       `json:"surveyed,omitzero"` // the last point at which all files were looked at
	Slow     bool        `json:"slow,omitzero"`     // git status took long
	TimedOut bool        `json:"timed_out,omitzero"`
	Prompted uint32      `json:"prompted,omitzero"` // the digest of the last event, if that was a prompt
	KeyID    string      `json:"key_id,omitempty"`

	Running map[string]running `json:"running,omitempty"` // by agent
	Editing map[string]running `json:"editing,omitempty"` // by file

	Reflog    int64            `json:"reflog,omitzero"`     // where git's log of HEAD ended
	IndexTime int64            `json:"index_time,omitzero"` // when git had last written its index
	Stashes   []worktree.Stash `json:"stashes,omitempty"`
	Unwatched []string         `json:"unwatched,omitempty"`
	Parked    []Parked         `json:"parked,omitempty"`
	Removed   map[string]Point `json:"removed,omitempty"` // the journals of removed work trees, and since when

	SealDue bool        `json:"seal_due,omitzero"` // a file whose content is not sealed has become private
	Pruned  format.Time `json:"pruned_at,omitzero"`
	Bytes   int64       `json:"bytes,omitzero"` // of the contents that count against the room
}

// A turn has the points of a session's first and latest prompts.
type turn struct {
	First  Point `json:"first"`
	Latest Point `json:"latest"`
}

// Open locks a journal until Close, unless its store is read-only. It takes over the workspace.
func Open(store *Store, w *edits.Workspace, opts Options) (j *Journal, err error) {
	j = &Journal{Store: store, Options: opts, Workspace: w, release: func() {}}
	w.Entered, w.Theirs = worktree.Submodules(w.Root), "undo"
	if !store.ReadOnly {
		if j.release, err = store.File(disk.JournalLock).Lock(opts.Wait); err != nil {
			w.Close()
			return nil, fmt.Errorf("open the journal: %w", err)
		}
	}
	j.readLatest()
	if err := store.Clone.Disk.Err(); err != nil {
		j.Close()
		return nil, fmt.Errorf("open the journal: %w", err)
	}
	if born := worktree.Born(w.Root); j.latest.Root == "" || j.latest.Born != born { // git's marks are of no use
		j.latest.Born, j.latest.Reflog, j.latest.IndexTime, j.latest.Stashes = born, w.HeadLogEnd(), 0, w.Stashes()
	}
	j.latest.Root = w.Root
	return j, nil
}

// readLatest reads the cache, or else replays the log.
func (j *Journal) readLatest() {
	size := j.File(disk.Journal).Size()
	j.cached = j.File(disk.Latest).Content()
	if unmarshal(j.cached, &j.latest) == nil && j.latest.LogSize == size && j.Former == nil {
		return
	}
	j.latest = latest{LogSize: size}
	for r := range j.records(0) {
		j.latest.apply(r)
		j.latest.NotedAt = r.At
	}
	j.latest.Surveyed = j.latest.Point
}

func (l *latest) apply(r Record) {
	l.Point = r.Point
	l.State.apply(r)
	if len(r.Lost) > 0 {
		l.LastLoss = r.Point
	}
	if r.Kind == WayBack && len(r.Replaced) > 0 {
		l.Writing = r.Point
	} else if r.Kind == Bach {
		l.Writing = 0
	}
	l.Rewound = cmp.Or(r.Rewound, l.Rewound)
	if r.Kind != Prompt {
		return
	}
	if l.Turns == nil {
		l.Turns = map[string]turn{}
	}
	l.Turns[r.Session] = turn{cmp.Or(l.Turns[r.Session].First, r.Point), r.Point}
	const mostSessions = 30
	if len(l.Turns) > mostSessions {
		idle := slices.MinFunc(names(l.Turns), func(a, b string) int { return int(l.Turns[a].Latest - l.Turns[b].Latest) })
		delete(l.Turns, idle)
	}
}

// saveLatest writes in place, as the log stands in for a torn file.
func (j *Journal) saveLatest() error {
	if j.ReadOnly {
		return nil
	}
	j.latest.Bytes += j.added.Swap(0)
	j.latest.mask(j.Rules)
	data, err := marshal(j.latest)
	if err != nil || bytes.Equal(data, j.cached) {
		return err
	}
	j.cached = data
	return j.File(disk.Latest).Overwrite(data)
}

// Close releases the lock and the work tree.
func (j *Journal) Close() {
	j.release()
	j.Workspace.Close()
	for _, w := range j.submodules {
		if w != nil {
			w.Close()
		}
	}
}

// TimedOut reports whether the last hook that asked for git's status gave up waiting.
func (j *Journal) TimedOut() bool { return j.latest.TimedOut }

// Latest returns the point of the latest record.
func (j *Journal) Latest() Point { return j.latest.Point }
