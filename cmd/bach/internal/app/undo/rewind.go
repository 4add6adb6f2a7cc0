package undo

import (
	"fmt"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Rewind makes the files as they were at a checkpoint. If it does so for all files, it also takes back the later
// turns, and loads the snapshot that the request names.
func Rewind(p *project.Project, req Request) (Result, error) {
	var row *format.Row
	point, isPoint := parsePoint(req.Point)
	if !isPoint && p.GitRoot != "" { // before the journal is locked, as the index comes first
		entry, err := p.Get(req.Point)
		if err != nil {
			return Result{}, fmt.Errorf("%q is no checkpoint, and %w", req.Point, err)
		}
		row = &entry.Row
	}
	r, err := begin(p, req)
	if err != nil {
		return Result{}, err
	}
	words, load, err := r.rewindFiles(point, row)
	if r.journal.Close(); err != nil || len(req.Files) > 0 {
		return r.Result, err
	}
	var before format.Hash
	if !load.IsZero() && !p.DryRun() {
		loaded, err := snapshot.Load(p, snapshot.LoadRequest{Ref: load.String()})
		if err != nil {
			return r.Result, r.onlyFiles(err)
		}
		if loaded.Undo != nil {
			before = loaded.Undo.Hash
		}
	}
	err = r.takeBackWords(words, before)
	return r.Result, err
}

// rewindFiles returns the words to take back, and the snapshot to load, if any.
func (r *run) rewindFiles(point journal.Point, row *format.Row) (words span, load format.Hash, err error) {
	if row != nil {
		if point = r.journal.Of(row.Order); point == 0 {
			return words, load, fmt.Errorf("snapshot %d has no checkpoint: only those do that "+
				"bach snapshot create made in this work tree; bach rewind lists the checkpoints", row.ID)
		}
	}
	plan, to, err := r.journal.PlanRewind(point, r.only)
	if err != nil {
		return words, load, err
	}
	whole, later := len(r.only.Only) == 0, plan.Later(to)
	words, load = span{to: to, inTurn: later.InTurn}, r.journal.SnapshotBefore(point)
	if r.Point = point.String(); row != nil && whole {
		words.to.Author, words.to.At, load, r.Snapshot = journal.Author{}, row.CreatedAt, row.Hash, row
	}
	if words.loaded = !load.IsZero(); whole {
		r.Commits, r.Reloaded = later.Commits, words.loaded
		for _, id := range later.Sessions {
			if r.Whose = append(r.Whose, r.who(id)); id != "" {
				r.Sessions = append(r.Sessions, id)
			}
		}
		if later.ByBach {
			r.Whose = append(r.Whose, "bach")
		}
	}
	return words, load, r.carry(plan, "bach rewind "+point.String(), whole)
}
