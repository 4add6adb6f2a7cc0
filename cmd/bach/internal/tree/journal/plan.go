package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A Request narrows or widens an undo or a rewind.
type Request struct {
	Only    []string // files and folders; none means all
	Markers bool     // a conflict is written with git's markers
}

func (r Request) covers(name string) bool { return len(r.Only) == 0 || within(r.Only, name) }

// A Plan is what an undo or a rewind would do to the files. Making one changes nothing.
type Plan struct {
	Steps     []edits.Step
	Left      []Left
	Conflicts []string
	Private   []string // those of Steps that are ignored, or have credentials

	Loss    *Loss     // the one that comes back, if it is an undo of a loss
	Dropped []Dropped // commits and stashes whose work comes back
	// StillDeleted are those of the loss's Deleted that have not been brought back otherwise.
	StillDeleted []string

	j        *Journal
	record   Record   // what bach's own record is to say
	waysBack []Record // the ways back, newest first, whose excerpts of what is held apply
}

// Left is a file that a plan does not touch, and why.
type Left struct {
	format.LeftOut
	// Missing means that something which should have come back has not.
	Missing bool
}

// Files returns those that the plan writes or removes.
func (p *Plan) Files() (paths []string) {
	for _, step := range p.Steps {
		paths = append(paths, step.Path)
	}
	return paths
}

// Missing returns the files that do not come back.
func (p *Plan) Missing() (paths []string) {
	for _, left := range p.Left {
		if left.Missing {
			paths = append(paths, left.Path)
		}
	}
	return paths
}

// CanBeRetried reports whether some file stays out only until markers are asked for, or its way is cleared.
func (p *Plan) CanBeRetried() bool {
	return slices.ContainsFunc(p.Left, func(left Left) bool { return left.Reason == Conflicting || left.Reason == blockedReason })
}

const blockedReason = "a link, a file or a folder is in its way"

// isSettled reports whether all that the plan is to bring back is here already.
func (p *Plan) isSettled() bool { return len(p.Steps)+len(p.Missing()) == 0 }

// A decision is what one file is to become. With a reason, it is left as it is.
type decision struct {
	file     *edits.File
	reason   string
	missing  bool
	conflict bool
	optional bool // it is no failure if a file that bach cannot hold stays in its place
}

func leave(reason string) decision { return decision{reason: reason} }
func fail(reason string) decision  { return decision{reason: reason, missing: true} }

// NotHeld is the reason for a file whose content the journal never had, or has no more.
const NotHeld = "its content is not held"

// A target decides about one file, given what it is now.
type target func(name string, now *edits.File) (decision, error)

// plan asks a target about each file. It plans no step that would replace bytes which the journal cannot hold.
func (j *Journal) plan(paths []string, read *reader, decide target) (*Plan, error) {
	p, inMemory := &Plan{j: j}, 0
	paths = filter(paths, func(name string) bool { return edits.Writable(strings.TrimSuffix(name, "/")) })
	j.Workspace.WithTwins(union(paths, names(j.latest.Files)))
	ignored, err := j.ignoredNow(filter(paths, func(name string) bool { return !isFolder(name) }))
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		now, unread := j.Workspace.Read(name, maxFile)
		if unread != nil { // it stands for a content that is unlike any other
			now = &edits.File{Mode: 0o600, Data: []byte("\x00" + unread.Error())}
		}
		d, err := decide(name, now)
		if slices.Contains(j.Workspace.Entered, name) && j.submodule(name) == nil {
			d = fail("it is a submodule that is not checked out; git submodule update --init gets it, and then try again")
		}
		if err = cmp.Or(err, read.err); err != nil {
			return nil, err
		}
		private := ignored[name] || secret.InName(name) || j.latest.Files[name].Private || read.gavePrivate[name]
		if d.reason == "" && !edits.Same(now, d.file) {
			d.reason, d.missing = j.whyNotHoldable(name, now, unread, private), d.file != nil && !d.optional
		}
		if d.conflict {
			p.Conflicts = append(p.Conflicts, name)
		}
		if d.reason != "" {
			p.Left = append(p.Left, Left{format.LeftOut{Path: name, Reason: d.reason}, d.missing})
		}
		if d.reason != "" || edits.Same(now, d.file) {
			continue
		}
		if private {
			p.Private = append(p.Private, name)
		}
		inMemory += len(now.Bytes()) + len(d.file.Bytes())
		p.Steps = append(p.Steps, j.stepOf(name, now, d.file, inMemory > maxFile, decide))
	}
	blocked := setOf(j.Workspace.Blocked(p.Steps))
	for _, name := range names(blocked) {
		p.Left = append(p.Left, Left{format.LeftOut{Path: name, Reason: blockedReason}, true})
	}
	p.Steps = slices.DeleteFunc(p.Steps, func(step edits.Step) bool { return blocked[step.Path] })
	return p, nil
}

