package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/secret"
	"bach/cmd/bach/internal/session"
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
	draft, err := t.listEdits()
	terms := edits.Terms{Room: format.MaxChanges, Rules: t.Home.Rules, Limit: editsLimit}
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
	if changes.Partial = t.waiting().Due(); changes.Partial && len(changes.Files) == 0 && how == mostEdits {
		return nil, draft.ID(), nil // so that the next machine finds those that are waiting
	}
	return changes, draft.ID(), nil
}

// noteEdits remembers in next the nearest edits that come with a snapshot.
func (t *tx) noteEdits(next *session.State, row format.Row, how way) {
	const near = 20
	if how == replace {
		next.EditsWaiting = format.Hash{}
	}
	for i, at := 0, &row; i < near && at != nil && (i == 0 || at.Identity() != t.state.Parent); i++ {
		if at.EditsID != "" {
			if next.EditsWaiting = at.Identity(); i > 0 && at.Identity() == next.EditsApplied {
				next.EditsWaiting = format.Hash{}
			}
			return
		}
		if how == replace && at.Origin == hostname() && !t.state.Blank() { // a look back at this machine's own
			return
		}
		at, _ = t.opened.Row(at.Parent)
	}
}

func hostname() string {
	name, _ := os.Hostname()
	return name
}

// waiting returns the edits that came with a load, as far as the work tree lacks them.
func (t *tx) waiting() *brief.Edits {
	const life = 30 * 24 * time.Hour
	h := t.state.EditsWaiting
	if h.IsZero() {
		return nil
	}
	snap := t.Folder().Recall(h)
	if snap == nil || snap.Summary.Changes == nil || t.now().Sub(snap.CreatedAt) > life || t.Folder().Deleted(h) {
		return nil
	}
	changes := snap.Summary.Changes
	w := &brief.Edits{Ref: h.Short(), Absent: edits.Absent(t.Tree, changes), LeftOut: changes.LeftOut, Unpushed: t.Lacks(changes.Unpushed, t.opts.GitLimit)}
	if t.opened != nil {
		if row, _ := t.opened.Row(h); row != nil {
			w.Ref = fmt.Sprint(row.ID)
		}
	}
	if draft, err := t.listEdits(); err == nil {
		const few = 20
		for _, c := range draft.Stale(changes, t.carriedBy(snap.Parents(), few)) {
			w.Absent = append(w.Absent, c.Path)
		}
	}
	return w
}

// carriedBy returns the function that reports whether a file is as one of the
// snapshots, or of their ancestors, carried it. It reads at most so many.
func (t *tx) carriedBy(queue []format.Hash, most int) func(format.Change) bool {
	carried, seen := map[format.Change]bool{}, map[format.Hash]bool{}
	return func(c format.Change) bool {
		for ; !carried[c] && len(queue) > 0 && len(seen) < most; queue = queue[1:] {
			if seen[queue[0]] {
				continue
			}
			seen[queue[0]] = true
			snap := t.Folder().Recall(queue[0])
			if snap == nil {
				queue = append(queue, t.Folder().ParentsOfDeleted(queue[0])...)
				continue
			}
			queue = append(queue, snap.Parents()...)
			for _, file := range cmp.Or(snap.Summary.Changes, new(format.Changes)).Files {
				file.Patch = ""
				carried[file] = true
			}
		}
		return carried[c]
	}
}
