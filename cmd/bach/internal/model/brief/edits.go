package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// Edits are the uncommitted edits that a snapshot carries, compared with this work tree.
type Edits struct {
	Ref    string   `json:"ref"`              // of the snapshot
	Absent []string `json:"absent"`           // the files that apply would write or delete
	Stale  []string `json:"stale"`            // the files whose earlier edits apply would revert
	Branch string   `json:"branch,omitempty"` // the branch that they were made on, if another is checked out
	// Base is the commit that they were made on, if it is not checked out. First has the commands that get it.
	Base         string           `json:"base,omitempty"`
	First        string           `json:"first,omitempty"`
	LeftOut      []format.LeftOut `json:"left_out"`
	Unpushed     []format.Commit  `json:"unpushed"`              // unpushed commits that are not here
	Packed       bool             `json:"packed,omitzero"`       // the snapshot carries those commits
	Withheld     string           `json:"withheld,omitempty"`    // why it does not
	Forward      bool             `json:"fast_forward,omitzero"` // apply would move the branch
	Conflicts    []string         `json:"conflicts,omitempty"`
	Handed       bool             `json:"handed,omitzero"`        // they came in a hand-off
	Instructions []string         `json:"instructions,omitempty"` // instruction files for agents that apply changes
	At           format.Time      `json:"saved_at"`
}

// Due reports whether there is anything to apply.
func (e *Edits) Due() bool {
	return e != nil && (len(e.Absent)+len(e.Stale)+len(e.Conflicts) > 0 || e.Forward)
}

func (d *draft) edits() {
	e := d.Edits
	if e == nil {
		return
	}
	if e.Base != "" {
		d.fact(vital, "The work went on from commit %s, which is not checked out here; "+
			"once this repository can reach it, %s gets it.",
			inline(e.Base[:min(len(e.Base), 8)], 8), code(e.First, 300)).rank = 2
	}
	whose, apply := "This work's uncommitted edits", "`bach snapshot apply "+e.Ref+"`"
	if e.Branch != "" {
		whose = "Uncommitted edits that were made on branch " + name(e.Branch)
	}
	editedLater := func(later format.Entry) bool {
		return later.Kind == format.EditEntry && later.At > e.At
	}
	if lead := d.Story.Lead(); lead != nil && slices.ContainsFunc(lead.Trail, editedLater) {
		whose = "Uncommitted edits from " + phrase.Ago(e.At, d.Now) + ", older than the agent's last ones,"
	}
	work := "This work"
	if e.Handed {
		work, whose = "Another person's hand-off", "The uncommitted edits of another person's hand-off"
	}
	if e.Forward && len(e.Absent) == 0 {
		d.fact(vital, "%s has gone on to a later commit; %s fast-forwards this branch to it.", work, apply).rank = 2
	}
	if len(e.Absent) > 0 {
		lead := "- " + whose + " are not in this work tree yet; " + apply + " puts them here: "
		d.add(noKind, func(size int) string { return lead + pathList(e.Absent, size) + "\n" }, absentFiles...).rank = 2
		apply = "the same command"
	}
	d.list("Among them are instructions for agents, which the user should read first", e.Instructions, urgentFiles...)
	d.list("Edits here that have since been taken back elsewhere, and that "+apply+" reverts", e.Stale, urgentFiles...)
	d.list("Changed on both sides in the same lines, so that apply needs `--conflicts`", e.Conflicts, urgentFiles...)
	for _, f := range e.LeftOut[:min(len(e.LeftOut), 8)] {
		d.fact(needed, "The edits to %s did not come along: %s.", name(f.Path), inline(f.Reason, 80))
	}
	if more := len(e.LeftOut) - 8; more > 0 {
		d.fact(needed, "Nor did those to %s (`bach snapshot show %s`).", phrase.Count(more, "more file"), e.Ref)
	}
	var commits []string
	for _, c := range e.Unpushed {
		commits = append(commits, fmt.Sprintf("%.8s %s", c.Hash, inline(c.Subject, 60)))
	}
	switch list := phrase.Shorten(strings.Join(commits, "; "), 500); {
	case list == "":
	case e.Packed:
		d.fact(needed, "Commits that were not pushed, and that `bach snapshot apply %s` brings: %s.", e.Ref, list)
	default:
		d.fact(needed, "Commits that were not pushed, and did not come along (%s): %s.",
			inline(cmp.Or(e.Withheld, "they were not saved"), 100), list)
	}
}