// whyNotHoldable returns why a file must not be replaced, or "".
func (j *Journal) whyNotHoldable(name string, now *edits.File, unread error, private bool) string {
	switch {
	case unread != nil:
		return "bach cannot hold it as it is now, so it does not replace it: " + unread.Error()
	case now == nil:
	case j.Rules.InFile(now.Data) || j.Rules.Match(name):
		return "it holds redacted text, which no checkpoint keeps"
	case private && j.Key.get(true) == nil:
		return "it is private, and there is no key to hold it with"
	}
	return ""
}

// stepOf returns the step from one file to another. A lazy one keeps neither in memory.
func (j *Journal) stepOf(name string, was, next *edits.File, lazy bool, decide target) edits.Step {
	step := edits.Step{Path: name, Was: was.Loader(), Now: next.Loader()}
	if step.Large = len(was.Bytes())+len(next.Bytes()) > smallFile; !lazy {
		return step
	}
	if was != nil {
		sum, mode := format.Sum(was.Data), was.Mode
		step.Was = func() (*edits.File, error) {
			if f, err := j.Workspace.Read(name, maxFile); err == nil && f != nil && format.Sum(f.Data) == sum {
				return f, nil
			}
			keyed, _ := j.Key.sum(sum, false)
			for _, held := range []format.Hash{sum, keyed} { // it has been replaced, and is to be put back
				if data, ok := j.stored(held); ok {
					return &edits.File{Mode: mode, Data: data}, nil
				}
			}
			return nil, fmt.Errorf("%s has just changed; try again", name)
		}
	}
	if was := step.Was; next != nil {
		step.Now = func() (*edits.File, error) {
			now, err := was.Load()
			if err != nil {
				return nil, err
			}
			j.deciding.Lock()
			defer j.deciding.Unlock()
			d, err := decide(name, now)
			if err == nil && d.file == nil {
				err = fmt.Errorf("%s: %s", name, NotHeld)
			}
			return d.file, err
		}
	}
	return step
}

// Diff returns the plan as a patch. It has a private file only if that is among those that are named.
func (p *Plan) Diff(named []string) (patch string, withheld []string, err error) {
	withheld = filter(p.Private, func(name string) bool { return !slices.Contains(named, name) })
	patch, err = p.j.Workspace.Diff(slices.DeleteFunc(slices.Clone(p.Steps), func(step edits.Step) bool {
		return slices.Contains(withheld, step.Path)
	}))
	return patch, withheld, err
}

// StaleDatabaseLogs returns SQLite's files that stay beside a database which the plan replaces. SQLite would
// apply them to it.
func (p *Plan) StaleDatabaseLogs() (paths []string) {
	written := setOf(p.Files())
	for _, step := range p.Steps {
		for _, ending := range databaseLogs {
			if info, _ := p.j.Workspace.Stat(step.Path + ending); info != nil && !written[step.Path+ending] {
				paths = append(paths, step.Path+ending)
			}
		}
	}
	return paths
}

// Carry writes the plan's files, and returns the way back. If no file changes, there is one only if asked for.
func (p *Plan) Carry(command string, alwaysWayBack bool) (wayBack Point, err error) {
	j := p.j
	if len(p.Steps) == 0 && !alwaysWayBack {
		if len(p.record.Undone) == 0 {
			return j.latest.Point, nil
		}
		p.record.Author = Author{Kind: Bach, About: command}
		return j.latest.Point, j.Append(p.record)
	}
	change := Change{Command: command, Steps: p.Steps, private: setOf(p.Private), record: p.record}
	held := sync.OnceValue(func() *edits.Held { return edits.ReadHeld(j.Store, j.Workspace.Root, j.Rules) })
	written := setOf(p.Files())
	reverts := slices.DeleteFunc(slices.Clone(p.waysBack), func(r Record) bool {
		return len(r.Replaced) > 0 && !slices.ContainsFunc(r.Replaced, func(name string) bool { return written[name] })
	})
	if len(reverts) > 0 {
		change.Held = held().Excerpt(p.Files())
	}
	return j.Around(change, func() error {
		if err := j.Workspace.Write(j.GitDir(), p.Steps); err != nil || len(reverts) == 0 {
			return err
		}
		for _, r := range reverts {
			held().Revert(r.Held, filter(r.Replaced, func(name string) bool { return written[name] }))
		}
		return held().Save(j.Now())
	})
}
