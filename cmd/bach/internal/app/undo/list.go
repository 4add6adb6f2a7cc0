package undo

import (
	"cmp"
	"slices"
	"sync"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/journal"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Row is a checkpoint as it is listed.
type Row struct {
	Point    string       `json:"point"`
	At       format.Time  `json:"at"`
	About    string       `json:"about"`
	Files    []string     `json:"files"` // that changed since the one before
	Kind     journal.Kind `json:"kind"`
	Session  string       `json:"session_id"`
	Added    int          `json:"added"`
	Removed  int          `json:"removed"`
	Lost     []string     `json:"lost"`
	Discards bool         `json:"discards,omitzero"`

	Turn    string `json:"-"` // the point of its prompt
	Who     string `json:"-"` // its session, in words
	Untold  bool   `json:"-"` // what it lost is minor
	Out     bool   `json:"-"` // some of that has not come back
	Unnamed bool   `json:"-"` // About says only what kind of step it is
	Moved   bool   `json:"-"` // git has put another commit's files here
	Stash   bool   `json:"-"` // it has dropped one
	Commits int    `json:"-"` // that it has dropped
}

// List returns the rows, newest first, with what has changed up to now. Given files, it returns only those at
// which one of them changed. If newest is not 0, only so many have their lines counted.
func List(p *project.Project, files []string, newest int) (rows []Row, err error) {
	only, err := inWorkTree(p, files)
	if err != nil {
		return nil, err
	}
	j, err := p.Journal(project.ToRead, project.LongGitTimeout)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	recorded := j.Latest()
	if j.IsUsed() {
		j.Look() // if git fails, the earlier records are listed
	}
	names, out := rosterOf(p), map[journal.Point]bool{}
	for _, loss := range j.Losses(0) {
		out[loss.Point] = true
	}
	for _, r := range slices.Backward(j.Rows(j.Respell(only), newest)) {
		if r.Point > recorded && r.Kind == journal.Person && len(r.Lost) == 0 { // the next prompt's row will have it
			continue
		}
		row := names.rowOf(r.Record)
		row.Files, row.Added, row.Removed = r.Files, r.Added, r.Removed
		row.Lost, row.Discards, row.Untold, row.Out = r.Lost, len(r.Lost) > 0, r.Untold, out[r.Point]
		rows = append(rows, *row)
	}
	return rows, nil
}

var unnamed = map[journal.Kind]string{journal.Edit: "an edit", journal.Command: "a command"}

// A roster names sessions. Without a live state it has only their IDs.
type roster struct {
	project *project.Project
	state   func() *session.State
}

func rosterOf(p *project.Project) roster {
	return roster{p, sync.OnceValue(func() *session.State {
		if s, _, err := p.Home.ReadState(); err == nil {
			return s
		}
		return session.New(p.Home.Line)
	})}
}

func (r roster) who(id string) string {
	if id == "" {
		return "you"
	}
	if x := r.state().Session(id); x != nil {
		return x.Host + " " + phrase.ShortSession(id)
	}
	return "session " + phrase.ShortSession(id)
}

func (r roster) actingSession() string { return r.project.NamedSession(r.state()) }

func (r roster) rowOf(record journal.Record) *Row {
	row := &Row{
		Point: record.Point.String(), At: record.At, About: record.About, Kind: record.Kind,
		Session: record.Session, Who: r.who(record.Session), Moved: record.Moved,
	}
	if row.About == "" && row.Kind != journal.Prompt {
		row.About, row.Unnamed = cmp.Or(unnamed[row.Kind], "a change"), true
	}
	if len(record.Turns) == 1 {
		row.Turn = record.Turns[0].String()
	}
	if d := record.Dropped; d != nil {
		row.Stash, row.Commits = d.Commits == 0, d.Commits
	}
	return row
}
