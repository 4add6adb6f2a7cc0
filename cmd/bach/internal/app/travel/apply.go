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
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/git"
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
	WayBack      string           `json:"way_back,omitempty"`   // the commands that take all of it back
	LeftOut      []format.LeftOut `json:"left_out"`
	Forwarded    string           `json:"fast_forwarded,omitempty"` // the commit that the branch is now at
	Switched     string           `json:"switched_to,omitempty"`    // the branch that is now checked out
	Instructions []string         `json:"instructions,omitempty"`   // the instruction files that a hand-off changes
	Own          bool             `json:"-"`                        // nothing is waiting; Snapshot was made here
	Unchosen     []string         `json:"-"`                        // those of Conflicts that take no markers
}

// Apply merges a snapshot's edits into the work tree, all or none.
func Apply(p *project.Project, req ApplyRequest) (a Applied, err error) {
	var unreached error
	if req.Ref == "" && p.AutoSync() {
		unreached = Receive(p)
	}
	if !p.Home.Exists {
		return a, cmp.Or(unreached, store.ErrEmpty)
	}
	if p.GitRoot == "" {
		return a, errNoRepository(p)
	}
	tooOld := parallel.Go(git.CheckVersion)
	err = txn.Update(p, txn.Options{Git: txn.NewGit(p, nil).Start()}, func(t *txn.Tx) error {
		entry, due, err := withEdits(t, req.Ref)
		if unreached != nil && !due {
			return unreached
		} else if err = cmp.Or(tooOld(), err); err != nil {
			return err
		} else if unreached != nil {
			p.Options.Warnf("%v", unreached)
		}
		if a.Snapshot = entry.Row; !due {
			held, err := p.Held(project.ToRead)
			a.Own = entry.Row.EditsFrom == held.ID
			return err
		}
		if err := a.merge(t, entry, req); err != nil {
			return fmt.Errorf("snapshot %d: %w", entry.Row.ID, err)
		}
		return nil
	})
	return a, err
}

func errNoRepository(p *project.Project) error {
	return fmt.Errorf("uncommitted edits need a git repository, and %s is not in one", p.Root)
}

// Receive fetches from the folder or the remote that the project syncs with, if any. A dry run does not.
func Receive(p *project.Project) error {
	const longest = time.Minute
	status := p.SyncStatus()
	switch {
	case status == nil || p.DryRun():
		return nil
	case !status.Auto:
		status.Problem = ""
		if err := receiveOnce(p); err != nil {
			status.Problem = err.Error()
		}
	case !ExchangeSoon(p, longest) && p.Options.Detach != nil:
		status.Problem = "it does not answer"
	default:
		status = p.SyncStatus()
	}
	if status.Problem == "" {
		return nil
	}
	return fmt.Errorf("newer edits may be waiting, as %s could not be reached: %s", status.Folder, status.Problem)
}

func (a *Applied) merge(t *txn.Tx, entry store.Fetched, req ApplyRequest) error {
	p, changes := t.Project, entry.Snapshot.Summary.Changes
	m, err := files.Prepare(t, entry, files.Terms{Access: project.ToWrite, Limit: project.LongGitTimeout})
	if errors.Is(err, edits.ErrNoBase) {
		if changes.Withheld != "" {
			err = fmt.Errorf("%w (the unpushed commits did not travel: %s)", err, changes.Withheld)
		}
		err = fmt.Errorf("%w; push it from the other machine, and then run `%s` here and try again", err,
			files.FetchCommand(p))
	}
	if err != nil {
		return err
	}
	defer m.Close()
	if len(m.Conflicts) > 0 && !req.Conflicts {
		return fmt.Errorf("%w; --conflicts writes git's markers into them%s", m.Conflicts, orArrive(t, entry.Row))
	}
	if m.OtherCommit && !m.Dropped {
		text := "the edits were made on " + phrase.Place(format.Git{Branch: entry.Row.Branch, Head: changes.Base}) +
			", which is not checked out here"
		if how := m.HowToReach(); how != "" && !p.DryRun() {
			text, err = text+"; "+how, m.Unpack()
		}
		if p.Options.Warnf("%s", text); err != nil {
			return err
		}
	}
	return a.carry(t, m, "bach snapshot apply")
}

// orArrive names the command that would check a snapshot's branch out, if that is what it would do.
func orArrive(t *txn.Tx, row format.Row) string {
	if st, err := t.Store(); err == nil && row.Branch != "" && row.Branch != t.Project.Branch() {
		if next := files.NextArrival(t.Project, st, ""); next != nil && next.Hash == row.Hash {
			return "; `" + files.ArriveCommand + "` checks out their branch first"
		}
	}
	return ""
}

// carry describes a merge and, unless it is a dry run, makes it.
func (a *Applied) carry(t *txn.Tx, m *files.Merge, command string) (err error) {
	p := t.Project
	a.Snapshot, a.Reverted, a.Conflicts, a.Unchosen = m.From.Row, m.Reverted, m.Conflicts, m.Unchosen
	a.LeftOut, a.Switched = slices.Concat(m.From.LeftOut, m.LeftAlone), m.Switch
	if a.Forwarded = m.Forward; m.Switch != "" {
		a.Forwarded = ""
	}
	if m.SwitchWas != "" && m.SwitchWas != m.Tip() {
		a.Forwarded = m.Tip()
	}
	for _, step := range m.Steps {
		if a.Files = append(a.Files, step.Path); step.Now == nil {
			a.Removed = append(a.Removed, step.Path)
		}
	}
	if a.Instructions = m.Instructions(); len(a.Instructions) > 0 {
		p.Options.Warnf("this hand-off changes what agents are told to do here; read %s before you start one",
			strings.Join(a.Instructions, ", "))
	}
	if m.Dropped {
		p.Options.Warnf("the edits were made on commit %.12s, which a reset here has dropped, so its changes stay out; "+
			"`git merge --ff --autostash %.12[1]s` takes it back", m.From.Base)
	}
	if operation := m.From.Operation; operation != "" && len(a.Files) > 0 {
		p.Options.Warnf("the edits were saved in the middle of a %.20s, which is not under way here; "+
			"their files may have git's conflict markers", operation)
	}
	if p.DryRun() {
		return nil
	}
	if m.Replaces {
		if a.Undo, err = keepEdits(t, a.Snapshot); err != nil {
			return fmt.Errorf("nothing was changed, as the present edits could not be kept: %w", err)
		}
	}
	point, err := m.Carry(command)
	if err != nil {
		return err
	}
	if point != 0 {
		a.Checkpoint = point.String()
		a.WayBack = m.WayBack("bach rewind " + a.Checkpoint)
	}
	if !m.TakesTheirs() { // so the next save has something to send
		return nil
	}
	if outgoing, err := txn.NewGit(p, nil).Edits(); err == nil && files.EditsID(p, outgoing) == a.Snapshot.EditsID {
		t.State.NoteEditsSaved(a.Snapshot.EditsID)
	}
	return nil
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
			err = fmt.Errorf("no snapshot of this branch carries edits; snapshot %d has those of %s%s",
				waiting[0].ID, phrase.Place(format.Git{Branch: waiting[0].Branch}), orArrive(t, waiting[0]))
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
	return snapshot.Put(t, format.Header{Type: format.Auto, Trigger: format.OnLoad, Notes: notes}, t.Act(), files.Spare)
}
