package brief

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// checks adds the latest result of each test, build and lint command.
func (d *draft) checks() {
	d.heading("Checks, latest first")
	if at := d.failedCommit(); at >= 0 && !d.told[at] {
		text := "- The last try to commit, " + d.commandEnds(d.work[at]) + d.result(at)
		d.add(noKind, func(size int) string { return text + d.quoteOutput(at, size) }, standingFailure...).rank = -1
	}
	for age, run := range d.runs {
		e := d.work[run.at]
		wants := laterCheck
		switch {
		case age == 0:
			wants = latestCheck
		case trail.WentWrong(e) && (!run.stale() || run.triedAgain):
			wants = standingFailure
		case age < 3:
			wants = recentCheck
		case run.stale() && run.passedSince && !run.triedAgain && !trail.WentWrong(e):
			continue
		}
		d.check(run, wants)
	}
}

func (d *draft) check(run checkRun, wants []want) {
	e := d.work[run.at]
	command, result := code(d.lines[run.at].Check(), 240), phrase.Result(e)
	if e.Outcome != format.Succeeded && len(d.command(e)) <= 200 {
		command = code(d.command(e), 240) // the rest of the line may be what failed, or what hid the result
	} else if line := d.lines[run.at]; e.Outcome == format.Failed && len(line[max(0, len(line)-1):].Checks()) == 0 {
		command += ", or the rest of its line"
	}
	if dir := run.checks[0].Dir; dir != "." && !strings.Contains(command, "cd "+dir+" ") {
		command += " in " + name(dir)
	}
	switch e.Outcome {
	case format.Succeeded:
		result = "passed"
	case format.Unknown:
		result += ", as its exit code was not seen"
	}
	text := "- " + command + ": " + result + "; " + changesSince(run)
	if trail.WentWrong(e) && run.stale() && run.passedSince && !run.triedAgain {
		text += ", and it was not run again by itself, so this may have been mended"
	}
	if run.baseline {
		text = "- " + command + ", run while the uncommitted changes were stashed: " + result
	}
	remark := "" // it may say that the failure is not this work's
	if next := run.at + 1; e.Outcome != format.Succeeded && next < len(d.work) &&
		d.work[next].Kind == format.ReplyEntry &&
		!d.told[next] && !d.isNarration(next) {
		remark = `  The agent then said: "` + inline(phrase.Start(d.work[next].Text, 200), 210) + "\"\n"
	}
	d.add(noKind, func(size int) string { return text + d.quoteOutput(run.at, size) + remark }, wants...).rank = -1
}

// failedCommit returns the index of the last git commit if that failed, as when a hook's checks refuse it, or -1.
func (d *draft) failedCommit() int {
	const slack = 60_000 // milliseconds that the rest of its line may have run
	for at, e := range slices.Backward(d.work) {
		if e.Kind == format.CommitEntry {
			break
		}
		if d.lines[at].Runs("git", " commit ") {
			// The line may have failed at another of its commands.
			made := func(c repo.Commit) bool {
				return c.Subject != "" && c.At >= e.At-slack && strings.Contains(e.Text, c.Subject)
			}
			if e.Outcome == format.Failed && d.lines[at].Check() == "" && len(d.lines[at].Outward()) == 0 &&
				!slices.ContainsFunc(d.Commits, made) {
				return at
			}
			break
		}
	}
	return -1
}

// changesSince describes how the files have changed after a run.
func changesSince(run checkRun) string {
	switch n := len(run.changed); {
	case n > 2:
		return phrase.Count(n, "file") + " changed since"
	case n > 0:
		return pathList(run.changed, 200) + " changed since"
	case run.moved:
		return "git has checked other files out since"
	case run.written:
		return "a command has changed files since"
	case run.sure:
		return "no edit since"
	}
	return "whether files have changed since is not known"
}
