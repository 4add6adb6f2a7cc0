package travel

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"bach/cmd/bach/internal/edits"
	"bach/cmd/bach/internal/files"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/store"
	"bach/format"
	"bach/index"
)

// Applied is the outcome of putting a snapshot's edits into the work tree.
type Applied struct {
	Snapshot format.Row       `json:"snapshot"`
	Files    []string         `json:"files"` // written or removed; none if all was there already
	Removed  []string         `json:"removed"`
	Reverted []string         `json:"reverted"` // earlier edits that were taken back
	Undo     *format.Row      `json:"undo"`     // holds the earlier edits that were replaced
	LeftOut  []format.LeftOut `json:"left_out"`
}

// Apply puts the edits of the snapshot that ref means into the work tree, all or
// none. Without a ref they are this line's newest that have not been applied here.
func Apply(p *project.Project, ref string, dryRun bool) (a Applied, err error) {
	if !p.Home.Exists {
		return a, store.ErrEmpty
	}
	err = p.Attempt(dryRun, func(t *project.Tx) error {
		entry, err := withEdits(t, ref)
		if err != nil {
			return err
		}
		changes := entry.Snapshot.Summary.Changes
		a.Snapshot, a.LeftOut = entry.Row, changes.LeftOut
		for _, c := range t.Lacks(changes.Unpushed, project.LongGit) {
			t.Options.Warnf("commit %.8s (%s) was not pushed, and is not here", c.Hash, c.Subject)
		}
		plan, err := planFor(t, entry)
		if err != nil {
			return fmt.Errorf("snapshot %d: %w", entry.Row.ID, err)
		}
		a.Files, a.Removed, a.Reverted = plan.Paths(), plan.Removed(), plan.Reverted
		if dryRun {
			return nil
		}
		if plan.Replaces {
			if a.Undo, err = keepEdits(t, entry.Row); err != nil {
				return fmt.Errorf("nothing was changed, as the present edits could not be kept: %w", err)
			}
		}
		if err := plan.Carry(); err != nil {
			return err
		}
		t.State.EditsWaiting, t.State.EditsApplied, t.State.EditsID = format.Hash{}, entry.Row.Identity(), entry.Row.EditsID
		return nil
	})
	return a, err
}

func withEdits(t *project.Tx, ref string) (store.Entry, error) {
	st, err := t.Store()
	if err != nil {
		return store.Entry{}, err
	}
	if ref == "" {
		row := newestEdits(t, st)
		if row == nil {
			return store.Entry{}, errors.New("no snapshot of this work tree carries edits; bach snapshot create --with-changes saves them")
		}
		ref = row.Hash.String()
	}
	entry, err := st.Get(ref, t.Home.Line)
	if err == nil && entry.Snapshot.Summary.Changes == nil {
		err = fmt.Errorf("snapshot %d carries no edits; bach snapshot create --with-changes saves them", entry.Row.ID)
	}
	return entry, err
}

// newestEdits prefers edits from elsewhere to those that this work tree has saved since.
func newestEdits(t *project.Tx, st *store.Store) *format.Row {
	newest, _ := st.Row(t.State.EditsWaiting)
	applied, _ := st.Row(t.State.EditsApplied)
	route := t.Routes()
	for _, a := range st.Arrivals() {
		if a.EditsID != "" && route(a.Row) == t.Home.Line && (newest == nil || a.Order > newest.Order) && (applied == nil || a.Order > applied.Order) {
			return &a.Row
		}
	}
	if newest != nil {
		return newest
	}
	rows, _ := st.Find(index.Query{Limit: 1, Match: func(row format.Row) bool {
		return row.EditsID != "" && (row.Identity() == t.State.EditsApplied ||
			row.OfLine() == t.Home.Line && row.Trigger != format.OnLoad && cmp.Or(route(row), t.Home.Line) == t.Home.Line)
	}})
	if len(rows) == 0 {
		return nil
	}
	return &rows[0]
}

func planFor(t *project.Tx, entry store.Entry) (*edits.Plan, error) {
	const far = 1000
	draft, err := t.Edits()
	if err != nil {
		return nil, err
	}
	changes, err := t.Folder().Patches(*entry.Snapshot.Summary.Changes)
	if err != nil {
		return nil, fmt.Errorf("nothing was changed, as it is %w; finish the copy or run bach sync, and try again", err)
	}
	branch := entry.Row.Branch
	history, apart := files.History(t, entry.Snapshot, entry.Row.Identity(), far)
	if branch == t.Branch() {
		branch = ""
	}
	plan, err := draft.Plan(changes, history, project.LongGit)
	switch first := files.HowToReach(t, branch, draft, history); {
	case errors.Is(err, edits.ErrNoBase):
		return nil, fmt.Errorf("%w; push it from the other machine, run %s here, and try again", err, first)
	case apart && strings.HasPrefix(first, "git stash"): // the earlier edits may be in that commit
		return nil, fmt.Errorf("the edits were made on commit %.8s, which is not checked out; run %s, and try again", changes.Base, first)
	case err == nil && (apart || branch != ""):
		t.Options.Warnf("the edits were made on %s, which is not checked out here", phrase.Place(format.Git{Branch: entry.Row.Branch, Head: changes.Base}))
	}
	return plan, err
}

// keepEdits saves a safety snapshot with the present edits. The state does not go on
// from it, or the snapshot that is being applied would become a fork.
func keepEdits(t *project.Tx, next format.Row) (*format.Row, error) {
	before := t.State
	t.State = before.Clone()
	defer func() { t.State = before }()
	t.State.EditsWaiting = format.Hash{}
	notes := fmt.Sprintf("The edits before applying snapshot %s.", next.Hash.Short())
	return history.Put(t, format.Header{Type: format.Auto, Trigger: format.OnLoad, Notes: notes}, t.Act(), files.All)
}
