package app

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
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

// A Listed row also says whether its object is still to arrive.
type Listed struct {
	format.Row
	Missing bool `json:"missing,omitzero"`
}

// A Listing is a page of history, newest first.
type Listing struct {
	Rows    []Listed
	More    int         // matching rows that the limit cut off
	Current format.Hash // the snapshot that the live state came from
}

// List returns the snapshots that f selects.
func (p *Project) List(f Filter) (Listing, error) {
	var total int
	rows, err := Ask(p, func(st *store.Store) ([]format.Row, error) {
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
		rows = p.grep(rows, strings.ToLower(f.Grep))
	}
	total = max(total, len(rows))
	if f.Limit > 0 {
		rows = rows[:min(len(rows), f.Limit)]
	}
	l := Listing{Rows: make([]Listed, len(rows)), More: total - len(rows), Current: p.Folder().Current(p.Home.PeekParent())}
	folder := p.Folder()
	for i, row := range rows {
		l.Rows[i] = Listed{row, !folder.Has(row.Hash)}
	}
	return l, nil
}

// grep reads objects, so it runs after the index is unlocked.
func (p *Project) grep(rows []format.Row, lower string) []format.Row {
	mention := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), lower) })
	}
	var found []format.Row
	var unread []error
	for i, row := range rows {
		if p.opts.Progress != nil {
			p.opts.Progress("Searching", i+1, len(rows))
		}
		if mention(row.Name, row.Notes) {
			found = append(found, row)
		} else if entry, err := p.Folder().Read(row); err != nil {
			unread = append(unread, err)
		} else if mention(texts(entry.Snapshot)...) {
			found = append(found, row)
		}
	}
	if len(unread) > 0 {
		p.opts.Warnf("%d could not be searched: %v", len(unread), unread[0])
	}
	return found
}

func texts(snap *format.Snapshot) (all []string) {
	for _, t := range slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks) {
		all = append(all, t.Title, t.Description, t.BlockReason)
	}
	for _, note := range snap.Memory {
		all = append(all, note.Content)
	}
	for _, x := range snap.Summary.Sessions {
		all = append(append(all, x.Goal), x.Prompts...)
		for _, e := range x.Trail {
			if trail.Spoken(e) {
				all = append(all, e.Text)
			}
		}
	}
	return all
}
