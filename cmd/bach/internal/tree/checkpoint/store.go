// Package checkpoint keeps what a work tree's uncommitted files were, so that they can be
// brought back.
//
// Checkpoints lie in git's directory: a log of how each differs from the one before, the
// contents by their hashes, and the latest in full. A hook flushes none of it.
package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
	"bach/objects"
)

// Limits on what is kept.
const (
	maxFile = 16 << 20
	life    = 14 * 24 * time.Hour
)

// maxBytes is the room for contents. Tests lower it.
var maxBytes int64 = 512 << 20

// A Point is a checkpoint's number. It is written as c12.
type Point int

func (p Point) String() string { return "c" + strconv.Itoa(int(p)) }

// A FileState is a file that differs from the commit. The zero FileState is a deleted one.
type FileState struct {
	Mode fs.FileMode `json:"mode,omitzero"`
	Sum  format.Hash `json:"sum,omitzero"`
	// Unknown means that it was too large, or that there was no time to read it.
	Unknown bool `json:"unknown,omitzero"`
	// Seen sums up its size and times, if they are old enough to vouch for its content.
	Seen int64 `json:"seen,omitzero"`
}

func (e FileState) deleted() bool { return e == FileState{} }

func (e FileState) empty() bool { return e.Sum == format.Sum(nil) }

// describes reports whether a file has the recorded content, or is absent as recorded.
func (e FileState) describes(f *edits.File) bool {
	if f == nil {
		return e.deleted()
	}
	return format.Sum(f.Data) == e.Sum
}

func (e FileState) same(other FileState) bool {
	return e.Mode == other.Mode && e.Sum == other.Sum && e.Unknown == other.Unknown && (!e.Unknown || e.Seen == other.Seen)
}

// An Occasion is why a checkpoint is taken.
type Occasion struct {
	About   string `json:"about,omitempty"` // the prompt or command, or a few words
	Kind    Kind   `json:"kind,omitempty"`
	Session string `json:"session_id,omitempty"`
}

// A Kind is the sort of an occasion.
type Kind string

// The kinds that matter later.
const (
	Prompt  Kind = "prompt"
	Command Kind = "command" // it is about to run
	Edit    Kind = "edit"    // only its own files were looked at
	Own     Kind = "bach"    // bach has just written files
)

// A Checkpoint is one line of the log.
type Checkpoint struct {
	Point Point       `json:"point,omitzero"`
	At    format.Time `json:"at"`
	Occasion
	format.Git
	// Set and Unset turn the files of the checkpoint before into those of this one.
	Set       map[string]FileState `json:"set,omitempty"`
	Unset     []string             `json:"unset,omitempty"`
	Discarded []string             `json:"discarded,omitempty"` // since the one before
	By        string               `json:"by,omitempty"`        // the command that did that
	// UndatedSince is the first of the edits that have followed a command, and looked only at their own files.
	// A file that this checkpoint is the first to look at since then may have been changed by that command:
	// after a command, an edit of a (c5) and an edit of b (c6), what b held at c5 is not known.
	UndatedSince Point `json:"undated_since,omitzero"`

	// A line without a point says that a discard has been undone, but for the files that are still out. Or it keeps
	// the checkpoint Of: for a snapshot, given by its order, or else as the way back from bach's own writing.
	Undone   Point    `json:"undone,omitzero"`
	StillOut []string `json:"still_out,omitempty"`
	Snapshot int64    `json:"snapshot,omitzero"`
	Of       Point    `json:"of,omitzero"`
}

// isWayBack reports whether c is the line that keeps a checkpoint from before bach wrote files.
func (c Checkpoint) isWayBack() bool { return c.Of != 0 && c.Snapshot == 0 }

// applyTo turns the files of the checkpoint before into those of c.
func (c Checkpoint) applyTo(files map[string]FileState) {
	maps.Copy(files, c.Set)
	for _, name := range c.Unset {
		delete(files, name)
	}
}

// latest is the last checkpoint in full, and what is known of the time since.
type latest struct {
	Point Point       `json:"point"`
	At    format.Time `json:"at"`
	format.Git
	Files        map[string]FileState `json:"files"`
	LogSize      int64                `json:"log_size"`
	Bytes        int64                `json:"bytes"` // of all contents
	Pruned       format.Time          `json:"pruned_at"`
	Slow         bool                 `json:"slow,omitzero"`          // git status took long
	Running      Occasion             `json:"running,omitzero"`       // the command that has begun since
	UndatedSince Point                `json:"undated_since,omitzero"` // for the next checkpoint of all files
	Reflog       int64                `json:"reflog"`                 // where git's log of HEAD ended
	IndexTime    int64                `json:"index_time,omitzero"`    // when git had last written its index
	Stash        string               `json:"stash,omitempty"`        // the last stash that changes went into
	Departures   []Departure          `json:"departures,omitempty"`
	Rewound      *Rewound             `json:"rewound,omitzero"`
}

// Rewound tells of a rewind that no prompt has followed.
type Rewound struct {
	To    Point `json:"to"`
	Undo  Point `json:"undo"`
	Turns int   `json:"turns"`
}

