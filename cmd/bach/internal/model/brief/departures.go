package brief

import (
	"slices"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A Departure is a file whose uncommitted changes are no longer in the work tree.
type Departure struct {
	Path  string
	Fate  Fate
	At    format.Time
	By    string // the command that discarded them, if it is known
	Where string // the stash or the branch
	Point string // the checkpoint that has them
}

// A Fate is where changes went.
type Fate string

// The fates.
const (
	Discarded       Fate = "discarded"
	Stashed         Fate = "stashed"
	OnAnotherBranch Fate = "on another branch"
)

// Rewound describes a rewind that no prompt has followed.
type Rewound struct {
	To, Undo string
	Turns    int
}

// departed returns the departures of the last day, or since the current work began, newest first.
func (d *draft) departed() []Departure {
	since := d.Now - format.Time(24*time.Hour/time.Millisecond)
	for _, c := range d.Story.Chapters {
		since = min(since, c.StartedAt)
	}
	return slices.DeleteFunc(slices.Clone(d.Departures), func(gone Departure) bool { return gone.At < since })
}

func (d *draft) departures() {
	if r := d.Rewound; r != nil {
		d.fact(vital, "The user has rewound the files to checkpoint %s, "+
			"and taken back all that was asked and done after it (%s). `bach rewind %s` reverses that.",
			r.To, phrase.Count(r.Turns, "prompt"), r.Undo).rank = 2
	}
	const most = 4
	rest, undo := d.departed(), "`bach undo`"
	for n := 0; n < most && len(rest) > 0; n++ {
		first := rest[0]
		var paths []string
		rest = slices.DeleteFunc(rest, func(gone Departure) bool {
			same := gone.Fate == first.Fate && gone.Where == first.Where &&
				(gone.Fate != Discarded || gone.Point == first.Point)
			if same {
				paths = append(paths, gone.Path)
			}
			return same
		})
		switch first.Fate {
		case Stashed:
			d.list("Stashed, in "+first.Where+" (`git stash pop` brings them back)", paths, urgentFiles...)
		case OnAnotherBranch:
			d.list("Committed on another branch, "+name(first.Where), paths, urgentFiles...)
		default:
			label := "Uncommitted changes were discarded"
			if first.By != "" && first.By != trail.UnnamedCommand {
				label += " by " + code(first.By, 160)
			}
			d.list(label+"; "+undo+" brings them back", paths, discardedFiles...)
			undo = "a further `bach undo`"
		}
	}
}
