package journal

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// An inquiry finds out what has happened between the latest record and an observation.
type inquiry struct {
	*Journal
	o *observation

	// What git's own logs tell. They are read only in a complete observation.
	moves     []worktree.LogEntry // of HEAD
	reflogEnd int64
	stashes   []worktree.Stash
	byBach    bool // bach has moved the branch, if it has moved

	byTool   map[string]bool // an edit tool has written them
	reset    map[string]bool // git has made them as committed, and they were edited afterwards
	edited   []string        // those of reset that an edit tool then wrote, with no hook before it
	onlyMode map[string]bool // the works that changed nothing but the mode
	parked   []Parked
	heirs    []string // the files that have taken over a work

	diffs      map[[2]string][]string
	allKeepers func() []keeper
	arrivals   func() arrivals
	checkouts  func() []worktree.Checkout // the other work trees
	copies     func() map[format.Hash]Origin
}

func (j *Journal) inquire(o *observation, e Event, shares []*share) *inquiry {
	q := &inquiry{
		Journal: j, o: o, byBach: e.Moment == afterWriting,
		byTool: map[string]bool{}, onlyMode: map[string]bool{}, diffs: map[[2]string][]string{},
	}
	q.allKeepers, q.arrivals = sync.OnceValue(q.findKeepers), sync.OnceValue(q.findArrivals)
	q.copies, q.stashes = sync.OnceValue(q.findCopies), j.latest.Stashes
	q.checkouts = sync.OnceValue(func() []worktree.Checkout {
		isThis := func(c worktree.Checkout) bool { return c.Root == j.Workspace.Root }
		return slices.DeleteFunc(worktree.Checkouts(j.Workspace.Root), isThis)
	})
	for _, s := range shares {
		for _, name := range s.paths {
			q.byTool[name] = s.Kind == Edit
		}
	}
	if !o.complete {
		return q
	}
	q.reflogEnd, q.stashes = j.Workspace.HeadLogEnd(), j.Workspace.Stashes()
	if q.reflogEnd > j.latest.Reflog {
		q.moves = j.Workspace.HeadLogSince(j.latest.Reflog)
	} else if o.Head != j.latest.Head && j.latest.Point > 0 { // git keeps no log, or it has been expired
		q.moves = []worktree.LogEntry{{From: j.latest.Head, To: o.Head}}
	}
	if q.byBach {
		return q
	}
	q.reset = setOf(j.resetByGit(filter(o.changed, func(name string) bool { return o.Files[name].Mode != 0 })))
	q.edited = filter(names(q.reset), func(name string) bool {
		_, announced := j.latest.Editing[name]
		return q.byTool[name] && !announced
	})
	return q
}

// moved reports whether another commit or branch is checked out than at the latest record.
func (q *inquiry) moved() bool {
	return q.o.Git != q.latest.Git || !maps.Equal(q.o.Submodules, q.latest.Submodules)
}

// isOwn reports whether a move of HEAD commits the step's own work, rather than bringing other work here.
func isOwn(move worktree.LogEntry) bool {
	return move.MadeCommit() && !strings.HasPrefix(move.Action, "commit (merge)")
}

// between returns the files in which two commits differ. There are none if git cannot tell.
func (q *inquiry) between(from, to string) []string {
	paths, asked := q.diffs[[2]string{from, to}]
	if !asked {
		paths, _ = q.Workspace.Differing(from, to)
		q.diffs[[2]string{from, to}] = paths
	}
	return paths
}

// touched returns the files of the step's own commits, or else those of its other moves.
func (q *inquiry) touched(own bool) (paths []string) {
	for moves := q.moves; len(moves) > 0; {
		n := 1
		for n < len(moves) && isOwn(moves[n]) == isOwn(moves[0]) {
			n++
		}
		if isOwn(moves[0]) == own && !q.Workspace.Late() {
			paths = append(paths, q.between(moves[0].From, moves[n-1].To)...)
		}
		moves = moves[n:]
	}
	return union(paths)
}

func (q *inquiry) committed() []string { return q.touched(true) }

// filesOf returns the files that a stash or a commit changes.
func (q *inquiry) filesOf(commit string) []string {
	if strings.HasSuffix(commit, untrackedOf) {
		return q.between("", commit)
	}
	return q.between(commit+"^", commit)
}

// untrackedOf follows a stash's ID to name the commit that has its untracked files.
const untrackedOf = "^3"

