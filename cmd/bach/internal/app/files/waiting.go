package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// life is how long edits that have not been applied are offered unasked.
const life = 30 * 24 * time.Hour

// A carrier is the newest snapshot with edits of another work tree and branch.
type carrier struct {
	format.Row
	applied bool
}

// carriers returns them, newest first.
func carriers(p *project.Project, st *store.Store, recent bool) (all []carrier) {
	held := sync.OnceValue(func() *edits.Held {
		h, _ := p.Held(project.ToRead) // a failure stops the project's Disk
		return h
	})
	seen, q := map[string]bool{}, index.WithEdits(recent)
	q.Match = func(row format.Row) bool {
		key := edits.Key(row, folderOf(p))
		if row.Trigger != format.OnLoad && !seen[key] && row.EditsFrom != held().ID {
			seen[key], all = true, append(all, carrier{row, row.Order <= held().Applied[key]})
		}
		return false
	}
	st.Find(q) // an index that cannot be read has none
	return all
}

// Unapplied returns, for each other work tree and branch, the newest snapshot with edits if
// they have not been applied here. They are newest first.
func Unapplied(p *project.Project, st *store.Store, recent bool) (rows []format.Row) {
	for _, c := range carriers(p, st, recent) {
		if !c.applied {
			rows = append(rows, c.Row)
		}
	}
	return rows
}

// NextArrival returns the edits that [ArriveCommand] brings, or nil: those of a branch if one is given. Otherwise
// they are the newest from elsewhere, or this branch's if those are here already.
func NextArrival(p *project.Project, st *store.Store, branch string) *format.Row {
	return nextArrival(p, carriers(p, st, branch == ""), branch)
}

func nextArrival(p *project.Project, all []carrier, branch string) *format.Row {
	isNewest, isOld := branch == "", func(c carrier) bool { return branch == "" && p.Now().Sub(c.CreatedAt) > life }
	wanted := p.Home.Rules.Text(cmp.Or(branch, p.Branch()))
	// A hand-off that was only read waits behind the user's own edits.
	isOwn := func(c carrier) bool { return c.Line != format.HandOffLine && !c.applied && !isOld(c) }
	if branch == "" && slices.ContainsFunc(all, isOwn) {
		all = slices.DeleteFunc(slices.Clone(all), func(c carrier) bool { return c.Line == format.HandOffLine })
	}
	for _, c := range all {
		if c.Branch != wanted && p.HasInOtherWorkTree(c.Row) {
			continue
		}
		if !c.applied && !isOld(c) && (isNewest || c.Branch == wanted) {
			return &c.Row
		}
		isNewest = false
	}
	return nil
}

// Waiting returns what the newest edits from elsewhere would change here, or nil. It looks at the next arrival if
// that is on the branch of the work in hand, and at the edits of the branch that is checked out.
func Waiting(t *txn.Tx) *brief.Edits {
	p := t.Project
	if p.GitRoot == "" {
		return nil
	}
	st, err := t.Store()
	if err != nil {
		return nil
	}
	all := carriers(p, st, true)
	next := nextArrival(p, all, "")
	if next == nil {
		return nil
	}
	rows := []*format.Row{next, nextArrival(p, all, p.Branch())}
	branches := []string{p.Branch(), cmp.Or(t.State.Git, new(format.Git)).Branch}
	if lead := t.Board().Leading(); lead != nil {
		branches = append(branches, lead.Branch)
	}
	for i, row := range rows {
		isFor := func(branch string) bool { return p.Home.Rules.Text(branch) == row.Branch }
		if row == nil || i > 0 && row.Hash == next.Hash || !slices.ContainsFunc(branches, isFor) ||
			p.Now().Sub(row.CreatedAt) > life {
			continue
		}
		if entry, err := st.Read(*row); err == nil {
			if e := carried(t, entry, i == 0); e.Due() {
				return e
			}
		}
	}
	return nil
}

// Carried returns what a snapshot's edits would change here, or nil if it has none.
func Carried(t *txn.Tx, entry store.Fetched) *brief.Edits {
	arrives := false
	if st, err := t.Store(); err == nil && t.Project.GitRoot != "" && entry.Snapshot.Summary.Changes != nil {
		next := NextArrival(t.Project, st, "")
		arrives = next != nil && next.Hash == entry.Row.Hash
	}
	return carried(t, entry, arrives)
}

// carried plans as the command that it names would.
func carried(t *txn.Tx, entry store.Fetched, arrives bool) *brief.Edits {
	p, changes := t.Project, entry.Snapshot.Summary.Changes
	if changes == nil {
		return nil
	}
	e := &brief.Edits{
		Ref: fmt.Sprint(entry.Row.ID), At: entry.Row.CreatedAt, LeftOut: changes.LeftOut, Withheld: changes.Withheld,
		Unpushed: p.Lacks(changes.Unpushed, p.Options.GitLimit), Operation: changes.Operation,
		Packed: len(changes.Pack) > 0 || !changes.PackBlob.IsZero(), Handed: entry.Row.Line == format.HandOffLine,
	}
	if e.Command = "bach snapshot apply " + e.Ref; arrives {
		e.Command = ArriveCommand
	}
	if entry.Row.Branch != p.Home.Rules.Text(p.Branch()) {
		e.Branch = entry.Row.Branch
	}
	m, err := Prepare(t, entry, Terms{Arrives: arrives, Access: project.ToRead, Limit: p.Options.GitLimit})
	if err != nil {
		describeFailure(p, e, changes, err)
		return e
	}
	defer m.Close()
	for _, step := range m.Steps {
		if !slices.Contains(m.Reverted, step.Path) && (m.Switch == "" || m.Carries(step.Path)) {
			e.Absent = append(e.Absent, step.Path)
		}
	}
	e.LeftOut, e.Instructions = slices.Concat(e.LeftOut, m.LeftAlone), m.Instructions()
	e.Stale, e.Conflicts, e.Forward = m.Reverted, m.Conflicts, m.Forward != "" || m.Switch != ""
	if m.OtherCommit && !m.Dropped {
		e.Base = changes.Base
	}
	if len(m.Conflicts) > 0 {
		e.Command += " --conflicts"
	}
	return e
}

func describeFailure(p *project.Project, e *brief.Edits, changes *format.Changes, err error) {
	for _, c := range changes.Files {
		e.Absent = append(e.Absent, c.Path)
	}
	blocked, isObstacle := errors.AsType[Obstacle](err)
	switch {
	case isObstacle:
		e.Obstacle, e.Conflicts = blocked.Text, blocked.Conflicts
	case errors.Is(err, context.DeadlineExceeded): // a hook had no time to find out
	case !errors.Is(err, edits.ErrNoBase):
		e.Obstacle = strings.TrimPrefix(err.Error(), "nothing was changed, as ")
	}
	if errors.Is(err, edits.ErrNoBase) {
		e.Base, e.First = changes.Base, FetchCommand(p)
	}
}
