package history

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/store"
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
func List(p *project.Project, f Filter) (Listing, error) {
	var total int
	rows, err := project.Ask(p, func(st *store.Store) ([]format.Row, error) {
		if f == (Filter{Limit: f.Limit}) {
			total = st.Count()
			// Of a session's turns, the last stands for the others.
			later := map[string]bool{}
			return st.Find(index.Query{Limit: f.Limit, Match: func(row format.Row) bool {
				folded := f.Limit > 0 && row.Turn && later[row.SessionID]
				later[row.SessionID] = later[row.SessionID] || row.Type == format.Auto
				return !folded
			}})
		}
		return st.Find(index.Query{Match: func(row format.Row) bool {
			return (f.Type == "" || row.Type == f.Type) && strings.HasPrefix(row.SessionID, f.Session) &&
				(f.Since == 0 || row.CreatedAt >= f.Since)
		}})
	})
	if err != nil {
		return Listing{}, err
	}
	if f.Grep != "" {
		rows = grep(p, rows, f.Grep)
	}
	total = max(total, len(rows))
	if f.Limit > 0 {
		rows = rows[:min(len(rows), f.Limit)]
	}
	l := Listing{Rows: make([]Listed, len(rows)), More: total - len(rows), Current: p.Folder().Current(p.Home.PeekParent())}
	folder := p.Folder()
	var incomplete map[format.Hash]bool
	if slices.ContainsFunc(rows, func(row format.Row) bool { return row.Blobs }) {
		incomplete, err = project.Ask(p, func(st *store.Store) (map[format.Hash]bool, error) { return st.Incomplete(rows), nil })
	}
	for i, row := range rows {
		l.Rows[i] = Listed{row, !folder.Has(row.Hash), incomplete[row.Hash]}
	}
	return l, err
}
