package edits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
)

// A Plan is what has to be done for a work tree to have a snapshot's edits too.
type Plan struct {
	Steps     []Step
	Conflicts Conflict
	Reverted  []string // the files that go back to what is committed
	LeftAlone []format.LeftOut
	// Replaces means that uncommitted edits are changed.
	Replaces bool
	Move
	// OtherCommit means that the edits' commit is not part of what is, or will be, checked out.
	OtherCommit bool
	// Dropped means that this is because a reset here has taken that very commit off the branch.
	Dropped bool
	// Disturbs are the uncommitted files that keep it from switching branches.
	Disturbs []string
	// Unchosen are those of Conflicts that take no markers. Both sides keep their own.
	Unchosen []string
	// Deferred means that some of LeftAlone can come once the edits' commit has been merged.
	Deferred bool

	work        *Workspace
	held        *Held
	pack        []byte
	differs     bool // some file does not end up as the sender has it
	carried     map[string]bool
	committed   map[string]entry // the files as they are committed here
	advanced    map[string]entry // what a fast-forward changes
	outsideCone []string         // those of advanced that a sparse checkout keeps off the disk
	merged      []merged
}

// A merged file is one that the plan takes in.
type merged struct {
	path   string
	theirs held
	sight
}

// A Source is a snapshot with edits. None of it is trusted.
type Source struct {
	format.Row
	*format.Changes
	Here     bool   // it was made in this work tree
	Switches bool   // its branch is to be checked out
	Folder   string // its project's, from the work tree's root; "." for that
}

// sender returns the work tree that a snapshot's edits come from. Format 1 has only its machine and line.
func sender(row format.Row) string {
	return cmp.Or(row.EditsFrom, format.Sum([]byte(row.Origin+"\x00"+string(row.OfLine()))).Short())
}

// Key returns what stands for the work tree, the branch and the project's folder that a snapshot's edits come from.
func Key(row format.Row, folder string) string {
	if folder != "." && folder != "" {
		row.Branch += "\x00" + folder
	}
	return sender(row) + "/" + format.Sum([]byte(row.Branch)).Short()
}

// A planning is one call of Plan.
type planning struct {
	*Plan
	*Workspace
	from    Source
	changes map[string]format.Change // by path, with the files that are clean again
	paths   []string
	// The files as they are committed there, on disk here, and on disk there.
	base, ours, theirs map[string]entry
	next               map[string]entry // as they are committed in what is checked out afterwards
	fork               map[string]entry // as they were before the branch diverged, or nil
	data               contents
	// What has been committed here since the sender's commit, and there since this one.
	past, ahead past
}

// Plan merges a snapshot's edits with those that are here. It writes nothing.
func (w *Workspace) Plan(from Source, held *Held, now format.Time) (*Plan, error) {
	plan := &Plan{work: w, held: held, Move: Move{Before: *w.Head(w.Limit)}, pack: from.Pack}
	p := &planning{Plan: plan, Workspace: w, from: from, changes: map[string]format.Change{}}
	if err := cmp.Or(w.CheckSettings(), p.choosePaths()); err != nil {
		return nil, err
	}
	if err := p.read(); err != nil {
		return nil, err
	}
	if err := p.merge(now); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkIndex(), p.checkUnchosen()); err != nil {
		return nil, err
	}
	slices.SortFunc(p.Steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	if blocked := w.Blocked(p.Steps); len(blocked) > 0 && len(p.Disturbs) == 0 {
		return nil, fmt.Errorf("nothing was changed, as a link, a file or a folder is in the way of %s; move it away",
			strings.Join(slices.Compact(blocked), ", "))
	}
	return p.Plan, nil
}

