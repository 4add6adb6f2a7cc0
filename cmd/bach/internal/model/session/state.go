// Package session holds a project's live state and every way it changes.
//
// Nothing here reads a file or a clock: times are passed in, and the same calls
// give the same state, but for the random UIDs of new tasks.
package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bach/format"
)

// State is the live state of one line of work.
type State struct {
	Format int         `json:"format"`
	Line   format.Line `json:"line"`
	// Born is when the linked work tree of this line was added.
	Born format.Time `json:"born_at,omitzero"`

	Ancestry
	SaveStatus
	Items
	Activity
	WorkTree
	Intake
}

// Ancestry says which snapshots the state descends from.
type Ancestry struct {
	// Parent is the snapshot that it was last saved as or loaded from.
	Parent format.Hash `json:"parent"`
	// Merged are its other parents, until the next save.
	Merged []format.Hash `json:"merged,omitempty"`
	// Diverged caches the arrivals that need a merge. A load clears it.
	Diverged []format.Hash `json:"apart,omitempty"`
	// Chosen means that Parent was loaded although it was not the latest snapshot.
	Chosen bool `json:"chosen,omitzero"`
	// Foreign means that some of it came with a repository, and the user has not said that it is theirs.
	Foreign bool `json:"foreign,omitzero"`
}

// SaveStatus says how the state differs from its parent.
type SaveStatus struct {
	// Saved is the digest of the tasks and notes when they matched Parent.
	Saved format.Hash `json:"saved_digest"`
	// Recorded means that a file, a prompt or a reply has come in since the last save or load.
	Recorded bool      `json:"recorded,omitzero"`
	SaveOwed *OwedSave `json:"save_owed,omitzero"`
}

// Items are the tasks and notes.
type Items struct {
	Tasks    []format.Task `json:"tasks"`          // by ID
	Memory   []format.Note `json:"working_memory"` // newest first
	LastTask int           `json:"last_task_id"`
	LastNote int           `json:"last_note_id"`
	// Settled is the text of a [ledger], which has the tombstones of deleted and finished items.
	Settled string `json:"settled,omitempty"`
	// History is the latest changes to tasks that were made here, oldest first. No snapshot has it.
	History []TaskChange `json:"task_history,omitempty"`
}

// Activity is the sessions, and the pieces of work that they belong to.
type Activity struct {
	Sessions []Session      `json:"sessions"`       // most recently active first
	Work     []format.Piece `json:"work,omitempty"` // most recently begun first
	// SeenBranches are the pieces' branches that this repository has had, so that their deletion means something.
	SeenBranches []string `json:"seen_branches,omitempty"`
	// LeftHere are the pieces whose leftovers are on this machine, so that their absence means something.
	LeftHere []string `json:"left_here,omitempty"`
	// Compared caches, by piece, the version of its branch that was last compared with the default one.
	Compared map[string]string `json:"compared,omitempty"`
	Handover *Handover         `json:"handover,omitzero"`
}

// WorkTree is what the state has recorded of the project's files.
type WorkTree struct {
	Files []format.File `json:"active_files"` // most recent first
	Git   *format.Git   `json:"git"`          // as of the last save or load
	// Restored means that the files came from a load, so those that git reported on the other machine stay
	// active through the next save.
	Restored bool `json:"restored,omitzero"`
	// EditsID identifies the uncommitted edits that were last saved.
	EditsID string `json:"edits_id,omitempty"`
	// EditsOwed means that a hook ran out of time before saving the edits, and left that to its sync.
	EditsOwed bool `json:"edits_owed,omitzero"`
	// EditsLeftOut are the files that the last save with edits could not take.
	EditsLeftOut []format.LeftOut `json:"edits_left_out,omitempty"`
}

// Intake records how much of the hosts' events has been applied to the state.
type Intake struct {
	// Replayed has, for each log, the [Event.Order] of the last record that was applied.
	Replayed map[Log]int64 `json:"replayed,omitempty"`
	// Fired holds the time of each host's last event.
	Fired map[string]format.Time `json:"hooks_fired,omitempty"`
	// SetAside is a notice that a damaged state was moved aside. It is kept until a session has been told.
	SetAside string `json:"set_aside,omitempty"`
}

// New returns the state of a line in which nothing has happened.
func New(line format.Line) *State { return &State{Format: format.Version, Line: line} }

