package brief

import (
	"maps"
	"slices"

	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A checkRun is a run of tests, builds or linters that no later one has superseded.
type checkRun struct {
	at     int // its index in the work
	checks []shell.Command
	// changed are the files that have been written or removed since, and moved is whether git has checked
	// others out. written is whether a later command plainly writes files, and sure is whether changed is
	// known to be complete.
	changed              []string
	moved, written, sure bool
	passedSince          bool // another check has passed since
	triedAgain           bool // it was run again, with no verdict
	baseline             bool // it ran without the work's changes
}

func (r checkRun) stale() bool { return len(r.changed) > 0 || r.moved || r.written }

func covers(wide, narrow shell.Command) bool { return wide.Dir == narrow.Dir && wide.Covers(narrow) }

func (r checkRun) sameAs(later checkRun) bool {
	return r.baseline == later.baseline && slices.EqualFunc(later.checks, r.checks, covers)
}

// gatherChecks returns the runs that have not been superseded, latest first.
func (d *draft) gatherChecks() (runs []checkRun) {
	const most = 6
	baseline := d.baselines()
	var edited []string
	var passed []shell.Command
	for at, e := range slices.Backward(d.work) {
		if e.Kind == format.EditEntry && !slices.Contains(edited, e.Path) {
			edited = append(edited, e.Path)
		}
		if e.Outcome == format.Unfinished || d.lines[at].Check() == "" {
			continue
		}
		run := checkRun{at: at, checks: trail.Checks(e), passedSince: len(passed) > 0, baseline: baseline[at]}
		if !d.superseded(run, runs, passed) && len(runs) < most {
			run.triedAgain = slices.ContainsFunc(runs, run.sameAs)
			d.findChanges(&run, edited)
			runs = append(runs, run)
		}
		if e.Outcome == format.Succeeded && !run.baseline && len(passed) < 200 {
			passed = append(passed, run.checks...)
		}
	}
	return runs
}

// baselines returns the indexes of the checks that ran while the work's changes were stashed.
func (d *draft) baselines() map[int]bool {
	places, stashed := map[int]bool{}, false
	for at, e := range d.work {
		if e.Kind == format.EditEntry || trail.OpensTurn(e) { // the work has gone on without them
			stashed = false
		}
		places[at], stashed = d.lines[at].Stashes(stashed)
	}
	return places
}

// superseded reports whether all of a run has passed since, or has been run again.
// A later run without a verdict does not take a failure away.
func (d *draft) superseded(run checkRun, later []checkRun, passed []shell.Command) bool {
	failed := trail.WentWrong(d.work[run.at])
	again := slices.ContainsFunc(later, func(other checkRun) bool {
		return run.sameAs(other) && (!failed || trail.WentWrong(d.work[other.at]))
	})
	return again || !slices.ContainsFunc(run.checks, func(c shell.Command) bool {
		return !slices.ContainsFunc(passed, func(wide shell.Command) bool { return covers(wide, c) })
	})
}

// findChanges finds the files that have changed since a run, from their modification times and the trail's
// edits. Modification times say nothing about a run on another machine.
func (d *draft) findChanges(run *checkRun, edited []string) {
	at := d.work[run.at].At
	run.changed, run.written = slices.Clone(edited), slices.ContainsFunc(d.lines[run.at+1:], shell.CommandLine.Writes)
	if at == 0 || d.Restored || d.Snapshot != nil {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(d.Written)) {
		if d.Written[path] > at && !slices.Contains(edited, path) {
			run.changed = append(run.changed, path)
		}
	}
	run.moved = d.Moved > at
	run.sure = d.Status.Git != nil
}
