package render

import (
	"fmt"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/redact"
)

// Redacted adds what a redaction did in the .bach at folder, and what it cannot do.
func (p *Page) Redacted(r snapshot.Redacted, folder string, dryRun bool) {
	named := map[string]bool{}
	for _, place := range r.Places {
		name := strings.TrimPrefix(place.File, filepath.Dir(folder)+string(filepath.Separator))
		if place.ID != 0 {
			name = fmt.Sprint("snapshot ", place.ID)
		}
		if place.Left != "" {
			p.Linef("%s", p.paint(red, phrase.Safe(name+" is left as it is: "+place.Left)))
		} else if dryRun {
			p.Linef("%s: %s", phrase.Safe(name), p.paint(dim, phrase.Safe(inWords(place.Within))))
		}
		for _, within := range place.Within {
			if strings.HasPrefix(within, redact.Dropped) && !dryRun && !named[within] {
				named[within] = true
				p.Linef("Dropped %s.", phrase.Safe(within))
			}
		}
	}
	what := "the text"
	if r.Session != "" {
		what = "what session " + phrase.ShortSession(r.Session) + " recorded"
	}
	if files := len(r.Places) - r.Remaining; files == 0 {
		p.Linef("Found %s nowhere in %s; no snapshot changes.", what, phrase.Safe(folder))
	} else {
		p.Linef("%s %s from %s and %s.", Did(dryRun, "Removed", "remove"), what,
			phrase.Count(r.Snapshots, "snapshot"), phrase.Count(files-r.Snapshots, "other file"))
	}
	if dryRun {
		return
	}
	p.Linef("The rule stands for all that is recorded or received later, " +
		"and travels with the next sync, copy or commit.")
	p.Linef("It cannot reach the agents' own transcripts, git history, or copies that were made by hand.")
	if r.Session == "" {
		p.Linef("While a file of yours has the text, bach holds no copy of it, so undo cannot bring that file back.")
	}
	p.Linef("Short text can be guessed from the hashes. Replace a key or password that has leaked.")
}
