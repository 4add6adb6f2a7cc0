package journal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// PlanTakeBack plans to take back just the change of one record, or for a prompt all that its session changed in
// that turn. It merges, so that later work stays.
func (j *Journal) PlanTakeBack(point Point, req Request) (*Plan, Record, error) {
	t := takingBack{Journal: j, req: req, read: j.reader(false), left: map[string]string{}, byFile: map[string][]step{}}
	if err := t.collect(point); err != nil {
		return nil, Record{}, err
	}
	paths := filter(union(names(t.byFile), names(t.left)), req.covers)
	var made []string
	for _, name := range paths {
		for _, s := range t.byFile[name] {
			t.read.want(name, s.before[name], s.after[name], s.Lost[name].Work, s.Lost[name].Base)
			if s.before[name].Commit != "" {
				made = append(made, name)
			}
		}
	}
	var err error
	if t.spared, err = j.spared(t.start, union(made)); err != nil {
		return nil, Record{}, err
	}
	for _, s := range t.steps {
		unheld := func(name string) bool {
			return s.before[name].Ignored && s.before[name].Unread && !s.after[name].exists()
		}
		if slices.ContainsFunc(s.Changed, unheld) {
			j.spareMoved(t.spared, made, t.steps[0].At-format.Time(longestCommand.Milliseconds()))
		}
	}
	p, err := j.plan(paths, t.read, t.decide)
	if err != nil {
		return nil, Record{}, err
	}
	for _, s := range t.steps {
		if len(s.Lost) > 0 {
			p.record.Undone = append(p.record.Undone, p.undone(s.Point, filter(names(s.Lost), req.covers)))
		}
		if s.Dropped != nil {
			p.Dropped = append(p.Dropped, *s.Dropped)
		}
	}
	if p.waysBack = t.waysBack; len(req.Only) == 0 && !p.CanBeRetried() {
		p.record.TookBack = point
	}
	return p, t.chosen, nil
}

// A takingBack is one call of PlanTakeBack.
type takingBack struct {
	*Journal
	req      Request
	read     *reader
	chosen   Record
	start    State // before the first of the steps
	steps    []step
	waysBack []Record
	byFile   map[string][]step // oldest first
	left     map[string]string // files that are not the steps' own, and why
	spared   map[string]string
}

// The reasons for which a step's file is left.
const (
	brought   = "a pull, a checkout or a reset brought its change"
	uncertain = "it is not known whose change it has"
	byHand    = "it was changed during the turn, but not by the agent"
)

// collect finds the steps, and sorts their files.
func (t *takingBack) collect(point Point) error {
	var previous step
	var inTurn bool // no later prompt of its session has come
	var byPerson []string
	for s, state := range t.Journal.steps() {
		switch isOfTurn := t.chosen.Kind == Prompt && slices.Contains(s.Turns, point); {
		case s.Point == point:
			if t.chosen, t.start, inTurn = s.Record, state.clone(), true; s.Kind == Prompt {
				break
			}
			if s.Gap {
				return fmt.Errorf("the checkpoint before %s is gone, so its change is not known", point)
			}
			for _, name := range s.Changed {
				if t.start.take(State{}, name); s.before[name].Commit == "" {
					t.start.Files[name] = s.before[name].Version
				}
			}
			if s.Kind == Bach && previous.Held != nil {
				t.waysBack = []Record{previous.Record}
			}
			t.add(s)
		case isOfTurn && s.Kind == Unknown:
			t.leave(filter(union(s.Changed, names(s.Lost)), func(name string) bool { return !s.isIgnored(name) }), uncertain)
		case isOfTurn:
			t.add(s)
			t.leave(filter(byPerson, func(name string) bool { return t.left[name] == "" }), byHand)
		case s.Kind == Prompt:
			inTurn = inTurn && s.Session != t.chosen.Session
		case s.Kind == Person && inTurn:
			byPerson = append(byPerson, filter(s.Changed, func(name string) bool { return !s.isIgnored(name) })...)
		}
		previous = s
	}
	if t.chosen.Point == 0 {
		return noCheckpoint(point)
	}
	return nil
}

func (t *takingBack) add(s step) {
	t.steps = append(t.steps, s)
	for _, name := range union(s.Changed, names(s.Lost)) {
		switch _, lost := s.Lost[name]; {
		case lost, len(t.byFile[name]) > 0 && !s.before[name].exists(): // even if ignored, it is in an earlier one's place
			t.byFile[name] = append(t.byFile[name], s)
		case isFolder(name), s.isIgnored(name) && s.Kind != Bach && !s.before[name].exists(), isDatabaseLog(name):
		case s.isIgnored(name) && s.Kind != Bach && s.Kind != Edit && s.after[name].exists():
			t.leave([]string{name}, "git ignores it; bach rewind "+(s.Point-1).String()+" --file PATH takes it back")
		case slices.Contains(s.Brought, name):
			t.leave([]string{name}, brought)
		default:
			t.byFile[name] = append(t.byFile[name], s)
		}
	}
	if s.Moved && s.Kind != Bach {
		moved, _ := t.differing(s.from, s.Commits) // git may have pruned one, and they are only to be named
		own := setOf(union(s.Changed, names(s.Lost)))
		t.leave(filter(moved, func(name string) bool { return !own[name] }), brought)
	}
}

