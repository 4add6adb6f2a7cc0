// Package files keeps a work tree's uncommitted edits from being lost: it has hooks' events
// noted in the journal, tells what that knows, and carries the edits in snapshots.
package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Carrying says whether a save takes the uncommitted edits along.
type Carrying int

// The ways of carrying.
const (
	None  Carrying = iota
	All            // all edits, or the save fails
	Spare          // as Most, for a safety snapshot: they do not count as sent
	Most           // those that fit, as a hook must save the session regardless
)

// Unsaved reports whether the uncommitted edits, or the commit, differ from those last saved. If git timed
// out, it notes in the state that the edits are still to be saved.
func Unsaved(t *txn.Tx, how Carrying) bool {
	if how == None {
		return false
	}
	outgoing, err := t.Git.Edits()
	if err != nil {
		t.State.NoteEditsOwed(t.Git.Status().TimedOut)
		return how == All
	}
	t.State.NoteEditsOwed(false)
	return EditsID(t.Project, outgoing) != t.State.EditsID &&
		(t.State.EditsID != "" || !outgoing.Empty() || len(t.Project.Unpushed(t.Project.Options.GitLimit)()) > 0)
}

// Taken are the edits for a snapshot. The zero Taken are none.
type Taken struct {
	*format.Changes
	ID, From string
}

// Take returns the uncommitted edits and the unpushed commits.
func Take(t *txn.Tx, how Carrying) (taken Taken, err error) {
	if how == None {
		return Taken{}, nil
	}
	outgoing, err := t.Git.Edits()
	if err == nil && t.Project.Deadline.IsZero() && how != Spare {
		err = git.CheckVersion()
	}
	var held *edits.Held
	if err == nil {
		access := project.ToWrite
		if how == Spare { // so that saving the record changes nothing
			access = project.ToRead
		}
		held, err = heldOf(t, access)
	}
	if err == nil {
		taken.ID, taken.From = EditsID(t.Project, outgoing), held.ID
		if taken.Changes, err = outgoing.Take(termsFor(t, how, held), held); err == nil {
			err = held.Save(t.Project.Now())
		}
		if err == nil && t.Project.Deadline.IsZero() && how != Spare {
			prune(t.Project)
		}
	}
	t.State.NoteEditsOwed(errors.Is(err, context.DeadlineExceeded) && !t.Project.Deadline.IsZero())
	switch {
	case err != nil && how == All:
		return Taken{}, fmt.Errorf("nothing was saved: %w", err)
	case t.State.EditsOwed:
		return Taken{}, nil
	case err != nil:
		t.Project.Options.Warnf("the session is saved without its edits: %v", err)
		return Taken{}, nil
	}
	noteLeftOut(t, taken, how == All)
	return taken, nil
}

func termsFor(t *txn.Tx, how Carrying, held *edits.Held) edits.Terms {
	return edits.Terms{
		Trim: how != All, Stays: how == Spare, Rules: t.Project.Home.Rules, Limit: project.LongGitTimeout,
		Now: t.Project.Now(), Last: lastTaken(t, held.ID),
	}
}

// spareAhead begins to take the edits for a safety snapshot while a merge is planned, if that is likely to change
// some. The function that it returns waits for that.
func spareAhead(t *txn.Tx, incoming *format.Changes) (wait func() error) {
	if outgoing, err := t.Git.Edits(); err == nil { // Take reports a failure
		edited := slices.Sorted(slices.Values(outgoing.Paths()))
		isEdited := func(c format.Change) bool { _, found := slices.BinarySearch(edited, c.Path); return found }
		if slices.ContainsFunc(incoming.Files, isEdited) {
			if held, err := heldOf(t, project.ToRead); err == nil {
				return outgoing.TakeAhead(termsFor(t, Spare, held), held)
			}
		}
	}
	return func() error { return nil }
}

// EditsID is the same for the same edits on the same commit.
func EditsID(p *project.Project, outgoing *edits.Outgoing) string {
	j, err := p.Journal(project.ToRead, p.Options.GitLimit)
	if err != nil {
		return "unknown"
	}
	defer j.Close()
	return j.EditsID(outgoing.Head(), outgoing.Paths())
}

// prune drops the versions that are no longer held, where no hook does. If it cannot, a later call will.
func prune(p *project.Project) {
	p = p.Independent()
	p.Options.Wait = time.Millisecond
	if j, err := p.Journal(project.ToWrite, project.LongGitTimeout); err == nil {
		j.Prune()
		j.Close()
	}
}

// noteLeftOut records in the state which edits the snapshot lacks.
func noteLeftOut(t *txn.Tx, taken Taken, warn bool) {
	leftOut := slices.Clone(taken.LeftOut[:min(len(taken.LeftOut), 20)])
	if taken.Withheld != "" {
		leftOut = append(leftOut, format.LeftOut{Path: "the unpushed commits", Reason: taken.Withheld})
	}
	t.State.NoteEditsLeftOut(leftOut)
	if !warn {
		return
	}
	for _, left := range taken.LeftOut {
		t.Project.Options.Warnf("%s is left out: %s", left.Path, left.Reason)
	}
	if taken.Withheld != "" {
		t.Project.Options.Warnf("the unpushed commits are left out: %s", taken.Withheld)
	}
}

// lastTaken returns the edits of the state's parent if they were taken here, and so can be trusted.
func lastTaken(t *txn.Tx, here string) *format.Changes {
	snap := t.Project.Folder().Lookup(t.State.Parent)
	if snap == nil || snap.Summary.Changes == nil || snap.EditsFrom != here {
		return nil
	}
	changes, _ := t.Project.Folder().Patches(*snap.Summary.Changes) // a missing patch is computed again
	return changes
}

// AutoCarrying returns how the saves that hooks make carry edits.
func AutoCarrying(p *project.Project) Carrying {
	if s := p.SyncSettings(); s.Auto != "" && s.WithChanges && p.GitRoot != "" {
		return Most
	}
	return None
}