// A Store is the checkpoints of one work tree.
type Store struct {
	Workspace *edits.Workspace
	Options
	dir       disk.Dir
	last      latest
	stored    []byte // latest.json, as it is on disk
	restoring bool   // nothing is pruned, as any checkpoint may be needed
	unlogged  []byte // the lines that a dry run would have added
	release   func()
}

// Options are what a Store takes from its caller.
type Options struct {
	Disk   *disk.Disk
	Rules  redact.Rules
	Now    func() format.Time
	Wait   time.Duration // for the lock
	DryRun bool          // nothing is written
	// Snapshots returns the orders of the snapshots that keep their checkpoints. Nothing is pruned if it fails.
	Snapshots func() (map[int64]bool, error)
}

func (s *Store) contents() objects.Shelf { return s.dir.Shelf(disk.Content) }
func (s *Store) log() disk.File          { return s.dir.File(disk.Checkpoints) }

// sizeOf returns the size of a content's file.
func (s *Store) sizeOf(sum format.Hash) int64 {
	return disk.File{Disk: s.Disk, Kind: disk.Content, Path: s.contents().File(sum)}.Size()
}

// Open locks a work tree's checkpoints until Close.
func Open(w *edits.Workspace, opts Options) (s *Store, err error) {
	s = &Store{Workspace: w, Options: opts, dir: edits.Dir(opts.Disk, w.Root), release: func() {}}
	if !opts.DryRun {
		if s.release, err = s.dir.File(disk.FilesLock).Lock(opts.Wait); err != nil {
			return nil, fmt.Errorf("open the checkpoints: %w", err)
		}
	}
	s.stored = s.dir.File(disk.Latest).Content() // the log stands in for it
	if json.Unmarshal(s.stored, &s.last) != nil || s.last.LogSize != s.log().Size() {
		s.last = latest{LogSize: s.log().Size(), Reflog: w.HeadLogEnd()}
		for c, files := range s.All() {
			if c.Point != 0 {
				s.last.Point, s.last.At, s.last.Git, s.last.Files = c.Point, c.At, c.Git, files
			}
		}
	}
	if err := opts.Disk.Err(); err != nil {
		s.release()
		return nil, fmt.Errorf("open the checkpoints: %w", err)
	}
	return s, nil
}

// Close releases the lock and the work tree.
func (s *Store) Close() {
	s.release()
	s.Workspace.Close()
}

// All yields each line of the log, with the files as of it. Those are valid until the next.
func (s *Store) All() iter.Seq2[Checkpoint, map[string]FileState] {
	return func(yield func(Checkpoint, map[string]FileState) bool) {
		files := map[string]FileState{}
		for line := range bytes.Lines(append(s.log().Content(), s.unlogged...)) {
			var c Checkpoint
			if format.CheckLists(line) != nil || json.Unmarshal(line, &c) != nil { // it was torn, and so nothing went on from it
				continue
			}
			c.applyTo(files)
			if !yield(c, files) {
				return
			}
		}
	}
}

// Get returns a checkpoint and its files.
func (s *Store) Get(p Point) (Checkpoint, map[string]FileState, error) {
	for c, files := range s.All() {
		if c.Point == p && p != 0 {
			return c, files, nil
		}
	}
	return Checkpoint{}, nil, fmt.Errorf("there is no checkpoint %s; bach rewind lists them", p)
}

// Of returns the checkpoint of the snapshot that has this order, or 0.
func (s *Store) Of(order int64) Point {
	for c := range s.All() {
		if c.Snapshot == order {
			return c.Of
		}
	}
	return 0
}

// Tie keeps the latest checkpoint for as long as the snapshot that has this order.
func (s *Store) Tie(order int64) error {
	return cmp.Or(s.append(Checkpoint{At: s.Now(), Snapshot: order, Of: s.last.Point}), s.saveLatest())
}

// logLine encodes a line of the log. The line break comes first, so that a torn line takes no other with it.
func logLine(c Checkpoint) ([]byte, error) {
	line, err := json.Marshal(c, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append([]byte{'\n'}, line...), err
}

func (s *Store) append(c Checkpoint) error {
	line, err := logLine(c)
	if err != nil {
		return err
	}
	if s.DryRun {
		s.unlogged = append(s.unlogged, line...)
		return nil
	}
	err = s.log().Append(line)
	s.last.LogSize += int64(len(line))
	return err
}

// saveLatest writes in place, as the log stands in for a torn file.
func (s *Store) saveLatest() error {
	data, err := json.Marshal(s.last, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil || s.DryRun || bytes.Equal(data, s.stored) {
		return err
	}
	s.stored = data
	return s.dir.File(disk.Latest).Overwrite(data)
}

// Slow reports whether git status took long enough here to be spared where it can be.
func (s *Store) Slow() bool { return s.last.Slow }

// file returns the content of a FileState. It reports false if that is not held.
func (s *Store) file(e FileState) (*edits.File, bool) {
	if e.Unknown || e.Mode == 0 {
		return nil, !e.Unknown
	}
	_, data, err := s.contents().Get(e.Sum)
	return &edits.File{Mode: e.Mode, Data: data}, err == nil
}
