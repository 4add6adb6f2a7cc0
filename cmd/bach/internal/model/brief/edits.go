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
	// Command brings them, unless Obstacle says why they cannot come now, and what to do.
	Command   string `json:"command"`
	Obstacle  string `json:"obstacle,omitempty"`
	Operation string `json:"operation,omitempty"` // that git was in the middle of when they were saved
	// Base is the commit that they were made on, if it is not checked out. First has the command that fetches it.
	Base         string           `json:"base,omitempty"`
	First        string           `json:"first,omitempty"`
	LeftOut      []format.LeftOut `json:"left_out"`
	Unpushed     []format.Commit  `json:"unpushed"`              // unpushed commits that are not here
	Packed       bool             `json:"packed,omitzero"`       // the snapshot carries those commits
	Withheld     string           `json:"withheld,omitempty"`    // why it does not
	Forward      bool             `json:"fast_forward,omitzero"` // Command would move HEAD
	Conflicts    []string         `json:"conflicts,omitempty"`
	Handed       bool             `json:"handed,omitzero"`        // they came in a hand-off
	Instructions []string         `json:"instructions,omitempty"` // instruction files for agents that apply changes
	At           format.Time      `json:"saved_at"`
}

// Due reports whether there is anything to apply.
func (e *Edits) Due() bool {
	return e != nil && (len(e.Absent)+len(e.Stale)+len(e.Conflicts) > 0 || e.Forward || e.Obstacle+e.Base != "")
}

// Commands returns Command, after First if there is one.
func (e *Edits) Commands() string { return strings.TrimPrefix(e.First+" && "+e.Command, " && ") }

func (d *draft) edits() {
	e := d.Edits
	if e == nil {
		return
	}
	if e.Base != "" && e.Obstacle == "" {
		d.fact(vital, "The work went on from commit %s, which is not checked out here.",
			inline(e.Base[:min(len(e.Base), 8)], 8)).rank = 2
	}
	whose, apply := "This work's uncommitted edits", code(e.Commands(), 300)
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
	how := "; " + apply + " puts them here: "
	switch {
	case e.Obstacle != "":
		d.fact(vital, "%s cannot be brought here yet, as %s.", work,
			phrase.Safe(strings.Join(phrase.Lines(e.Obstacle), " "))).rank = 2
		how = ": "
	case e.Forward && e.Branch != "":
		d.fact(vital, "%s is on branch %s; %s checks it out.", work, name(e.Branch), apply).rank = 2
		how = "; the same command puts them here: "
	case e.Forward && len(e.Absent) == 0:
		d.fact(vital, "%s has gone on to a later commit; %s fast-forwards this branch to it.", work, apply).rank = 2
	}
	if len(e.Absent) > 0 {
		lead := "- " + whose + " are not in this work tree yet" + how
		d.add(noKind, func(size int) string { return lead + pathList(e.Absent, size) + "\n" }, absentFiles...).rank = 2
		apply = "the same command"
	}
	if e.Operation != "" && len(e.Absent) > 0 {
		d.fact(needed, "They were saved in the middle of a %s, so they may have git's conflict markers.",
			inline(e.Operation, 20))
	}
	d.list("Among them are instructions for agents, which the user should read first", e.Instructions, urgentFiles...)
	d.list("Edits here that have since been taken back elsewhere, and that "+apply+" reverts", e.Stale, urgentFiles...)
	d.list("Changed on both sides in the same lines", e.Conflicts, urgentFiles...)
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
		d.fact(needed, "Commits that were not pushed, and that have come along with the edits: %s.", list)
	default:
		d.fact(needed, "Commits that were not pushed, and did not come along (%s): %s.",
			inline(cmp.Or(e.Withheld, "they were not saved"), 100), list)
	}
}
