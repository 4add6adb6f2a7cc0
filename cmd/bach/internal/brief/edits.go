package brief

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/format"
)

// Edits are the uncommitted edits that a snapshot carries, as they bear on this work tree.
type Edits struct {
	Ref      string           `json:"ref"`    // of the snapshot
	Absent   []string         `json:"absent"` // the files that apply would change
	LeftOut  []format.LeftOut `json:"left_out"`
	Unpushed []format.Commit  `json:"unpushed"` // and not here
}

// Due reports whether there is anything to apply.
func (e *Edits) Due() bool { return e != nil && len(e.Absent) > 0 }

func (d *draft) edits() {
	e := d.Edits
	if e == nil {
		return
	}
	if e.Due() {
		d.add(noKind, func(size int) string {
			return "- This work's uncommitted edits are not in this work tree yet; `bach snapshot apply " + e.Ref + "` puts them here: " + pathList(e.Absent, size) + "\n"
		}, want{vital, 60}, want{needed, 500}, want{useful, 1200}).rank = 2
	}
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
	if len(commits) > 0 {
		d.fact(needed, "Commits that were not pushed, and are not here: %s.", phrase.Shorten(strings.Join(commits, "; "), 500))
	}
}
