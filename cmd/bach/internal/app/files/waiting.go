package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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

// Unapplied returns, for each other work tree and branch, the newest snapshot with edits if
// they have not been applied here. They are newest first.
func Unapplied(p *project.Project, st *store.Store, recent bool) (rows []format.Row) {
	held := sync.OnceValue(func() *edits.Held {
		h, _ := p.Held(project.ToRead) // a failure stops the project's Disk
		return h
	})
	seen, q := map[string]bool{}, index.WithEdits(recent)
	q.Match = func(row format.Row) bool {
		key := edits.Key(row)
		if row.Trigger == format.OnLoad || seen[key] {
			return false
		}
		seen[key] = true
		return row.EditsFrom != held().ID && row.Order > held().Applied[key]
	}
	rows, _ = st.Find(q) // an index that cannot be read has none
	return rows
}

// Waiting returns what the newest edits from elsewhere would change here, or nil. It looks at those of the
// current branch, and then of the branch that the state was saved on.
func Waiting(t *txn.Tx) *brief.Edits {
	const life = 30 * 24 * time.Hour
	if t.Project.GitRoot == "" {
		return nil
	}
	st, err := t.Store()
	if err != nil {
		return nil
	}
	rows := Unapplied(t.Project, st, true)
	for _, branch := range slices.Compact([]string{t.Project.Branch(), cmp.Or(t.State.Git, new(format.Git)).Branch}) {
		for _, row := range rows {
			if row.Branch != t.Project.Home.Rules.Text(branch) || t.Project.Now().Sub(row.CreatedAt) > life {
				continue
			}
			if entry, err := st.Read(row); err == nil {
				if e := Carried(t, entry); e.Due() || e != nil && e.Base != "" {
					return e
				}
			}
		}
	}
	return nil
}

// Carried returns what a snapshot's edits would change here, or nil if it has none.
func Carried(t *txn.Tx, entry store.Fetched) *brief.Edits {
	changes := entry.Snapshot.Summary.Changes
	if changes == nil {
		return nil
	}
	e := &brief.Edits{
		Ref: fmt.Sprint(entry.Row.ID), At: entry.Row.CreatedAt, LeftOut: changes.LeftOut, Withheld: changes.Withheld,
		Unpushed: t.Project.Lacks(changes.Unpushed, t.Project.Options.GitLimit),
		Packed:   len(changes.Pack) > 0 || !changes.PackBlob.IsZero(),
	}
	e.Handed = entry.Row.Line == format.HandOffLine
	if entry.Row.Branch != t.Project.Home.Rules.Text(t.Project.Branch()) {
		e.Branch = entry.Row.Branch
	}
	m, err := Prepare(t, entry, project.ToRead, t.Project.Options.GitLimit)
	if err != nil {
		for _, c := range changes.Files {
			e.Absent = append(e.Absent, c.Path)
		}
		if errors.Is(err, edits.ErrNoBase) {
			e.Base, e.First = changes.Base, "git fetch"
		}
		return e
	}
	defer m.Close()
	for _, step := range m.Steps {
		if !slices.Contains(m.Reverted, step.Path) {
			e.Absent = append(e.Absent, step.Path)
		}
	}
	e.LeftOut, e.Instructions = slices.Concat(e.LeftOut, m.LeftAlone), m.Instructions()
	e.Stale, e.Conflicts, e.Forward = m.Reverted, m.Conflicts, m.Forward != ""
	if m.OtherCommit && (e.Branch == "" || e.Due()) {
		e.Base, e.First = changes.Base, m.HowToReach()
	}
	return e
}
