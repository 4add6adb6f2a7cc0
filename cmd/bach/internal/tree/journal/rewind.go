package journal

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/tree/edits"
	"bach/cmd/bach/internal/tree/git"
	"bach/format"
)

// PlanRewind plans to make the files as they were at a point.
func (j *Journal) PlanRewind(point Point, req Request) (*Plan, Record, error) {
	to, then, err := j.Get(point)
	if err != nil {
		return nil, to, err
	}
	r := rewinding{Journal: j, req: req, then: then, read: j.reader(false), replaced: setOf(to.Replaced)}
	r.ignoredFolders = map[string]bool{}
	paths, err := r.candidates(to)
	if err != nil {
		return nil, to, err
	}
	paths = j.Workspace.WithTwins(paths)
	for _, name := range paths {
		r.read.want(name, r.wanted(name))
	}
	if r.ignored, err = j.ignoredNow(paths); err != nil {
		return nil, to, err
	}
	unlisted := filter(paths, func(name string) bool { return !then.lists(name) && !r.replaced[name] })
	if r.spared, err = j.spared(then, unlisted); err != nil {
		return nil, to, err
	}
	if slices.ContainsFunc(names(then.Files), r.isIgnoredAndGone) {
		j.spareMoved(r.spared, unlisted, to.At)
	}
	r.outsideCone = j.Workspace.OutsideSparseCone(unlisted)
	var waysBack []Record
	r.undated, waysBack = j.since(point)
	p, err := j.plan(paths, r.read, r.decide)
	if err == nil {
		p.waysBack = waysBack
	}
	return p, to, err
}

// A rewinding is one call of PlanRewind.
type rewinding struct {
	*Journal
	req  Request
	then State
	read *reader
	// replaced are the files that bach wrote after the point, if that is a way back. They go back even if ignored.
	replaced                      map[string]bool
	ignored, undated, outsideCone map[string]bool
	ignoredFolders                map[string]bool // as far as git has been asked
	spared                        map[string]string
}

// candidates returns the files that may differ from those of the point.
func (r *rewinding) candidates(to Record) ([]string, error) {
	w, whole := r.Workspace, len(r.req.Only) == 0
	differing, err := r.differing(to.Commits, r.latest.Commits)
	commitGone := err != nil && lacks(w, to.Head)
	if err != nil && !commitGone {
		return nil, fmt.Errorf("read the checkpoint's commit: %w", err)
	}
	if whole && !commitGone && to.Branch != r.Rules.Text(r.latest.Branch) && !w.Descends(r.latest.Head, to.Head) {
		return nil, fmt.Errorf("nothing was changed, as %s was taken on %s, which %s does not contain; "+
			"switch to it first, or take some files with --file", to.Point, phrase.Place(to.Git), phrase.Place(r.latest.Git))
	}
	gone := filter(names(r.then.Submodules), func(dir string) bool { return r.latest.Submodules[dir] == "" })
	paths := union(names(r.then.Files), to.Replaced, gone)
	if !commitGone {
		paths = union(paths, differing, names(r.latest.Files))
	}
	paths = filter(paths, func(name string) bool {
		was, is := r.then.Files[name], r.latest.Files[name]
		sub := innermost(w.Entered, name)
		switch {
		case !r.req.covers(name) || isFolder(name) || sub != "" && r.then.Submodules[sub] == "":
			return false
		case r.replaced[name] || r.isNamed(name), r.isIgnoredAndGone(name):
			return true
		case r.then.lists(name) && r.latest.lists(name) && was.sameFile(is):
			return false
		}
		// One that was ignored all along is none of a rewind's business.
		return !(was.Ignored || !r.then.lists(name)) || !(is.Ignored || was.Ignored && !is.exists())
	})
	if commitGone && (whole || len(paths) == 0) && to.Kind != WayBack {
		return nil, fmt.Errorf("git no longer has commit %.8s, so only the files that were uncommitted at %s "+
			"can come back: `bach rewind %s --file .` brings them", to.Head, to.Point, to.Point)
	}
	// What is asked for by name gets an answer, even if no state knows of it.
	return union(paths, filter(r.req.Only, func(name string) bool {
		_, err := os.Lstat(w.Path(name))
		isKnown := slices.ContainsFunc(paths, func(path string) bool { return within([]string{name}, path) })
		return !isKnown && (err != nil || r.then.folderOver(name+"/.") != "" || isOutput(name, true))
	})), nil
}

