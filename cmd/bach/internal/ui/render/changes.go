package render

import (
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// Applied adds what putting a snapshot's edits into the work tree did.
func (p *Page) Applied(a travel.Applied, dryRun bool) {
	if a.Switched != "" {
		p.Linef("%s to branch %s.", Did(dryRun, "Switched", "switch"), phrase.Safe(a.Switched))
	}
	if a.Forwarded != "" {
		p.Linef("%s this branch to commit %.8s.", Did(dryRun, "Fast-forwarded", "fast-forward"), a.Forwarded)
	}
	switch {
	case a.Own:
		p.Linef("No edits from elsewhere are waiting. "+
			"To get back those that were saved here: bach snapshot apply %d", a.Snapshot.ID)
	case len(a.Files)+len(a.Conflicts) == 0 && len(a.LeftOut) > 0:
		p.Linef("Snapshot %s changes no file here, but some of its edits are left out.", phrase.Label(a.Snapshot))
	case len(a.Files)+len(a.Conflicts) == 0 && a.Switched+a.Forwarded != "":
	case len(a.Files)+len(a.Conflicts) == 0:
		p.Linef("The edits of snapshot %s are already applied.", phrase.Label(a.Snapshot))
	default:
		p.Linef("%s snapshot %s to %s, without staging or committing.",
			Did(dryRun, "Applied", "apply"), phrase.Label(a.Snapshot), phrase.Count(len(a.Files), "file"))
	}
	for _, path := range a.Files {
		kind := cell{"write ", green}
		if slices.Contains(a.Removed, path) {
			kind = cell{"delete", red}
		} else if slices.Contains(a.Reverted, path) {
			kind = cell{"revert", yellow}
		}
		p.Linef("  %s %s", p.paint(kind.color, kind.text), phrase.Safe(path))
	}
	p.leftOut("Left out", a.LeftOut)
	for _, path := range a.Conflicts {
		p.Linef("  %s %s", p.paint(red, "both sides changed"), phrase.Safe(path))
	}
	if len(a.Unchosen) > 0 {
		p.Linef("%s can take no markers, so each side keeps its own. "+
			"To choose, discard it on the side that is to give way, and apply there.", phrase.Safe(some(a.Unchosen)))
	}
	p.hint("To have your files and branch as they were before", a.WayBack)
}

func (p *Page) leftOut(title string, files []format.LeftOut) {
	var items []cell
	for _, f := range files {
		items = append(items, cell{f.Path + ": " + f.Reason, yellow})
	}
	p.list(title, items, 0)
}

func (p *Page) applyHint(e *brief.Edits) string {
	what := "uncommitted edits to " + phrase.Count(len(e.Absent)+len(e.Stale), "file")
	if len(e.Absent)+len(e.Stale) == 0 {
		what = "commits"
	}
	if e.Obstacle != "" {
		return what + " cannot come here yet, as " + phrase.Safe(e.Obstacle)
	}
	return what + " are not here yet; to get them: " + phrase.Safe(e.Commands())
}

func changeNodes(changes *format.Changes) []node {
	if changes == nil {
		return nil
	}
	var files, left, commits []node
	for _, c := range changes.Files {
		kind := cell{"changed", yellow}
		if c.Deleted() {
			kind = cell{"deleted", red}
		} else if header, _, _ := strings.Cut(c.Patch, "\nindex "); strings.Contains(header, "\nnew file mode ") {
			kind = cell{"added  ", green}
		}
		files = append(files, node{lead: []cell{kind}, text: phrase.Safe(c.Path)})
	}
	for _, f := range changes.LeftOut {
		left = append(left, node{text: phrase.Safe(f.Path + ": " + f.Reason)})
	}
	for _, c := range changes.Unpushed {
		commits = append(commits, node{text: phrase.Safe(fmt.Sprintf("%.8s %s", c.Hash, c.Subject))})
	}
	nodes := []node{counted("Carried edits", files), counted("Left out", left), counted(commitsTitle(changes), commits)}
	return slices.DeleteFunc(nodes, func(n node) bool { return len(n.children) == 0 })
}

func commitsTitle(changes *format.Changes) string {
	if len(changes.Pack) > 0 {
		return "Carried commits"
	}
	return "Not pushed"
}
