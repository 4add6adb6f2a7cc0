package journal

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/tree/worktree"
)

// Note looks at the files as an event calls for, and records what has changed. It calls status, which gives git's
// status of the whole work tree, only if it must.
func (j *Journal) Note(e Event, status func() repo.Status) error {
	const echoDelay = 2 * time.Second
	if e.Digest != 0 && e.Digest == j.latest.Prompted && e.At.Sub(j.latest.NotedAt) < echoDelay {
		return nil
	}
	if !j.ReadOnly && j.staging().Exists() { // a kill has left it, and it may have private files
		j.staging().RemoveAll()
	}
	e.Files, e.Targets = j.Respell(e.Files), j.Respell(e.Targets)
	if e.Moment == BeforeCommand {
		e.About = j.withoutPrivateText(e)
	}
	err := j.note(e, status, Record{})
	if err == nil && e.Moment != Meanwhile {
		err = j.pruneIfDue(e.At, cmp.Or(j.Room, maxRoom))
	} else if err == nil && j.latest.SealDue { // an undo is about to need any content
		err = j.pruneIfDue(e.At, math.MaxInt64/8)
	}
	j.latest.NotedAt, j.latest.Prompted = e.At, e.Digest
	return cmp.Or(err, j.saveLatest())
}

// Respell returns typed names as the journal has them, which differs only on a disk that ignores case.
func (j *Journal) Respell(typed []string) []string {
	if len(typed) == 0 {
		return nil
	}
	return j.Workspace.Respell(typed, names(j.latest.Files))
}

// GitDir returns git's directory for the work tree, where new files are made first.
func (j *Journal) GitDir() disk.Dir {
	return j.Clone.Disk.Dir(disk.WorkTree, worktree.GitDir(j.Workspace.Root))
}

func (j *Journal) staging() disk.File { return j.GitDir().File(disk.Staged) }

// note is Note, given what bach's own record is to say if the event is bach's.
func (j *Journal) note(e Event, status func() repo.Status, own Record) error {
	j.latest.forgetFailedEdits(e)
	o, late, err := j.observe(e, status)
	if err != nil {
		return err
	}
	credited := false
	if o != nil {
		if credited, err = j.record(o, e, own); err != nil {
			return err
		}
	}
	j.latest.finish(e, o != nil && o.complete, credited)
	j.latest.begin(e, o != nil && o.complete)
	return late
}

// observe returns nil if there is nothing to look at. If git gives no answer, it says so in late, and looks at the
// files that it knows of.
func (j *Journal) observe(e Event, status func() repo.Status) (o *observation, late, err error) {
	switch {
	case e.Moment == BeforeCommand && j.latest.Slow && e.Effect != Writes:
		return nil, nil, nil
	case e.Moment == afterWriting && e.Alone:
		o, err = j.glance(e.Files)
		return o, nil, err
	case (e.Moment == BeforeEdit || e.Moment == AfterEdit) && !j.editNeedsSurvey(e):
		o, err = j.glance(e.Files)
		return o, nil, err
	}
	const slow = 50 * time.Millisecond
	unwatched := j.refreshUnwatched()
	answer := status()
	unwatched() // failing that, the earlier list stands
	j.latest.Slow, j.latest.TimedOut = answer.Took > slow, answer.TimedOut
	if answer.Git != nil {
		o, err = j.survey(answer, slices.Concat(e.Files, e.Targets))
		return o, nil, err
	}
	late = fmt.Errorf("no checkpoint was taken: %w", answer.Err)
	if !answer.TimedOut {
		return nil, nil, late
	}
	o, err = j.glance(slices.Concat(e.Files, e.Targets))
	return o, late, err
}

// editNeedsSurvey reports whether more than an edit's files have to be looked at: there is no record of this commit,
// or others are known to have changed, or a command may have changed them and git is quick to tell.
func (j *Journal) editNeedsSurvey(e Event) bool {
	l, w := &j.latest, j.Workspace
	if l.TimedOut {
		return false
	}
	changesIgnored := e.Moment == AfterEdit &&
		slices.ContainsFunc(e.Files, func(name string) bool { return path.Base(name) == ".gitignore" })
	if l.Point == 0 || w.HeadCommit() != l.Head || changesIgnored || len(l.Running) > 0 && !l.Slow {
		return true
	}
	return len(j.resetByGit(names(l.Files))) > 0
}

// resetByGit returns those of the files that git has made as committed since the last survey, whatever they hold now.
func (j *Journal) resetByGit(paths []string) []string {
	paths = filter(paths, func(name string) bool { return j.latest.Files[name].Mode != 0 && !j.latest.Files[name].Ignored })
	reset, _ := j.Workspace.ResetSince(j.latest.IndexTime, j.latest.Head, paths) // failing that, they count as edited
	return reset
}

// A share is the part of an observation's changes that one author has made.
type share struct {
	Author
	paths []string
}