// isNamed reports whether the request asks for a file itself, or for a folder with nothing but ignored files.
func (r *rewinding) isNamed(name string) bool {
	return slices.ContainsFunc(r.req.Only, func(only string) bool {
		return only == name || only != "." && within([]string{only}, name) && r.onlyIgnored(only)
	})
}

func (r *rewinding) onlyIgnored(folder string) bool {
	if _, asked := r.ignoredFolders[folder]; !asked {
		ignored, _ := r.ignoredNow([]string{folder + "/"}) // failing that, its files have to be named
		r.ignoredFolders[folder] = ignored[folder+"/"]
	}
	return r.ignoredFolders[folder]
}

// wanted returns a file as it was at the point.
func (r *rewinding) wanted(name string) Ref {
	if r.replaced[name] && !r.then.lists(name) {
		return Ref{}
	}
	return r.then.at(name)
}

func (r *rewinding) decide(name string, now *edits.File) (decision, error) {
	ref := r.wanted(name)
	next, held := r.read.file(name, ref)
	if ref.Commit != "" {
		next = next.Over(now)
	}
	unchanged, isNamed := decision{file: now}, r.isNamed(name)
	isUnknown := next == nil && held && !r.then.lists(name) // it was absent, or else ignored and not held
	const hint = "; --file PATH takes it back"
	// The first case that fits decides.
	switch {
	case r.replaced[name] && held: // a way back restores all that its command wrote
		return decision{file: next, optional: true}, nil
	case isUnknown && isNamed && r.spared[name] != "" && isOutput(name, true):
		return leave("bach does not hold build output"), nil
	case isUnknown && isNamed && r.then.folderOver(name+"/.") != "":
		return fail(NotHeld), nil
	case isUnknown && isNamed && now == nil:
		return leave("the checkpoint has no such file"), nil
	case held && edits.Same(now, next), ref.Unread && ref.sameFile(r.latest.Files[name]):
		return unchanged, nil
	case r.outsideCone[name] && now == nil:
		return unchanged, nil
	case r.ignored[name] && now != nil && (next == nil && held || !isNamed):
		return leave("git ignores it"), nil
	case ref.Ignored && !isNamed && held:
		return leave(ignoredThen + hint), nil
	case ref.Ignored && !isNamed:
		return leave(ignoredThen), nil
	case isUnknown && r.spared[name] != "":
		return leave(r.spared[name]), nil
	case !held:
		return fail(NotHeld), nil
	case r.undated[name] && !isNamed:
		return leave("it may have changed before that edit" + hint), nil
	}
	return decision{file: next, optional: !isNamed}, nil
}

const ignoredThen = "git ignored it then"

// spared returns those of some files, which a state does not list, that may have been there all the same, and why.
func (j *Journal) spared(state State, paths []string) (map[string]string, error) {
	paths = filter(paths, func(name string) bool { return innermost(j.Workspace.Entered, name) == "" })
	if len(paths) == 0 {
		return map[string]string{}, nil
	}
	read, rules := j.reader(false), map[string]*edits.File{}
	for _, name := range edits.IgnoreFilesOf(paths) {
		read.want(name, state.at(name))
	}
	for _, name := range edits.IgnoreFilesOf(paths) {
		if f, held := read.file(name, state.at(name)); held {
			rules[name] = f
		}
	}
	ignored, err := j.Workspace.IgnoredBy(rules, paths)
	for name := range ignored {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			read.want(dir, state.at(dir))
		}
	}
	lacksFolder := func(name string) bool { // a file stood in its folder's place
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if f, _ := read.file(dir, state.at(dir)); f != nil {
				return true
			}
		}
		return false
	}
	spared := map[string]string{}
	for _, name := range paths {
		if folder := state.folderOver(name); ignored[name] && !lacksFolder(name) || state.Files[folder].Ignored {
			spared[name] = ignoredThen
		} else if folder != "" {
			spared[name] = "it lies in " + folder + ", which bach does not hold"
		}
	}
	return spared, cmp.Or(err, read.err)
}

