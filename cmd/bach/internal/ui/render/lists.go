package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Snapshots adds a table of history, with a star on the row of current.
func (p *Page) Snapshots(rows []snapshot.Listed, current format.Hash) {
	cells := make([][]cell, len(rows))
	for i, row := range rows {
		mark, name := cell{}, cell{subject(row.Header), plain}
		kind := cell{phrase.Safe(cmp.Or(string(row.Type), "damaged")), plain}
		if row.Hash == current {
			mark = cell{"*", green}
		}
		if row.Type == format.Auto {
			kind.color = dim
		} else if phrase.Named(row.Header) {
			name.color = bold
		}
		if row.Missing {
			name = cell{"(missing) " + name.text, red}
		} else if row.Incomplete {
			name = cell{"(incomplete) " + name.text, yellow}
		}
		cells[i] = []cell{
			mark, {strconv.FormatInt(int64(row.ID), 10), cyan}, {row.Hash.Short(), yellow},
			{phrase.Ago(row.CreatedAt, p.Now), plain}, {phrase.Safe(cmp.Or(row.Origin, "-")), dim}, kind, name,
		}
	}
	p.table([]column{
		{}, {title: "ID", right: true}, {title: "HASH", dropOrder: 2}, {title: "AGE"},
		{title: "MACHINE", dropOrder: 3}, {title: "TYPE", dropOrder: 1}, {title: "ABOUT"},
	}, cells)
}

// Rows is Snapshots for rows that are not a listing of the folder.
func (p *Page) Rows(rows []format.Row) {
	listed := make([]snapshot.Listed, len(rows))
	for i, row := range rows {
		listed[i].Row = row
	}
	p.Snapshots(listed, format.Hash{})
}

// subject returns a snapshot's name or, if nobody gave it one, why it was saved and what the work was.
func subject(h format.Header) string {
	if phrase.Named(h) {
		return phrase.Safe(h.Name)
	}
	if why := occasion(h); why != "" {
		return strings.TrimSpace(phrase.Safe(h.About) + " (" + why + ")")
	}
	return phrase.Safe(h.About)
}

// occasion says when bach saved a snapshot by itself, or "".
func occasion(h format.Header) string {
	switch h.Trigger {
	case format.OnShutdown:
		return "as the session ended"
	case format.OnCompact:
		return "before a compaction"
	case format.OnRecovery:
		return "found unsaved"
	case format.OnLoad:
		return "before a load or an apply"
	case format.OnImport:
		return "imported"
	}
	return ""
}

func statusCell(t format.Task) cell {
	switch t.Status {
	case format.InProgress:
		return cell{string(t.Status), green}
	case format.Blocked:
		return cell{string(t.Status), red}
	case format.Done:
		return cell{string(t.Status), dim}
	}
	return cell{string(t.Status), plain}
}

// Tasks adds a table of tasks.
func (p *Page) Tasks(tasks []items.Task) {
	owner, line := column{dropOrder: 2}, column{dropOrder: 1}
	cells := make([][]cell, len(tasks))
	for i, t := range tasks {
		if t.SessionID != "" {
			owner.title = "SESSION"
		}
		if t.Line != "" {
			line.title = "WORK TREE"
		}
		cells[i] = []cell{
			{strconv.Itoa(t.ID), cyan}, {string(t.Priority), yellow}, statusCell(t.Task),
			{phrase.Safe(string(t.Line)), dim}, {phrase.ShortSession(t.SessionID), dim},
			{phrase.Handed(t.Handed, phrase.Title(t.Task)), plain},
		}
	}
	p.table([]column{
		{title: "ID", right: true}, {title: "PRI"}, {title: "STATUS"}, line, owner, {title: "TITLE"},
	}, cells)
}

// TaskLine confirms what was done to a task.
func (p *Page) TaskLine(did string, t format.Task) {
	lead := fmt.Sprintf("%s task %d (%s): ", did, t.ID, t.Priority)
	p.Linef("%s%s", lead, p.clip(phrase.Handed(t.Handed, phrase.Title(t)), len(lead)))
}

// Task adds every field of a task.
func (p *Page) Task(t items.Task) {
	p.field(fmt.Sprintf("Task %d", t.ID), phrase.Handed(t.Handed, t.Title))
	p.field("Status", string(t.Status))
	p.field("Blocked by", t.BlockReason)
	p.field("Priority", string(t.Priority))
	p.field("Description", t.Description)
	p.field("Work tree", string(t.Line))
	p.field("Session", phrase.ShortSession(t.SessionID))
	p.field("Added", p.when(t.CreatedAt))
	p.field("Finished", p.when(t.CompletedAt))
}

// field adds a labelled value of any length, unless it is empty.
func (p *Page) field(label, value string) {
	if value != "" {
		p.hang(p.label(label), labelWidth, value)
	}
}

const labelWidth = 13

func (p *Page) label(text string) string { return p.paint(dim, fmt.Sprintf("%-*s", labelWidth, text)) }

// when returns a local time and its age, or "" for an unknown one.
func (p *Page) when(t format.Time) string {
	if t == 0 {
		return ""
	}
	local, age := t.Local().Format("2006-01-02 15:04:05 MST"), phrase.Ago(t, p.Now)
	if strings.HasPrefix(local, age) {
		return local
	}
	return local + " (" + age + ")"
}

// Notes adds the notes in full.
func (p *Page) Notes(notes []format.Note) {
	digits := 0
	for _, n := range notes {
		digits = max(digits, len(strconv.Itoa(n.ID)))
	}
	for _, n := range notes {
		id, age := fmt.Sprintf("%*d", digits, n.ID), fmt.Sprintf("  %-10s  ", phrase.Ago(n.CreatedAt, p.Now))
		p.hang(p.paint(cyan, id)+p.paint(dim, age), len(id+age), phrase.Handed(n.Handed, n.Content))
	}
}

// Sessions adds a table of sessions, with a star on the row of current.
func (p *Page) Sessions(sessions []format.Session, current string) {
	cells := make([][]cell, len(sessions))
	for i, x := range sessions {
		mark, state := cell{}, cell{"open", green}
		if x.ID == current {
			mark = cell{"*", green}
		}
		switch {
		case x.Stop == format.UsageLimit:
			state = cell{"usage limit", red}
		case x.EndedAt != 0:
			state = cell{"ended", dim}
		case x.Awaiting:
			state = cell{"no reply", yellow}
		}
		cells[i] = []cell{
			mark, {phrase.ShortSession(x.ID), cyan}, {phrase.Safe(x.Host), plain},
			{phrase.Ago(x.UpdatedAt, p.Now), plain}, state, {phrase.Safe(x.Branch), dim},
			{cmp.Or(phrase.ShortSession(x.Work), "-"), cyan},
			{phrase.Handed(x.Handed, oneLine(session.Request(x))), plain},
		}
	}
	p.table([]column{
		{}, {title: "SESSION"}, {title: "AGENT"}, {title: "AGE"}, {title: "STATE", dropOrder: 1},
		{title: "BRANCH", dropOrder: 2}, {title: "WORK", dropOrder: 3}, {title: "REQUEST"},
	}, cells)
}
