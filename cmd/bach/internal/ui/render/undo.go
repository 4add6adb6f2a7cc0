package render

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/journal"
)

// Undone adds what an undo did.
func (p *Page) Undone(r undo.Result, dryRun bool) {
	step, files := *r.Step, phrase.Count(len(r.Files), "file")
	switch when := step.Point + ", " + phrase.Ago(step.At, p.Now); {
	case r.IsLoss && len(r.Files) == 0:
		p.Linef("Nothing of %s (%s) can come back now.", lossOf(step), when)
	case r.IsLoss:
		p.Linef("%s back %s, of %s (%s):", Did(dryRun, "Brought", "bring"), files, lossOf(step), when)
	case len(r.Files) == 0:
		p.Linef("No file %s, to take back %s (%s).", changedOrNot(dryRun), stepName(step), when)
	default:
		p.Linef("%s back %s (%s), in %s:", Did(dryRun, "Took", "take"), stepName(step), when, files)
	}
	p.restored(r, dryRun)
	if len(r.Deleted) > 0 {
		p.hint("To bring back also "+phrase.Safe(some(r.Deleted))+", which that step removed", "bach undo "+step.Point)
	}
	if r.HasWayBack && !dryRun {
		p.hint("To cancel this undo", "bach rewind "+r.Undo)
	}
}

func changedOrNot(dryRun bool) string {
	if dryRun {
		return "would change"
	}
	return "was changed"
}

// lossOf names what a step has lost.
func lossOf(step undo.Row) string {
	what := "the changes"
	if step.Stash {
		what = "the stash"
	} else if step.Commits > 0 {
		what = "the " + phrase.Count(step.Commits, "commit")
	}
	switch {
	case step.Kind == journal.Edit:
		return what + " that an edit replaced"
	case step.Unnamed || step.Kind == journal.Prompt:
		return what + " lost"
	}
	return what + " lost by " + phrase.Shorten(oneLine(step.About), 60)
}

func stepName(step undo.Row) string {
	switch about := phrase.Shorten(oneLine(step.About), 60); {
	case step.Kind == journal.Prompt:
		return `the turn "` + about + `"`
	case step.Kind == journal.Edit:
		return "the edit"
	case step.Unnamed || step.Kind == journal.Snapshot:
		return "the change"
	default:
		return about
	}
}

// Rewound adds what a rewind did.
func (p *Page) Rewound(r undo.Result, dryRun bool) {
	switch {
	case len(r.Files) > 0:
		p.Linef("%s %s back to %s:", Did(dryRun, "Took", "take"), phrase.Count(len(r.Files), "file"), r.Point)
	case len(r.Left) > 0:
		p.Linef("No file %s.", changedOrNot(dryRun))
	default:
		p.Linef("No file had to change to be as at %s.", r.Point)
	}
	p.restored(r, dryRun)
	if r.HasWayBack && !dryRun {
		p.hint("To cancel this rewind", "bach rewind "+r.Undo)
	}
}

func (p *Page) restored(r undo.Result, dryRun bool) {
	for _, path := range r.Files {
		if slices.Contains(r.Conflicts, path) {
			path += ", with git's markers"
		}
		p.Linef("  %s", phrase.Safe(path))
	}
	var missing, left []cell
	for _, f := range r.Left {
		if slices.Contains(r.Missing, f.Path) {
			missing = append(missing, cell{f.Path + ": " + f.Reason, red})
		} else {
			left = append(left, cell{f.Path + ": " + f.Reason, yellow})
		}
	}
	p.list("Not back", missing, 0)
	p.list("Left as they are", left, 50)
	if len(r.Whose) > 0 {
		p.Linef("Those changes were made by %s.", phrase.Safe(strings.Join(r.Whose, " and ")))
	}
	var commits []cell
	for _, commit := range r.Commits {
		commits = append(commits, cell{commit, plain})
	}
	p.list("These commits stay, and their changes are reverted in the files", commits, 0)
	if r.Snapshot != nil {
		p.Linef("%s snapshot %s.", Did(dryRun, "Loaded", "load"), phrase.Label(*r.Snapshot))
	}
	if r.Reloaded {
		p.Linef("%s the tasks and notes as they were then, without any that were added since.",
			Did(dryRun, "Made", "make"))
	}
	if r.Turns > 0 {
		p.Linef("%s back %s; the next agent is told so.", Did(dryRun, "Took", "take"), phrase.Count(r.Turns, "prompt"))
	}
	if r.Tasks > 0 {
		p.Linef("%s back the changes to %s.", Did(dryRun, "Took", "take"), phrase.Count(r.Tasks, "task"))
	}
	p.hint("To write both sides with git's markers", r.Retry)
	p.hint("To replace what is there now", r.Instead)
	for _, command := range r.Recommit {
		p.hint("To have them as commits again", command)
	}
}

func (p *Page) hint(purpose, command string) {
	if command != "" {
		p.Linef("%s: %s", purpose, p.paint(bold, phrase.Safe(command)))
	}
}

// Patch adds a patch. For a terminal it is coloured and made safe; otherwise it keeps its bytes.
func (p *Page) Patch(patch string, terminal bool) {
	if !terminal {
		p.WriteString(patch)
		return
	}
	inHeader, inBinary := false, false
	for line := range strings.Lines(patch) {
		color := plain
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.HasPrefix(line, "diff --git "):
			color, inHeader, inBinary = bold, true, false
		case inBinary:
			continue
		case inHeader && line == "GIT binary patch":
			line, inBinary = "The file is binary.", true
		case strings.HasPrefix(line, "@@"):
			color, inHeader = cyan, false
		case inHeader:
			color = bold
		case strings.HasPrefix(line, "+"):
			color = green
		case strings.HasPrefix(line, "-"):
			color = red
		}
		p.Linef("%s", p.paint(color, phrase.Safe(strings.ReplaceAll(line, "\t", "    "))))
	}
}
