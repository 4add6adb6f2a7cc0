// Package files takes a work tree's uncommitted edits into snapshots, and knows which that came in
// one are still to be applied.
package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// A Carrying says whether a save takes the uncommitted edits along.
type Carrying int

// The ways of carrying.
const (
	None Carrying = iota
	All           // or else nothing is saved
	Most          // as far as they fit, as a hook must save the session
)

// Unsaved reports whether the uncommitted edits differ from those last saved.
func Unsaved(t *project.Tx, how Carrying) bool {
	if how == None {
		return false
	}
	draft, err := t.Edits()
	return err == nil && draft.ID() != t.State.EditsID && (t.State.EditsID != "" || len(draft.Files()) > 0) || err != nil && how == All
}

// Take returns the uncommitted edits and their ID, or nil if there are none to carry.
func Take(t *project.Tx, how Carrying) (changes *format.Changes, id string, err error) {
	if how == None {
		return nil, "", nil
	}
	unpushed := t.Unpushed(t.Options.GitLimit)
	terms := edits.Terms{Room: format.MaxChanges, Rules: t.Home.Rules, Limit: project.LongGit}
	if !t.State.Restored && t.State.EditsID != "" { // the parent was saved here, so its patches can be trusted
		terms.Last, _ = t.Folder().Patches(*editsOf(t, t.State.Parent)) // one that is lost is made again
	}
	draft, err := t.Edits()
	if how == Most {
		terms.Trim, terms.Limit = true, t.Options.GitLimit
	}
	if err == nil {
		changes, err = draft.Take(terms)
	}
	terms.Room = 1 << 20
	if errors.Is(err, context.DeadlineExceeded) && how == Most {
		changes, err = draft.Take(terms)
	}
	commits := unpushed()
	switch {
	case err != nil && how == All:
		return nil, "", fmt.Errorf("nothing was saved: %w", err)
	case err != nil:
		t.Options.Warnf("the session is saved without its edits: %v", err)
		changes = (&format.Changes{Base: t.LooseHead(), Partial: true})
		if t.GitStatus().Git == nil {
			return nil, "", nil
		}
		for _, f := range t.GitStatus().Dirty {
			changes.LeftOut = append(changes.LeftOut, format.LeftOut{Path: f.Path, Reason: "git could not make its patch in time"})
		}
		return changes, "none", nil
	}
	for _, c := range commits {
		changes.Unpushed = append(changes.Unpushed, format.Commit{Hash: c.Hash, Subject: secret.Mask(c.Subject)})
	}
	for i := 0; how == All && i < len(changes.LeftOut); i++ {
		t.Options.Warnf("%s is left out: %s", changes.LeftOut[i].Path, changes.LeftOut[i].Reason)
	}
	t.State.EditsLeftOut = slices.Clone(changes.LeftOut[:min(len(changes.LeftOut), 20)])
	changes.LeftOut = append(changes.LeftOut, nowIgnored(t, draft)...)
	Waiting(t) // which forgets them if they are all here
	changes.Partial = !t.State.EditsWaiting.IsZero()
	if changes.Partial && len(changes.Files) == 0 && how == Most {
		return nil, draft.ID(), nil // so that the next machine finds those that are waiting
	}
	return changes, draft.ID(), nil
}

// nowIgnored returns the files that were applied here and that git has been told to
// ignore since. Unnamed, they would be taken for deleted where they came from.
func nowIgnored(t *project.Tx, draft *edits.Draft) (files []format.LeftOut) {
	if !slices.ContainsFunc(draft.Files(), func(c format.Change) bool { return path.Base(c.Path) == ".gitignore" }) {
		return nil
	}
	for _, c := range editsOf(t, t.State.EditsApplied).Files {
		if rel, _ := worktree.Below(t.Root, filepath.Join(t.GitRoot, c.Path)); t.GitStatus().Ignores(rel) {
			files = append(files, format.LeftOut{Path: c.Path, Reason: "git ignores it now"})
		}
	}
	return files
}

// editsOf returns what a snapshot carries, which may be nothing.
func editsOf(t *project.Tx, h format.Hash) *format.Changes {
	if snap := t.Folder().Recall(h); snap != nil && snap.Summary.Changes != nil {
		return snap.Summary.Changes
	}
	return new(format.Changes)
}

// AutoCarrying returns how the saves that hooks make carry edits.
func AutoCarrying(p *project.Project) Carrying {
	if s := p.SyncSettings(); s.Auto != "" && s.WithChanges && p.GitRoot != "" {
		return Most
	}
	return None
}
