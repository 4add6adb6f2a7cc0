package brief

import (
	"slices"
	"strings"
	"time"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// FileNews is what the journal knows of work that has left the files.
type FileNews struct {
	Losses  []Loss // in the order in which undo takes them
	Parked  []Parked
	Rewound *Rewound
	Removed []RemovedWorkTree
	// Interrupted is the way back from bach's own writing of files, if that has not finished.
	Interrupted string
	// UndoIsOff means that git is too slow for the hooks to look at all files.
	UndoIsOff bool
}

// A Loss is a step after which some work is nowhere, with what an undo would make of it now.
type Loss struct {
	By      string // the command, if it is known
	Stash   bool   // it dropped one
	Commits int    // that it dropped
	// Back would come back, Conflicts only with git's markers, and Out not at all.
	Back, Conflicts, Out []string
	// Next means that a bare undo goes to it, and Later that a further one does. Otherwise it has been tried.
	Next, Later bool
}

// Files returns all that are lost.
func (l Loss) Files() []string { return slices.Concat(l.Back, l.Conflicts, l.Out) }

// What says what has happened, as the start of a sentence.
func (l Loss) What() string {
	switch {
	case l.Stash:
		return "A stash was dropped"
	case l.Commits == 1:
		return "An unpushed commit was dropped"
	case l.Commits > 1:
		return phrase.Count(l.Commits, "unpushed commit") + " were dropped"
	}
	return "Uncommitted changes were discarded"
}

// Parked is a file whose uncommitted changes are now in a stash, or on another branch.
type Parked struct {
	Path   string
	At     format.Time
	Stash  string // as in stash@{0}, or ""
	Branch string // that has it, or that the stash was made on, unless it is the one checked out
}

// Rewound describes a rewind, or an undo of one turn, that no prompt has followed.
type Rewound struct {
	To, Undo string
	Turns    int
	OneTurn  bool
}

// A RemovedWorkTree had uncommitted work.
type RemovedWorkTree struct {
	Root  string
	Add   string // the command that makes it again
	Files []string
}

// parked returns the files that were parked in the last day, or since the current work began, newest first.
func (d *draft) parked() []Parked {
	since := d.Now - format.Time(24*time.Hour/time.Millisecond)
	for _, c := range d.Story.Chapters {
		since = min(since, c.StartedAt)
	}
	return slices.DeleteFunc(slices.Clone(d.News.Parked), func(p Parked) bool { return p.At < since })
}

// departed returns the files that are told as lost or parked, and for each whether it is lost.
func (d *draft) departed() map[string]bool {
	isLost := map[string]bool{}
	for _, p := range d.parked() {
		isLost[p.Path] = false
	}
	for _, loss := range d.News.Losses {
		for _, path := range loss.Files() {
			isLost[path] = true
		}
	}
	return isLost
}

func (d *draft) departures() {
	if r := d.News.Rewound; r != nil && r.OneTurn {
		d.fact(vital, "The user has taken back one turn (%s), with its changes to the files. "+
			"`bach rewind %s` goes back to before that, without any later change.", r.To, r.Undo).rank = 2
	} else if r != nil {
		d.fact(vital, "The user has rewound the files to checkpoint %s, "+
			"and taken back all that was asked and done after it (%s). "+
			"`bach rewind %s` goes back to before that, without any later change.",
			r.To, phrase.Count(r.Turns, "prompt"), r.Undo).rank = 2
	}
	if point := d.News.Interrupted; point != "" {
		d.fact(vital, "bach has not finished writing files, so only some are changed; `bach rewind %s` makes "+
			"them as they were before.", point).rank = 2
	}
	for _, loss := range d.News.Losses {
		d.loss(loss)
	}
	for _, gone := range d.News.Removed {
		d.list("The work tree "+name(gone.Root)+" was removed with uncommitted changes; "+code(gone.Add, 600)+
			" and then `bach undo` there bring them back", gone.Files, discardedFiles...)
	}
	const most = 4
	for n, rest := 0, d.parked(); n < most && len(rest) > 0; n++ {
		first := rest[0]
		var paths []string
		rest = slices.DeleteFunc(rest, func(p Parked) bool {
			beside := p.Stash == first.Stash && p.Branch == first.Branch
			if beside {
				paths = append(paths, p.Path)
			}
			return beside
		})
		d.list(first.place(), paths, urgentFiles...)
	}
}

// place says where a parked file is, and how to get it out of a stash.
func (p Parked) place() string {
	if p.Stash == "" {
		return "Committed on another branch, " + name(p.Branch)
	}
	pop := "`git stash pop`"
	if n := strings.TrimSuffix(strings.TrimPrefix(p.Stash, "stash@{"), "}"); n != "0" {
		pop = "`git stash pop " + n + "`"
	}
	if p.Branch != "" {
		return "Stashed, in " + p.Stash + ", on the branch " + name(p.Branch) + " (switch to it, and " + pop + " brings them back)"
	}
	return "Stashed, in " + p.Stash + " (" + pop + " brings them back)"
}

func (d *draft) loss(l Loss) {
	what, how := l.What(), "`bach undo --file PATH` brings one back"
	if l.By != "" {
		what += " by " + code(l.By, 160)
	}
	if l.Next {
		how = "`bach undo` brings them back"
	} else if l.Later {
		how = "a further `bach undo` goes on to them"
	}
	d.list(what+"; "+how, l.Back, discardedFiles...)
	d.list(what+"; these have other changes now, and `bach undo --conflicts --file PATH` writes both with git's markers",
		l.Conflicts, discardedFiles...)
	d.list(what+"; `bach undo` cannot bring these back, and says why", l.Out, discardedFiles...)
}
