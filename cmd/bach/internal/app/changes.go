package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// editsLimit is how long one call of git may take over edits that a person asked for.
const editsLimit = 5 * time.Minute

// A carrying says whether a save takes the uncommitted edits along.
type carrying int

const (
	noEdits   carrying = iota
	allEdits           // or else nothing is saved
	mostEdits          // as far as they fit, as a hook must save the session
)

func (t *tx) listEdits() (*edits.Draft, error) {
	if t.listed == nil {
		t.listed = sync.OnceValues(func() (*edits.Draft, error) {
			if t.gitStatus().TimedOut && t.Deadline.IsZero() {
				t.status = t.Tree.Status(editsLimit)
			}
			return edits.List(t.Tree, t.gitStatus())
		})
	}
	return t.listed()
}

// editsUnsaved reports whether the uncommitted edits differ from those last saved.
func (t *tx) editsUnsaved(how carrying) bool {
	if how == noEdits {
		return false
	}
	draft, err := t.listEdits()
	return err == nil && draft.ID() != t.state.EditsID && (t.state.EditsID != "" || len(draft.Files()) > 0) || err != nil && how == allEdits
}

// takeEdits returns the uncommitted edits and their ID, or nil if there are none to carry.
func (t *tx) takeEdits(how carrying) (changes *format.Changes, id string, err error) {
	if how == noEdits {
		return nil, "", nil
	}
	unpushed := t.Unpushed(t.opts.GitLimit)
	terms := edits.Terms{Room: format.MaxChanges, Rules: t.Home.Rules, Limit: editsLimit}
	if !t.state.Restored && t.state.EditsID != "" { // the parent was saved here, so its patches can be trusted
		terms.Last = t.editsOf(t.state.Parent)
	}
	draft, err := t.listEdits()
	if how == mostEdits {
		terms.Trim, terms.Limit = true, t.opts.GitLimit
	}
	if err == nil {
		changes, err = draft.Take(terms)
	}
	if terms.Room = 1 << 20; errors.Is(err, context.DeadlineExceeded) && how == mostEdits {
		changes, err = draft.Take(terms)
	}
	commits := unpushed()
	switch {
	case err != nil && how == allEdits:
		return nil, "", fmt.Errorf("nothing was saved: %w", err)
	case err != nil:
		t.opts.Warnf("the session is saved without its edits: %v", err)
		if changes = (&format.Changes{Base: t.LooseHead(), Partial: true}); t.gitStatus().Git == nil {
			return nil, "", nil
		}
		for _, f := range t.gitStatus().Dirty {
			changes.LeftOut = append(changes.LeftOut, format.LeftOut{Path: f.Path, Reason: "git could not make its patch in time"})
		}
		return changes, "none", nil
	}
	for _, c := range commits {
		changes.Unpushed = append(changes.Unpushed, format.Commit{Hash: c.Hash, Subject: secret.Mask(c.Subject)})
	}
	for i := 0; how == allEdits && i < len(changes.LeftOut); i++ {
		t.opts.Warnf("%s is left out: %s", changes.LeftOut[i].Path, changes.LeftOut[i].Reason)
	}
	t.state.EditsLeftOut = slices.Clone(changes.LeftOut[:min(len(changes.LeftOut), 20)])
	changes.LeftOut = append(changes.LeftOut, t.nowIgnored(draft)...)
	t.waiting() // which forgets them if they are all here
	if changes.Partial = !t.state.EditsWaiting.IsZero(); changes.Partial && len(changes.Files) == 0 && how == mostEdits {
		return nil, draft.ID(), nil // so that the next machine finds those that are waiting
	}
	return changes, draft.ID(), nil
}

// nowIgnored returns the files that were applied here and that git has been told to
// ignore since. Unnamed, they would be taken for deleted where they came from.
func (t *tx) nowIgnored(draft *edits.Draft) (files []format.LeftOut) {
	if !slices.ContainsFunc(draft.Files(), func(c format.Change) bool { return path.Base(c.Path) == ".gitignore" }) {
		return nil
	}
	for _, c := range t.editsOf(t.state.EditsApplied).Files {
		if rel, _ := worktree.Below(t.Root, filepath.Join(t.GitRoot, c.Path)); t.gitStatus().Ignores(rel) {
			files = append(files, format.LeftOut{Path: c.Path, Reason: "git ignores it now"})
		}
	}
	return files
}

// editsOf returns what a snapshot carries, which may be nothing.
func (t *tx) editsOf(h format.Hash) *format.Changes {
	if snap := t.Folder().Recall(h); snap != nil && snap.Summary.Changes != nil {
		return snap.Summary.Changes
	}
	return new(format.Changes)
}

func hostname() string {
	name, _ := os.Hostname()
	return name
}
