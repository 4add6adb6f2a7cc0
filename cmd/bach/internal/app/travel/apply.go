package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// An ApplyRequest says whose edits to put into the work tree.
type ApplyRequest struct {
	Ref       string // empty for this branch's newest that were neither made nor applied here
	Conflicts bool   // write git's markers rather than refuse
}

// Applied is the outcome of putting a snapshot's edits into the work tree.
type Applied struct {
	Snapshot     format.Row       `json:"snapshot"`
	Files        []string         `json:"files"` // written or removed; none if all was there already
	Removed      []string         `json:"removed"`
	Reverted     []string         `json:"reverted"` // earlier edits that were taken back
	Conflicts    []string         `json:"conflicts"`
	Undo         *format.Row      `json:"undo"`                 // holds the earlier edits that were changed
	Checkpoint   string           `json:"checkpoint,omitempty"` // has all files as they were
	LeftOut      []format.LeftOut `json:"left_out"`
	Forwarded    string           `json:"fast_forwarded,omitempty"` // the commit that the branch is now at
	Instructions []string         `json:"instructions,omitempty"`   // the instruction files that a hand-off changes
	Own          bool             `json:"-"`                        // nothing is waiting; Snapshot was made here
}

// Apply merges a snapshot's edits into the work tree, all or none.
func Apply(p *project.Project, req ApplyRequest) (a Applied, err error) {
	if req.Ref == "" && !p.DryRun() && p.AutoSync() {
		ExchangeSoon(p, time.Minute)
	}
	if !p.Home.Exists {
		return a, store.ErrEmpty
	}
	if p.GitRoot == "" {
		return a, fmt.Errorf("uncommitted edits need a git repository, and %s is not in one", p.Root)
	}
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		entry, due, err := withEdits(t, req.Ref)
		if err != nil {
			return err
		}
		a.Snapshot = entry.Row
		if !due {
			held, err := t.Project.Held(project.ToRead)
			a.Own = entry.Row.EditsFrom == held.ID
			return err
		}
		return a.merge(t, entry, req)
	})
	return a, err
}

func (a *Applied) merge(t *txn.Tx, entry store.Fetched, req ApplyRequest) error {
	changes := entry.Snapshot.Summary.Changes
	m, err := files.Prepare(t, entry, project.ToWrite, project.LongGitTimeout)
	if errors.Is(err, edits.ErrNoBase) {
		if changes.Withheld != "" {
			err = fmt.Errorf("%w (the unpushed commits did not travel: %s)", err, changes.Withheld)
		}
		err = fmt.Errorf("%w; push it from the other machine, run git fetch here, and try again", err)
	}
	if err != nil {
		return fmt.Errorf("snapshot %d: %w", entry.Row.ID, err)
	}
	defer m.Close()
	if m.OtherCommit {
		if !t.Project.DryRun() {
			err = m.Unpack()
		}
		place := phrase.Place(format.Git{Branch: entry.Row.Branch, Head: changes.Base})
		t.Project.Options.Warnf("the edits were made on %s, which is not checked out here; %s gets it",
			place, m.HowToReach())
	}
	if len(m.Conflicts) > 0 && !req.Conflicts {
		err = fmt.Errorf("%w; --conflicts writes git's markers into them", m.Conflicts)
	}
	if err != nil {
		return fmt.Errorf("snapshot %d: %w", entry.Row.ID, err)
	}
	a.Reverted, a.Conflicts, a.Forwarded = m.Reverted, m.Conflicts, m.Forward
	a.LeftOut = slices.Concat(changes.LeftOut, m.LeftAlone)
	for _, step := range m.Steps {
		a.Files = append(a.Files, step.Path)
		if step.Now == nil {
			a.Removed = append(a.Removed, step.Path)
		}
	}
	if a.Instructions = m.Instructions(); len(a.Instructions) > 0 {
		t.Project.Options.Warnf("this hand-off changes what agents are told to do here; read %s before you start one",
			strings.Join(a.Instructions, ", "))
	}
	if t.Project.DryRun() {
		return nil
	}
	if m.Replaces {
		if a.Undo, err = keepEdits(t, entry.Row); err != nil {
			return fmt.Errorf("nothing was changed, as the present edits could not be kept: %w", err)
		}
		m.Close()
		// Plan again, from the file versions that the save has recorded.
		if m, err = files.Prepare(t, entry, project.ToWrite, project.LongGitTimeout); err != nil {
			return err
		}
		defer m.Close()
		if len(m.Conflicts) > 0 && !req.Conflicts {
			return m.Conflicts
		}
	}
	point, err := m.Carry()
	if err == nil && len(a.Files) > 0 {
		a.Checkpoint = point.String()
	}
	outgoing, unknown := txn.NewGit(t.Project, nil).Edits()
	if err == nil && unknown == nil && files.EditsID(t.Project, outgoing) == entry.Row.EditsID {
		t.State.NoteEditsSaved(entry.Row.EditsID)
	}
	return err
}

// withEdits returns the snapshot that ref means. If no ref is given and none is due, it
// returns this branch's newest with edits.
func withEdits(t *txn.Tx, ref string) (_ store.Fetched, due bool, _ error) {
	const hint = "bach snapshot create --with-changes saves them"
	st, err := t.Store()
	if err != nil {
		return store.Fetched{}, false, err
	}
	due = ref != ""
	if !due {
		q, branch := index.WithEdits(false), t.Project.Home.Rules.Text(t.Project.Branch())
		q.Limit, q.Match = 1, func(row format.Row) bool { return row.Branch == branch && row.Trigger != format.OnLoad }
		waiting := files.Unapplied(t.Project, st, false)
		rows := slices.DeleteFunc(slices.Clone(waiting), func(row format.Row) bool { return !q.Match(row) })
		due = len(rows) > 0
		if !due {
			rows, err = st.Find(q)
		}
		switch {
		case len(rows) == 0 && len(waiting) > 0:
			err = fmt.Errorf("no snapshot of this branch carries edits; snapshot %d has those of %s",
				waiting[0].ID, phrase.Place(format.Git{Branch: waiting[0].Branch}))
			return store.Fetched{}, false, err
		case len(rows) == 0:
			return store.Fetched{}, false, cmp.Or(err, errors.New("no snapshot of this branch carries edits; "+hint))
		}
		ref = rows[0].Hash.String()
	}
	entry, err := st.Get(ref, t.Project.Home.Line)
	if err == nil && entry.Snapshot.Summary.Changes == nil {
		entry.Snapshot.Summary.Changes = st.Replaced(entry.Row.Header)
	}
	if err == nil && entry.Snapshot.Summary.Changes == nil {
		err = fmt.Errorf("snapshot %d carries no edits; %s", entry.Row.ID, hint)
	}
	return entry, due, err
}

// keepEdits saves a safety snapshot with the present edits. That does not become the state's parent, or the
// snapshot that is being applied would count as a fork.
func keepEdits(t *txn.Tx, next format.Row) (*format.Row, error) {
	defer t.State.Overwrite(t.State.Clone())
	notes := fmt.Sprintf("The edits before applying snapshot %s.", next.Hash.Short())
	return snapshot.Put(t, format.Header{Type: format.Auto, Trigger: format.OnLoad, Notes: notes}, t.Act(), files.Most)
}