// shareOut returns first the share of whoever ran git, which may be empty, and then the others.
func (j *Journal) shareOut(o *observation, e Event) []*share {
	shares := []*share{{Author: j.latest.blame(e, "", time.Time{})}}
	if e.Moment == afterWriting {
		shares = append(shares, &share{Author: Author{Kind: Bach, About: e.About}})
	}
	written := setOf(e.Files)
	for _, name := range o.changed {
		by := j.latest.blame(e, name, o.disk[name].changedAt)
		_, isListed := o.Files[name]
		switch edit, announced := j.latest.Editing[name]; {
		case written[name] && e.Moment == afterWriting:
			by = shares[1].Author
		case written[name] && e.Moment == AfterEdit:
			by = j.latest.announced(e).author(Edit)
		case announced && isListed:
			by = edit.author(Edit)
		}
		i := slices.IndexFunc(shares, func(s *share) bool { return s.Kind == by.Kind && s.Session == by.Session })
		if i < 0 {
			i, shares = len(shares), append(shares, &share{Author: by})
		}
		shares[i].paths = append(shares[i].paths, name)
	}
	return shares
}

// record appends a record for each author's share of an observation, and the one that its event calls for.
// It reports whether a command was credited with anything.
func (j *Journal) record(o *observation, e Event, own Record) (credited bool, err error) {
	shares := j.shareOut(o, e)
	q := j.inquire(o, e, shares)
	j.stamp(o, shares)
	state := o.clone() // each record has the changes of the shares up to its own
	for _, s := range shares {
		for _, name := range s.paths {
			state.take(j.latest.State, name)
		}
	}
	closing := closingRecord(e)
	var records []Record
	var states []State
	for i, s := range shares {
		for _, name := range s.paths {
			state.take(o.State, name)
		}
		for _, r := range q.recordsOf(s, i == 0, state, own) {
			credited = credited || r.Kind == Command || r.Kind == Unknown
			records, states = append(records, r), append(states, state.clone())
		}
	}
	set, unset := difference(j.latest.Files, o.Files)
	last := len(records) - 1
	switch unrecorded := last < 0 && (len(set)+len(unset) > 0 || j.latest.Point == 0 || q.moved()); {
	case closing.Kind != "" && last >= 0 && records[last].Kind == Person && len(records[last].Lost) == 0:
		records[last].Author, records[last].Snapshots = closing.Author, closing.Snapshots
	case closing.Kind != "":
		records, states = append(records, closing), append(states, o.State)
	case unrecorded: // no file has changed on disk, but some were committed, or are ignored now
		records, states = append(records, Record{Author: shares[0].Author}), append(states, o.State)
	}
	undatedSince := j.latest.Surveyed + 1
	glanced := undatedSince <= j.latest.Point
	for i, r := range records {
		if r.At = e.At; closing.Kind != "" && r.Kind != closing.Kind {
			r.At-- // it was before the prompt
		}
		if glanced && len(r.Changed) > 0 && r.Kind != Edit && r.Kind != Bach {
			r.UndatedSince = undatedSince
		}
		if r.Kind == Command && !r.Moved {
			j.noteWritten(r, o.State)
		}
		if err := j.append(r, states[i]); err != nil {
			return false, err
		}
	}
	j.latest.State = o.State
	if o.complete {
		j.markSurveyed(q)
	}
	return credited, nil
}

// noteWritten adds a command to Written, with what it has left uncommitted.
func (j *Journal) noteWritten(r Record, now State) {
	paths := filter(r.Changed, func(name string) bool { return now.lists(name) && !now.Files[name].Ignored })
	if len(r.Changed) > 0 {
		j.Written = append(j.Written, Writing{r.Author, paths})
	}
}

// A Writing is a command's changes to files that git does not ignore.
type Writing struct {
	Author
	Paths []string
}

// take makes one file as it is in another state.
func (s State) take(from State, name string) {
	if delete(s.Files, name); from.lists(name) {
		s.Files[name] = from.Files[name]
	}
}

func (s State) lists(name string) bool {
	_, has := s.Files[name]
	return has
}

// closingRecord returns the record that an event has even if nothing has changed, or the zero Record.
func closingRecord(e Event) Record {
	switch e.Moment {
	case AtPrompt:
		return Record{Author: Author{Kind: Prompt, About: e.About, Session: e.Session}}
	case AtSnapshot:
		return Record{Author: Author{Kind: Snapshot, About: e.About}, Snapshots: []int64{e.Snapshot}}
	}
	return Record{}
}

// markSurveyed notes where git's own records stand, now that all that they tell has been taken in.
func (j *Journal) markSurveyed(q *inquiry) {
	l := &j.latest
	l.Surveyed, l.Reflog, l.IndexTime, l.Stashes = l.Point, q.reflogEnd, j.Workspace.IndexTime(), q.stashes
	j.park(q.parked)
	j.noteRemovedWorkTrees()
}
