package brief

import (
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/trail"
	"bach/format"
)

// runAgain reports whether the check e is among later entries. A shell keeps its
// directory, so two runs are in different ones only if both say so.
func (d *draft) runAgain(e format.Entry, later []format.Entry) bool {
	dir := func(e format.Entry) string { return path.Base(strings.TrimPrefix(trail.Command(e).Dir(), d.Root)) }
	check := trail.Check(e)
	return slices.ContainsFunc(later, func(other format.Entry) bool {
		return other.Kind == format.CommandEntry && other.Outcome != format.Unfinished && trail.Check(other) == check &&
			(dir(other) == dir(e) || dir(e) == "." || dir(other) == ".")
	})
}

// checks tells the latest result of each test, build and lint command.
func (d *draft) checks() {
	d.heading("Checks, latest first")
	const most = 6
	var told []format.Entry
	edited, written, passedSince := map[string]bool{}, false, false
	for _, e := range slices.Backward(d.work) {
		if e.Kind == format.EditEntry {
			edited[e.Path] = true
		}
		if e.Kind != format.CommandEntry || len(told) == most {
			continue
		}
		if trail.Check(e) != "" && e.Outcome != format.Unfinished && !d.runAgain(e, told) {
			since := "no edit since"
			if len(edited) > 0 {
				since = phrase.Count(len(edited), "file") + " edited since"
			} else if written {
				since = "a command has changed files since"
			}
			wants := []want{{useful, 300}}
			switch stale := len(edited) > 0 || written || passedSince; {
			case len(told) == 0:
				wants = []want{{needed, 1100}}
			case e.Outcome == format.Failed && !stale:
				wants = []want{{important, 500}}
			case len(told) > 2:
				wants[0].worth = spare
			}
			d.check(e, since, wants)
			told, passedSince = append(told, e), passedSince || e.Outcome != format.Failed
		}
		written = written || trail.Command(e).Writes()
	}
}

func (d *draft) check(e format.Entry, since string, wants []want) {
	command, result := d.command(e), phrase.Result(e)
	if len(command) > 140 {
		command = trail.Check(e)
	}
	switch e.Outcome {
	case format.Succeeded:
		result = "passed"
	case format.Unknown:
		result += ", no failure seen"
	}
	d.add(noKind, func(size int) string {
		return "- " + code(command, 240) + ": " + result + "; " + since + d.output(e, size)
	}, wants...).rank = -1
}