// choosePaths decides what is checked out, and which files are merged.
func (p *planning) choosePaths() (err error) {
	changes := *p.from.Changes
	changes.Files = slices.DeleteFunc(slices.Clone(changes.Files), func(c format.Change) bool {
		runs := Allowed(c.Path) && p.offLimits(c.Path)
		if runs {
			p.LeftAlone = append(p.LeftAlone, format.LeftOut{Path: c.Path, Reason: runReason})
		}
		return runs
	})
	p.from.Changes = &changes
	for _, c := range p.from.Files {
		if _, twice := p.changes[c.Path]; twice || p.offLimits(c.Path) {
			return fmt.Errorf("nothing was changed, as the snapshot names %q, where bach does not write", c.Path)
		}
		p.changes[c.Path] = c
	}
	p.paths = slices.Collect(maps.Keys(p.changes))
	if err := p.unpack(p.from.Changes); err != nil {
		return err
	}
	if err := p.chooseCommit(); err != nil {
		return err
	}
	if p.isOnBranch() && !p.OtherCommit && !p.from.Here {
		p.addClean()
	}
	if p.from.Here && p.from.Trigger == format.OnLoad { // it is to undo an apply
		p.paths = slices.AppendSeq(p.paths, maps.Keys(p.held.LastApplied))
		p.paths = slices.DeleteFunc(p.paths, func(name string) bool {
			return slices.ContainsFunc(p.from.LeftOut, func(left format.LeftOut) bool { return left.Path == name })
		})
	}
	if p.Forward != "" {
		if err := p.addForwarded(); err != nil {
			return err
		}
	}
	if p.paths = p.WithTwins(p.paths); p.goesToBase() {
		p.ahead, err = p.committedSince(p.Before.Head, p.from.Base)
	} else {
		p.past, err = p.committedSince(p.from.Base, p.Tip())
	}
	return err
}

// addClean adds the files that the sender has no edits of any more, if this work tree has had some.
func (p *planning) addClean() {
	for _, c := range p.from.Clean {
		if _, twice := p.changes[c.Path]; !twice && p.held.Files[c.Path] != nil && !p.offLimits(c.Path) {
			p.paths, p.changes[c.Path] = append(p.paths, c.Path), c
		}
	}
}

// offLimits reports whether the snapshot may not have a file written at this path.
func (p *planning) offLimits(name string) bool {
	return !Allowed(name) || p.hostRuns(name, p.from.Line == format.HandOffLine)
}

// read finds each file's entries on both sides, and their contents.
func (p *planning) read() (err error) {
	if p.committed, err = p.entriesIn(p.Before.Head, p.paths); err != nil {
		return err
	}
	if p.base = p.committed; p.from.Base != p.Before.Head {
		p.base, err = p.entriesIn(p.from.Base, p.paths)
	}
	switch p.next = p.committed; {
	case p.goesToBase():
		p.next = p.base
	case p.Forward != "" && err == nil:
		p.next, err = p.entriesIn(p.Forward, p.paths)
	}
	if err != nil {
		return err
	}
	if p.theirs, err = p.patched(p.from.Files, p.base); err != nil {
		return err
	}
	carried := map[string]bool{}
	p.carried = carried
	for _, c := range p.from.Files {
		carried[c.Path] = true
	}
	p.advanced = map[string]entry{}
	for _, name := range p.paths {
		if !carried[name] {
			p.theirs[name] = p.base[name]
		}
		if p.next[name] != p.committed[name] {
			p.advanced[name] = p.next[name]
		}
	}
	p.paths = slices.DeleteFunc(p.paths, func(name string) bool {
		return p.base[name].mode == submoduleMode || p.committed[name].mode == submoduleMode ||
			p.next[name].mode == submoduleMode
	})
	p.passOverOutsideCone(carried)
	if err := cmp.Or(p.leaveAlone(), p.readFork()); err != nil {
		return err
	}
	if p.ours, err = p.entriesOnDisk(p.paths, p.committed, p.held); err != nil {
		return err
	}
	if err := p.takeAsCommitted(); err != nil {
		return err
	}
	p.data, err = p.load(p.committed, p.base, p.next, p.ours, p.theirs)
	return err
}

// passOverOutsideCone keeps a fast-forward from writing files that a sparse checkout leaves out.
func (p *planning) passOverOutsideCone(carried map[string]bool) {
	var absent []string
	for name, e := range p.advanced {
		if info, err := p.Stat(name); info == nil && err == nil && e.mode != "" && !carried[name] {
			absent = append(absent, name)
		}
	}
	outside := p.OutsideSparseCone(absent)
	p.paths = slices.DeleteFunc(p.paths, func(name string) bool { return outside[name] })
	p.outsideCone = slices.Collect(maps.Keys(outside))
}

