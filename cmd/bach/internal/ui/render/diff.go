package render

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Diff adds a line for each difference, at most limit in each list if that is not 0.
func (p *Page) Diff(d session.Diff, limit int) {
	changes(p, "Tasks", d.Tasks, limit, describeTask, describeEdit)
	changes(p, "Notes", d.Notes, limit, func(n format.Note) string { return n.Content }, nil)
	changes(p, "Active files", d.Files, limit, func(f format.File) string { return f.Path }, nil)
}

func changes[T any](
	p *Page, heading string, c session.Changes[T], limit int, item func(T) string, edit func(from, to T) string,
) {
	var marked []cell
	for _, added := range c.Added {
		marked = append(marked, cell{"+ " + item(added), green})
	}
	for _, removed := range c.Removed {
		marked = append(marked, cell{"- " + item(removed), red})
	}
	for _, change := range c.Changed {
		text := "~ " + item(change.To)
		if edit != nil {
			text = "~ " + edit(change.From, change.To)
		}
		marked = append(marked, cell{text, yellow})
	}
	p.list(heading, marked, limit)
}

// list adds lines of stored text under a heading, if there are any.
func (p *Page) list(heading string, items []cell, limit int) {
	if len(items) == 0 {
		return
	}
	p.Linef("%s", p.paint(bold, heading))
	for i, c := range items {
		if limit > 0 && i == limit {
			p.Linef("  and %d more", len(items)-limit)
			break
		}
		p.Linef("  %s", p.paint(c.color, p.clip(phrase.Safe(c.text), 2)))
	}
}

func describeTask(t format.Task) string {
	return fmt.Sprintf("%d %s (%s, %s)", t.ID, t.Title, t.Priority, t.Status)
}

func describeEdit(from, to format.Task) string {
	var what []string
	if from.Status != to.Status {
		what = append(what, fmt.Sprintf("%s → %s", from.Status, to.Status))
	} else if from.BlockReason != to.BlockReason {
		what = append(what, "another reason")
	}
	if from.Priority != to.Priority {
		what = append(what, fmt.Sprintf("%s → %s", from.Priority, to.Priority))
	}
	if from.Title != to.Title {
		what = append(what, "was \""+from.Title+"\"")
	}
	if from.Description != to.Description {
		what = append(what, "another description")
	}
	// The change comes first, as a terminal may cut the title.
	return fmt.Sprintf("%d (%s) %s", to.ID, strings.Join(what, ", "), to.Title)
}

// Drift adds how the project's files differ from a snapshot's record of them.
func (p *Page) Drift(d repo.Drift) {
	var items []cell
	for _, line := range phrase.DriftLines(d) {
		items = append(items, cell{line, yellow})
	}
	p.list("Drift since then (bach leaves your files as they are)", items, 0)
}

// Prompts adds what the user has said since the earlier side.
func (p *Page) Prompts(prompts []snapshot.Prompt) {
	var items []cell
	for _, prompt := range prompts {
		items = append(items, cell{"+ " + prompt.Text, green})
	}
	p.list("Prompts", items, 0)
}