// A keeper is a stash or a commit that a work may have gone into.
type keeper struct {
	fate
	commit string
	old    bool // it is from before the step
	whole  bool // it has its files as they were on disk, as far as is known
}

// keepers returns those for a file. Only the work tree's own repository is asked.
func (q *inquiry) keepers(name string) []keeper {
	if innermost(q.Workspace.Entered, name) == "" {
		return q.allKeepers()
	}
	w, _ := q.repositoryOf(name)
	if w == nil {
		return nil
	}
	all := []keeper{{commit: q.o.committed(name).Commit, fate: fate{place: inPlace}}}
	for _, s := range w.Stashes() {
		all = append(all, keeper{fate{place: inPlace}, s.Commit, true, true},
			keeper{fate{place: inPlace}, s.Commit + untrackedOf, true, true})
	}
	return all
}

func (q *inquiry) findKeepers() (all []keeper) {
	const most = 10 // of each sort
	stashes := slices.Clone(q.stashes[:min(len(q.stashes), most)])
	if auto := q.Workspace.AutoStash(); auto != "" {
		stashes = append(stashes, worktree.Stash{Commit: auto})
	}
	for _, s := range stashes {
		f, old := fate{inStash, s.Commit}, slices.ContainsFunc(q.latest.Stashes, s.Is)
		all = append(all, keeper{f, s.Commit, old, true}, keeper{f, s.Commit + untrackedOf, old, true})
	}
	resetAfter, commits := false, 0
	for _, move := range slices.Backward(q.moves) {
		// git stash logs a reset too, but what it takes is in the stash.
		resetAfter = resetAfter || move.IsReset() && move.From == move.To
		if (move.IsCommit() || isOwn(move) || strings.HasPrefix(move.Action, "rebase (continue)")) && commits < most {
			all, commits = append(all, keeper{fate{inCommit, move.To}, move.To, false, !resetAfter}), commits+1
		}
	}
	return all
}

// recordsOf returns the records of one author's share: none if nothing has happened, and more than one if it has
// dropped several stashes. The first share answers for all that git has done. state is the one after the share.
func (q *inquiry) recordsOf(s *share, isFirst bool, state State, own Record) []Record {
	r := Record{Author: s.Author, Changed: s.paths}
	if s.By() != "" { // it may have made a private file
		r.About = outline(r.About, q.o.mentionedPrivate(r.About, s.paths))
	}
	if s.Kind == Bach {
		own.Author, own.Changed = s.Author, s.paths
		own.Moved = q.o.Head != q.latest.Head
		return []Record{own}
	}
	suspect := s.paths
	if isFirst {
		suspect = union(suspect, q.edited)
	}
	r.Lost = q.lostOf(suspect, s.Author)
	for name, l := range r.Lost {
		if v := q.o.Files[name]; l.After.exists() && s.Kind != Edit {
			v.Origin = Usurps
			q.o.Files[name], state.Files[name] = v, v
		}
	}
	for _, name := range q.heirs {
		if state.lists(name) {
			state.Files[name] = q.o.Files[name]
		}
	}
	records := []Record{r}
	if isFirst && !q.byBach {
		for _, name := range filter(q.edited, func(name string) bool { _, lost := r.Lost[name]; return lost }) {
			delete(state.Files, name) // it was as committed, until the edit
			r.Changed = append(r.Changed, name)
		}
		q.addMoves(&r)
		records = q.withDropped(r)
	}
	return slices.DeleteFunc(records, func(r Record) bool { return len(r.Changed)+len(r.Lost) == 0 && !r.Moved })
}

// addMoves adds to a record the files that its step has changed and committed, and what git has brought.
func (q *inquiry) addMoves(r *Record) {
	if q.latest.Point == 0 {
		return
	}
	r.Changed = union(r.Changed, filter(q.committed(), func(name string) bool {
		return !q.latest.lists(name) && !slices.Contains(q.o.changed, name) && !q.Rules.Match(name)
	}))
	for dir := range q.latest.Submodules {
		if _, isThere := q.o.Submodules[dir]; !isThere && slices.Contains(q.Workspace.Entered, dir) {
			r.Changed = union(r.Changed, []string{dir})
		}
	}
	r.Moved = slices.ContainsFunc(q.moves, func(move worktree.LogEntry) bool { return !isOwn(move) && move.From != move.To })
	if r.Moved && len(r.Changed) > 0 {
		brought := setOf(q.touched(false))
		r.Brought = filter(r.Changed, func(name string) bool { return brought[name] })
	}
}