// leaveAlone passes over the files here that git ignores, or that the journal could not hold.
func (p *planning) leaveAlone() error {
	ignored, err := p.Ignored(slices.DeleteFunc(slices.Clone(p.paths), func(name string) bool {
		info, _ := p.Stat(name) // if that fails, so does reading it
		return info == nil || p.committed[name].mode != ""
	}))
	p.paths = slices.DeleteFunc(p.paths, func(name string) bool {
		info, _ := p.Stat(name) // if that fails, so does reading it
		reason := ""
		switch {
		case p.inOtherRepository(name):
			reason = "it lies in a repository of its own here"
		case info != nil && ignored[name]:
			reason = "git ignores the file that is here"
		case info != nil && info.Size() > format.MaxBlob:
			reason = "the file that is here is too large to be merged"
		default:
			return false
		}
		if _, committed := p.advanced[name]; committed {
			err = cmp.Or(err, fmt.Errorf("nothing was changed, as the snapshot's commits would overwrite %s, and %s; move it away", name, reason))
		}
		p.LeftAlone = append(p.LeftAlone, format.LeftOut{Path: name, Reason: reason})
		return true
	})
	return err
}

// takeAsCommitted sees to files that differ from their commit without having been edited:
// those outside a sparse cone, and those that LFS has filled in.
func (p *planning) takeAsCommitted() error {
	odd := slices.DeleteFunc(slices.Clone(p.paths), func(name string) bool { return p.ours[name] == p.committed[name] || p.committed[name].mode == "" })
	hidden := p.hidden(slices.DeleteFunc(slices.Clone(odd), func(name string) bool { return p.ours[name].mode != "" }))
	var filters map[string]string
	var err error
	if len(p.Settings().Named("filter", "smudge"))+len(p.Settings().Named("filter", "process")) > 0 {
		filters, err = p.filters(odd)
	}
	for _, name := range odd {
		unchanged := hidden[name] && p.ours[name].mode == ""
		if filters[name] == "lfs" {
			out, err := p.git("", "status", "--porcelain", "--", name)
			unchanged = unchanged || err == nil && out == ""
		}
		if unchanged {
			p.ours[name] = p.committed[name]
		}
	}
	return err
}

// checkIndex keeps a fast-forward from replacing what is only staged.
func (p *planning) checkIndex() error {
	paths := slices.Collect(maps.Keys(p.advanced))
	if len(paths) == 0 {
		return nil
	}
	out, err := p.git("", naming(paths, "ls-files", "--stage", "-z")...)
	for name, e := range parseEntries(out, 1, paths) {
		if e != p.committed[name] && e != p.ours[name] && e != p.advanced[name] {
			return fmt.Errorf("nothing was changed, as the snapshot's commits would replace what is staged of %s; commit or unstage it", name)
		}
	}
	return err
}

// Unpack gives the repository the snapshot's commits. No ref leads to them yet.
func (p *Plan) Unpack() error {
	if len(p.pack) == 0 {
		return nil
	}
	if _, err := p.work.git(string(p.pack), "unpack-objects", "-q", "--strict"); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return nil
}

// Carry carries the plan out, and records what has been taken in.
func (p *Plan) Carry(gitDir disk.Dir, from Source, now format.Time) error {
	if p.Forward != "" {
		if err := p.Unpack(); err != nil {
			return err
		}
	}
	if err := p.work.Write(gitDir, p.Steps); err != nil {
		return err
	}
	if p.Forward != "" || p.Switch != "" {
		if err := p.advance(); err != nil {
			return p.retreat(gitDir, err)
		}
	}
	h, branch := p.held, p.work.Branch()
	if len(p.Steps) > 0 {
		h.LastApplied = map[string]held{}
	}
	for _, m := range p.merged {
		if m.theirs.Version != "" {
			h.received(m.path, m.theirs, m.sight, branch, now)
		}
		if slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Path == m.path }) {
			h.LastApplied[m.path] = h.keep(m.file, nil, m.over)
		}
	}
	if key := Key(from.Row, from.Folder); len(p.Unchosen) == 0 && !p.Deferred {
		h.Applied[key] = max(h.Applied[key], from.Order)
	}
	return h.Save(now)
}

// Carries reports whether the snapshot has uncommitted edits of a file.
func (p *Plan) Carries(name string) bool { return p.carried[name] }

// TakesTheirs reports whether all files end up as the sender has them.
func (p *Plan) TakesTheirs() bool { return !p.differs }
