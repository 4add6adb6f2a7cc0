package snapshot

import (
	"strings"

	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// A Filter narrows a listing. All parts that are set must hold.
type Filter struct {
	Type    format.Type
	Session string // the start of a session's ID
	Since   format.Time
	Grep    string // found, in any case, in the name, notes, tasks, memory or prompts
	Limit   int    // 0 for all
}

// A Listed row also says whether its object, or a blob of it, is still to arrive.
type Listed struct {
	format.Row
	Missing    bool `json:"missing,omitzero"`
	Incomplete bool `json:"incomplete,omitzero"`
}

// A Listing is a page of history, newest first.
type Listing struct {
	Rows    []Listed
	More    int         // matching rows that the limit cut off
	Current format.Hash // the snapshot that the live state came from
}

// List returns the snapshots that f selects.
func List(p *project.Project, f Filter) (l Listing, err error) {
	var rows []format.Row
	var incomplete map[format.Hash]bool
	total := 0
	if f == (Filter{Limit: f.Limit}) {
		rows, err = project.Query(p, func(st *store.Store) ([]format.Row, error) {
			rows, err := st.Find(newest(f.Limit))
			total, incomplete = st.Count(), st.Incomplete(rows)
			return rows, err
		})
	} else if rows, total, err = filtered(p, f); err == nil {
		incomplete, err = project.Query(p, func(st *store.Store) (map[format.Hash]bool, error) {
			return st.Incomplete(rows), nil
		})
	}
	if err != nil {
		return Listing{}, err
	}
	folder := p.Folder()
	l = Listing{
		Rows: make([]Listed, len(rows)), More: total - len(rows),
		Current: folder.CurrentHash(p.Home.PeekParent()),
	}
	for i, row := range rows {
		l.Rows[i] = Listed{row, !folder.Has(row.Hash), incomplete[row.Hash]}
	}
	return l, nil
}

// newest selects up to limit rows, or all if that is 0. With a limit, a per-turn snapshot is left out if its
// session has a later auto snapshot.
func newest(limit int) index.Query {
	later := map[string]bool{}
	return index.Query{Limit: limit, Match: func(row format.Row) bool {
		folded := limit > 0 && row.Turn && later[row.SessionID]
		later[row.SessionID] = later[row.SessionID] || row.Type == format.Auto
		return !folded
	}}
}

// filtered returns the rows that f selects up to its limit, and how many there are in all.
// The index is not locked while the objects are searched.
func filtered(p *project.Project, f Filter) (rows []format.Row, total int, err error) {
	rows, err = project.Query(p, func(st *store.Store) ([]format.Row, error) {
		return st.Find(index.Query{Match: func(row format.Row) bool {
			return (f.Type == "" || row.Type == f.Type) && strings.HasPrefix(row.SessionID, f.Session) &&
				(f.Since == 0 || row.CreatedAt >= f.Since)
		}})
	})
	if f.Grep != "" {
		rows = grep(p, rows, f.Grep)
	}
	if f.Limit > 0 {
		return rows[:min(len(rows), f.Limit)], len(rows), err
	}
	return rows, len(rows), err
}
