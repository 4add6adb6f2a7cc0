package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/checkpoint"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Restored is the outcome of an undo or a rewind.
type Restored struct {
	Point     string           `json:"point,omitempty"`
	Files     []string         `json:"files"`
	Undo      string           `json:"undo"` // the checkpoint that has the files as they were
	Left      []format.LeftOut `json:"left_out"`
	Conflicts []string         `json:"conflicts,omitempty"` // those of Left that undo could not merge
	Turns     int              `json:"turns,omitzero"`      // how many were taken back
	Snapshot  *format.Row      `json:"snapshot,omitzero"`   // loaded with the files
}

func restored(r checkpoint.Restored) Restored {
	return Restored{Files: r.Files, Undo: r.Before.String(), Left: r.Left, Conflicts: r.Conflicts}
}

// Undo merges the last discard back. What did not come back is in Left.
func Undo(p *project.Project) (Restored, error) {
	s, err := open(p, project.LongGitTimeout, p.DryRun())
	if err != nil {
		return Restored{}, err
	}
	defer s.Close()
	r, err := s.Undo()
	return restored(r), err
}

// A RewindRequest says how far to go back, and with which files.
type RewindRequest struct {
	Point string   // a checkpoint, or a snapshot's REF
	Files []string // as typed; none for all
	// Load is called if Point is a snapshot and Files is empty.
	Load func(format.Row) error
}

// Rewind restores the files to a checkpoint. If it restores all files, it also takes back the later turns.
func Rewind(p *project.Project, req RewindRequest) (r Restored, err error) {
	s, err := open(p, project.LongGitTimeout, true)
	if err != nil {
		return r, err
	}
	to, row, err := findPoint(p, s, req.Point)
	s.Close()
	if err != nil {
		return r, err
	}
	var only []string
	for _, typed := range req.Files {
		name, inside := worktree.Tree{Root: p.GitRoot}.Rel(p.Abs(typed))
		if !inside && name != "." {
			return r, fmt.Errorf("--file %s is outside the work tree %s", typed, p.GitRoot)
		}
		only = append(only, name)
	}
	if r, err = rewindFiles(p, to.Point, only); err != nil || len(only) > 0 {
		return r, err
	}
	if row != nil {
		to.At, to.Kind, r.Snapshot = row.CreatedAt, "", row
	}
	if row != nil && !p.DryRun() {
		err = req.Load(*row)
	}
	if err == nil && p.Home.Exists {
		err = txn.Update(p, txn.Options{}, func(t *txn.Tx) (err error) {
			r.Turns, err = takeBackTurns(t, to)
			return err
		})
	}
	if err != nil {
		return r, fmt.Errorf("the files are back, but the session is not: %w", err)
	}
	if s, err = open(p, project.LongGitTimeout, p.DryRun()); err != nil {
		return r, err
	}
	defer s.Close()
	undo, _ := parsePoint(r.Undo) // bach has just formatted it
	return r, s.NoteRewound(checkpoint.Rewound{To: to.Point, Undo: undo, Turns: r.Turns})
}

func rewindFiles(p *project.Project, to checkpoint.Point, only []string) (Restored, error) {
	s, err := open(p, project.LongGitTimeout, p.DryRun())
	if err != nil {
		return Restored{}, err
	}
	defer s.Close()
	done, err := s.Rewind(to, only)
	r := restored(done)
	r.Point = to.String()
	if err == nil && len(r.Files) > 0 && appliedSince(s, to) {
		held := edits.ReadHeld(p.Disk(), p.GitRoot, p.Home.Rules)
		held.Unapply(r.Files)
		err = held.Save(p.Now())
	}
	return r, err
}

func appliedSince(s *checkpoint.Store, to checkpoint.Point) bool {
	for c := range s.All() {
		if c.Point > to && c.Kind == checkpoint.Own && strings.HasSuffix(c.About, applyCommand) {
			return !s.DryRun
		}
	}
	return false
}

func parsePoint(text string) (checkpoint.Point, bool) {
	digits, marked := strings.CutPrefix(text, "c")
	n, err := strconv.ParseUint(digits, 10, 31)
	return checkpoint.Point(n), marked && err == nil && len(text) < 8 // a longer one is a hash prefix
}

func findPoint(p *project.Project, s *checkpoint.Store, text string) (checkpoint.Checkpoint, *format.Row, error) {
	var row *format.Row
	point, isPoint := parsePoint(text)
	if !isPoint {
		entry, err := p.Get(text)
		if err != nil {
			return checkpoint.Checkpoint{}, nil, fmt.Errorf("%q is no checkpoint, and %w", text, err)
		}
		point, row = s.Of(entry.Row.Order), &entry.Row
		if point == 0 {
			return checkpoint.Checkpoint{}, nil, fmt.Errorf("snapshot %d has no checkpoint: only those do that "+
				"bach snapshot create made in this work tree; bach rewind lists the checkpoints", row.ID)
		}
	}
	c, _, err := s.Get(point)
	return c, row, err
}

// takeBackTurns logs the rewind for each session that has gone on since a checkpoint, and counts their prompts.
func takeBackTurns(t *txn.Tx, to checkpoint.Checkpoint) (turns int, err error) {
	for _, x := range slices.Clone(t.State.Sessions) {
		entries, back := t.Trails.Whole(x), to.At
		for _, e := range entries {
			if to.Kind == checkpoint.Prompt && x.ID == to.Session && e.Kind == format.PromptEntry && e.At <= to.At {
				back = e.At - 1 // the checkpoint was taken before that prompt, so its turn is taken back too
			}
		}
		if trail.LastAt(entries) <= back {
			continue
		}
		for _, e := range trail.WithoutRewound(entries) {
			if e.Kind == format.PromptEntry && e.At > back {
				turns++
			}
		}
		rewound := format.Entry{Kind: format.RewoundEntry, At: max(t.Project.Now(), back+1), Back: back}
		record := trail.Record{Heard: []trail.Item{{Entry: rewound}}}
		if err := t.Record(session.Event{Session: x.ID, Record: record}); err != nil {
			return 0, err
		}
		t.State.Session(x.ID).Summarise(t.Trails.Abridged(x))
		t.State.MarkUnsaved()
	}
	return turns, nil
}