// Clone returns a copy that shares nothing that is ever changed in place.
func (s *State) Clone() *State {
	c := *s
	c.Tasks, c.Memory, c.Files = slices.Clone(s.Tasks), slices.Clone(s.Memory), slices.Clone(s.Files)
	c.Sessions, c.Fired, c.Replayed = slices.Clone(s.Sessions), maps.Clone(s.Fired), maps.Clone(s.Replayed)
	c.Work, c.SeenBranches, c.History = slices.Clone(s.Work), slices.Clone(s.SeenBranches), slices.Clip(s.History)
	c.LeftHere, c.Compared = slices.Clone(s.LeftHere), maps.Clone(s.Compared)
	return &c
}

// Normalize checks a state that was read from a file, and fills in what an edit
// by hand may have left out.
func (s *State) Normalize() error {
	for i, t := range s.Tasks {
		s.Tasks[i].Status = format.Status(strings.ToLower(string(t.Status)))
		s.Tasks[i].Priority = format.Priority(strings.ToUpper(string(t.Priority)))
	}
	if err := cmp.Or(format.CheckVersion(s.Format), format.CompleteTasks(s.Tasks)); err != nil {
		return err
	}
	for _, note := range s.Memory {
		if err := format.CheckText("its text", note.Content); err != nil {
			return fmt.Errorf("note %d: %w", note.ID, err)
		}
	}
	s.renumberItems()
	return nil
}

// renumberItems gives every task and note a unique number, and sorts the tasks. Of two with the same
// number, the earlier in the list keeps it.
func (s *State) renumberItems() {
	renumber(s.Tasks, &s.LastTask, func(t *format.Task) *int { return &t.ID })
	renumber(s.Memory, &s.LastNote, func(n *format.Note) *int { return &n.ID })
	slices.SortFunc(s.Tasks, func(a, b format.Task) int { return cmp.Compare(a.ID, b.ID) })
}

func renumber[T any](items []T, last *int, number func(*T) *int) {
	const highest = 1 << 30 // far enough from overflow to keep counting
	taken := make(map[int]bool, len(items))
	var late []*int
	for i := range items {
		if id := number(&items[i]); *id < 1 || *id > highest || taken[*id] {
			late = append(late, id)
		} else {
			taken[*id], *last = true, max(*last, *id)
		}
	}
	for _, id := range late {
		*last++
		*id = *last
	}
}

// Changed reports whether there is something that Parent does not hold. The
// time, token counts, fingerprints and idle sessions do not count.
func (s *State) Changed() bool { return s.Recorded || s.ItemsChanged() }

// ItemsChanged is Changed for the tasks and notes alone.
func (s *State) ItemsChanged() bool { return s.digest() != s.Saved }

// Blank reports whether the state has no parent and no changes.
func (s *State) Blank() bool { return s.Parent.IsZero() && !s.Changed() }

// digest returns a checksum of the tasks and notes. It is zero when there are none.
func (s *State) digest() format.Hash {
	if len(s.Tasks)+len(s.Memory) == 0 {
		return format.Hash{}
	}
	sum := sha256.New()
	var buf []byte
	add := func(id int, texts ...string) {
		buf = binary.AppendVarint(buf[:0], int64(id))
		for _, text := range texts {
			buf = append(binary.AppendUvarint(buf, uint64(len(text))), text...)
		}
		sum.Write(buf)
	}
	for _, t := range s.Tasks {
		add(t.ID, t.UID, t.Title, string(t.Status), string(t.Priority), t.Description, t.BlockReason)
	}
	for _, note := range s.Memory {
		add(-note.ID, note.Content)
	}
	return format.Hash(sum.Sum(nil))
}

// Bind sets the state's line and the current format version, overriding what its file said.
func (s *State) Bind(line format.Line) { s.Format, s.Line = format.Version, line }

// NoteBorn records when the line's linked work tree was added.
func (s *State) NoteBorn(at format.Time) { s.Born = at }

// RaiseCounters makes the next task and note get higher numbers than these.
func (s *State) RaiseCounters(task, note int) {
	s.LastTask, s.LastNote = max(s.LastTask, task), max(s.LastNote, note)
}

// NoteSetAside keeps a notice of a damaged state for the next briefing. An empty text clears it.
func (s *State) NoteSetAside(news string) { s.SetAside = news }

// Overwrite overwrites the state in place, so that every holder of the pointer sees other's content.
func (s *State) Overwrite(other *State) { *s = *other }