// isIgnoredAndGone reports whether git ignored a file or a folder at the point, and it is not there now.
func (r *rewinding) isIgnoredAndGone(name string) bool {
	if !r.then.Files[name].Ignored || isOutput(name, true) || isDatabaseLog(name) {
		return false
	}
	_, err := os.Lstat(r.Workspace.Path(name))
	return err != nil
}

// spareMoved adds the files that may be ignored ones under a new name: they have a sealed content, or were last
// written before a time.
func (j *Journal) spareMoved(spared map[string]string, paths []string, before format.Time) {
	for _, name := range paths {
		if info, _ := j.Workspace.Stat(name); info != nil &&
			(format.At(info.ModTime()) <= before || j.latest.Files[name].Private) {
			spared[name] = cmp.Or(spared[name], "it may be an ignored file that was renamed")
		}
	}
}

// since returns the files that may have changed either before a point or after it, and the ways back from it on
// that have an excerpt of what was held, newest first.
func (j *Journal) since(p Point) (undated map[string]bool, waysBack []Record) {
	undated = map[string]bool{}
	lastSeen := map[string]Point{}
	for r := range j.records(0) {
		for _, name := range r.Changed {
			if r.Point <= p {
				lastSeen[name] = r.Point
			} else if lastSeen[name] < r.UndatedSince && r.UndatedSince <= p {
				undated[name] = true
			}
		}
		if r.Point >= p && r.Held != nil {
			waysBack = slices.Insert(waysBack, 0, r)
		}
	}
	return undated, waysBack
}

// Later describes what has happened after a point.
type Later struct {
	Sessions []string // whose changes a plan takes back; "" stands for a person
	ByBach   bool     // it takes back files that bach has written
	Commits  []string // whose changes it reverts, each as its ID and subject
	// InTurn means that the point's turn went on to change more files.
	InTurn bool
}

// Later returns what a plan to rewind to a record takes back.
func (p *Plan) Later(to Record) (later Later) {
	j, written := p.j, setOf(p.Files())
	for s := range j.steps() {
		if s.Point <= to.Point {
			continue
		}
		later.InTurn = later.InTurn || to.turn() != 0 && s.turn() == to.turn() && len(s.shown()) > 0
		touched := filter(s.Changed, func(name string) bool { return written[name] })
		switch {
		case len(touched) == 0, s.Kind == Unknown:
		case s.Kind == Bach:
			later.ByBach = true
		case s.isAgent():
			later.Sessions = union(later.Sessions, []string{s.Session})
		case slices.ContainsFunc(touched, func(name string) bool { return !slices.Contains(s.Brought, name) }):
			later.Sessions = union(later.Sessions, []string{""})
		}
	}
	if head := j.latest.Head; len(written) > 0 && head != to.Head && head != "" {
		args := []string{"log", "--no-show-signature", "-n", "20", "--format=%h %s", head}
		if to.Head != "" {
			args = append(args, "^"+to.Head)
		}
		out, _ := j.Workspace.Git(git.Run{Limit: j.Workspace.Limit}, append(args, "--")...) // they are only to be named
		for line := range strings.Lines(out) {
			later.Commits = append(later.Commits, strings.TrimSpace(line))
		}
	}
	return later
}

// SnapshotBefore returns the live state that was replaced by the rewind which a point is the way back from.
func (j *Journal) SnapshotBefore(wayBack Point) format.Hash {
	for r := range j.records(wayBack) {
		if r.Rewound != nil && r.Rewound.WayBack == wayBack {
			return r.Rewound.Before
		}
	}
	return format.Hash{}
}