func (t *takingBack) leave(paths []string, reason string) {
	for _, name := range paths {
		if t.left[name] != uncertain {
			t.left[name] = reason
		}
	}
}

// decide reverses a file's steps, newest first. It leaves the file unless all of them merge.
func (t *takingBack) decide(name string, now *edits.File) (d decision, err error) {
	steps := t.byFile[name]
	if len(steps) == 0 || t.left[name] == uncertain {
		return leave(t.left[name]), nil
	}
	d.file = now
	for len(steps) > 0 {
		// Steps that follow on from each other are one change, which merges more often than its parts.
		last, n := steps[len(steps)-1], len(steps)-1
		for n > 0 && t.isPlain(steps[n], name) && t.isPlain(steps[n-1], name) &&
			steps[n-1].after[name].isSame(steps[n].before[name]) {
			n--
		}
		next, err := t.reverse(name, steps[n], last, d.file)
		if err != nil || next.reason != "" {
			return next, err
		}
		d.file, d.conflict, steps = next.file, d.conflict || next.conflict, steps[:n]
	}
	if reason := t.spared[name]; reason != "" && d.file == nil && now != nil && t.chosen.Kind != Bach {
		return leave(reason), nil
	}
	return d, nil
}

// isPlain reports whether a step's change to a file is reversed by going from after it to before it. It is not if
// git has dropped the work, or has put another commit's file there.
func (t *takingBack) isPlain(s step, name string) bool {
	_, lost := s.Lost[name]
	return slices.Contains(s.Changed, name) && !(lost && (s.Dropped != nil || s.Moved))
}

func (r Ref) isSame(other Ref) bool {
	return r.Commit == other.Commit && r.Mode == other.Mode && r.Sum == other.Sum && !r.Unread
}

// reverse takes out of a file the change from before one step to after another.
func (t *takingBack) reverse(name string, first, last step, now *edits.File) (decision, error) {
	lost, isLost := first.Lost[name]
	if !t.isPlain(first, name) {
		return t.read.bringBack(name, lost, now, t.req.Markers)
	}
	before, heldBefore := t.read.file(name, first.before[name])
	after, heldAfter := t.read.file(name, last.after[name])
	switch {
	case !heldBefore:
		return fail(NotHeld), nil
	case !heldAfter && before == nil && now != nil:
		return leave("bach does not hold it, so it does not delete it"), nil
	case !heldAfter && isLost:
		return t.read.bringBack(name, lost, now, t.req.Markers)
	case !heldAfter && now != nil && !edits.Same(now, before):
		return fail("what the step made of it is not held, so later changes cannot be told from it"), nil
	case !heldAfter:
		return decision{file: before}, nil
	}
	if first.before[name].Commit != "" {
		before = before.Over(now)
	}
	if before == nil && now != nil && !edits.Same(now, after) && after != nil {
		return fail("the step made it, and it has other changes now"), nil
	}
	return t.read.merge(after, now, before, t.req.Markers)
}

// A Turn is a prompt after which its session has changed files.
type Turn struct {
	Record
	last Point // of its steps
}

// Turns returns those that have not been taken back, the one with the latest change first.
func (j *Journal) Turns() (turns []Turn) {
	prompts, takenAt := map[Point]*Turn{}, map[Point]Point{}
	for s := range j.steps() {
		if s.Kind == Prompt {
			prompts[s.Point] = &Turn{Record: s.Record}
		}
		for _, p := range s.Turns {
			if t := prompts[p]; t != nil && len(s.shown())+len(s.Lost) > 0 {
				t.last, takenAt[p] = s.Point, 0
			}
		}
		if s.TookBack != 0 { // which may itself have been an undo
			maps.DeleteFunc(takenAt, func(_, at Point) bool { return at == s.TookBack })
			takenAt[s.TookBack] = s.Point
		}
		if r := s.Rewound; r != nil && !r.OneTurn {
			for p := range prompts {
				if p >= r.To {
					takenAt[p] = cmp.Or(takenAt[p], s.Point)
				} else if takenAt[p] > r.To {
					takenAt[p] = 0
				}
			}
		}
	}
	for p, t := range prompts {
		if t.last != 0 && takenAt[p] == 0 {
			turns = append(turns, *t)
		}
	}
	slices.SortFunc(turns, func(a, b Turn) int { return cmp.Or(int(b.last-a.last), int(b.Point-a.Point)) })
	return turns
}

// MovedAfter returns a later command of a turn's session that put another commit's files in place, or nil.
func (j *Journal) MovedAfter(t Turn) (moved *Record) {
	for r := range j.records(t.last) {
		if r.Moved && r.Kind == Command && r.Session == t.Session && r.turn() > t.last {
			moved = &r
		} else if r.TookBack != 0 || r.Rewound != nil { // the user has gone back over it
			moved = nil
		}
	}
	return moved
}

// Overlaps reports whether each of two turns began before the other's last change.
func (t Turn) Overlaps(other Turn) bool { return t.Point < other.last && other.Point < t.last }
