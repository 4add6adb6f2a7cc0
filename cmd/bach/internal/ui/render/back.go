package render

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/tree/checkpoint"
)

// Restored adds what an undo or a rewind did.
func (p *Page) Restored(r files.Restored, dryRun bool) {
	switch {
	case r.Point == "" && len(r.Files) == 0:
	case r.Point == "":
		p.Linef("%s back the discarded changes to %s.",
			Did(dryRun, "Brought", "bring"), phrase.Count(len(r.Files), "file"))
	case len(r.Files) == 0:
		p.Linef("No file had to change to be as at %s.", r.Point)
	default:
		p.Linef("%s %s back to %s.", Did(dryRun, "Took", "take"), phrase.Count(len(r.Files), "file"), r.Point)
	}
	for _, path := range r.Files {
		p.Linef("  %s", phrase.Safe(path))
	}
	p.leftOut("Left as they are", r.Left)
	if r.Snapshot != nil {
		p.Linef("%s snapshot %s.", Did(dryRun, "Loaded", "load"), phrase.Label(*r.Snapshot))
	}
	if r.Turns > 0 {
		p.Linef("%s back %s; the next agent is told so.", Did(dryRun, "Took", "take"), phrase.Count(r.Turns, "prompt"))
	}
	if len(r.Files) > 0 && !dryRun {
		p.Linef("To go back again: %s", p.paint(bold, "bach rewind "+r.Undo))
	}
}

// Points adds the list of checkpoints.
func (p *Page) Points(points []files.Point) {
	for _, point := range points {
		about, changed := oneLine(point.About), "changed"
		switch point.Kind {
		case checkpoint.Prompt:
			about = `before the prompt "` + about + `"`
		case checkpoint.Command:
			about = "before " + about
		}
		if point.Discards {
			changed, point.Files = p.paint(red, "discarded"), point.Lost
		}
		which := ": " + phrase.Safe(phrase.Shorten(strings.Join(point.Files, ", "), 300))
		if point.By != "" && point.By != trail.UnnamedCommand {
			which = " by " + phrase.Shorten(oneLine(point.By), 40) + which
		}
		id := p.paint(cyan, fmt.Sprintf("%-5s", point.Point))
		p.Linef("%s %-9s %s", id, phrase.Ago(point.At, p.Now), p.clip(about, 16))
		if len(point.Files) > 0 {
			p.Linef("%15s %s%s", "", changed, p.clip(which, 25))
		}
	}
}
