package render

import (
	"fmt"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/format"
)

// Loaded adds what a load changed, the drift, and the way back.
func (p *Page) Loaded(l snapshot.Loaded, req snapshot.LoadRequest, dryRun bool) {
	const shown = 15 // of each list; --json has all
	verb := Did(dryRun, "Loaded", "load")
	if req.Merge {
		verb = Did(dryRun, "Merged", "merge")
	}
	p.Linef("%s snapshot %s, saved %s.", verb, phrase.Label(l.Snapshot), p.when(l.Snapshot.CreatedAt))
	if l.Changes.Empty() {
		p.Linef("Tasks, notes and active files are the same as before.")
	}
	p.Diff(l.Changes, shown)
	p.Drift(l.Drift)
	if l.Edits.Due() {
		p.Linef("Its %s", p.applyHint(l.Edits))
	}
	if l.Newer != nil {
		p.Linef("A newer snapshot exists: %s.", phrase.Label(*l.Newer))
	}
	switch {
	case dryRun && l.Safety:
		p.Linef("The present state would be saved first, so that this can be undone.")
	case dryRun:
	case l.Safety:
		p.Linef("The state before was saved as snapshot %d. To cancel this load: %s", l.Undo.ID, p.loadCommand(l.Undo.ID))
	case l.Undo != nil:
		p.Linef("To cancel this load, and be at snapshot %d again: %s", l.Undo.ID, p.loadCommand(l.Undo.ID))
	}
}

func (p *Page) loadCommand(id format.ID) string {
	return p.paint(bold, fmt.Sprintf("bach snapshot load %d", id))
}

// Check adds the findings of a check.
func (p *Page) Check(r snapshot.Report) {
	for _, f := range r.Findings {
		subject, color := phrase.Safe(f.Path), red
		if f.ID != 0 {
			subject = fmt.Sprintf("snapshot %d, %s", f.ID, subject)
		}
		if f.Repaired {
			subject = "repaired: " + subject
		}
		if f.Repaired || f.Problem == store.Newer {
			color = yellow
		}
		p.Linef("%s\n  %s", p.paint(color, subject), phrase.Safe(f.Detail))
	}
	verdict := "all is well"
	if len(r.Findings) > 0 {
		verdict = phrase.Count(len(r.Findings), "finding")
	}
	p.Linef("Checked %s, the index and the state: %s.", phrase.Count(r.Checked, "snapshot"), verdict)
}
