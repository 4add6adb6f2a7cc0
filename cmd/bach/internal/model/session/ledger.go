package session

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bach/format"
)

// A ledger records whether each task and note is alive, finished or deleted; the last two are tombstones. A
// merge cannot tell that from a merge base alone, since ancestors get pruned and there may be several.
//
// It is stored as one word for each mark, oldest first: an identity, a fate and a count, as in "3fa9c01b2ex1".
type ledger map[identity]mark

// An identity is a hash prefix that identifies a task or a note on every machine.
type identity string

const (
	identityDigits = 10
	maxSettled     = 3000
)

func taskIdentity(t format.Task) identity {
	return identity(format.Sum([]byte(t.UID)).String()[:identityDigits])
}

func noteIdentity(n format.Note) identity { return identity(n.Identity()) }

// A fate is an item's state, stored as a letter. Of two marks with the same count, the later letter wins.
type fate byte

const (
	alive    fate = 'a'
	finished fate = 'f'
	deleted  fate = 'x'
)

func fateOf(t format.Task) fate {
	if t.Open() {
		return alive
	}
	return finished
}

// A mark is the ledger's entry for one item.
type mark struct {
	fate  fate
	count int // a version number: how often the fate has changed
	age   int // how many marks have been made since
}

func (m mark) outranks(other mark) bool {
	return m.count > other.count || m.count == other.count && m.fate > other.fate
}

func parseMark(word string) (id identity, m mark, ok bool) {
	if len(word) < identityDigits+2 {
		return "", m, false
	}
	count, err := strconv.ParseUint(word[identityDigits+1:], 10, 30)
	m = mark{fate: fate(word[identityDigits]), count: int(count)}
	known := m.fate == alive || m.fate == finished || m.fate == deleted
	return identity(word[:identityDigits]), m, err == nil && known
}

func (m mark) word(id identity) string {
	return string(id) + string(rune(m.fate)) + strconv.Itoa(m.count)
}

// readLedger parses and merges stored ledgers. Where they disagree, the mark with the higher count wins.
func readLedger(texts ...string) ledger {
	l := ledger{}
	for _, text := range texts {
		words := strings.Fields(text)
		for i, word := range words {
			if id, m, ok := parseMark(word); ok && m.outranks(l[id]) {
				m.age = len(words) - i
				l[id] = m
			}
		}
	}
	return l
}

// String encodes the latest maxSettled marks.
func (l ledger) String() string {
	oldestFirst := func(a, b identity) int { return cmp.Or(l[b].age-l[a].age, cmp.Compare(a, b)) }
	ids := slices.SortedFunc(maps.Keys(l), oldestFirst)
	var words []string
	for _, id := range ids[max(0, len(ids)-maxSettled):] {
		words = append(words, l[id].word(id))
	}
	return strings.Join(words, " ")
}

// recordFate adds a mark for each item, unless the ledger already gives it that fate.
func (s *State) recordFate(f fate, ids ...identity) {
	words := []string{s.Settled}
	for _, id := range ids {
		last := mark{fate: alive}
		if strings.Contains(s.Settled, string(id)) { // Contains is many times faster than LastIndex
			word, _, _ := strings.Cut(s.Settled[strings.LastIndex(s.Settled, string(id)):], " ")
			_, last, _ = parseMark(word)
		}
		if last.fate != f {
			words = append(words, mark{fate: f, count: last.count + 1}.word(id))
		}
	}
	s.Settled = strings.Join(words, " ")
	if len(s.Settled) > 2*maxSettled*(identityDigits+3) {
		s.Settled = readLedger(s.Settled).String()
	}
}

// syncLedger updates the ledger to match the state's items, which a load or an edit by hand may have changed.
func (s *State) syncLedger() {
	if s.Settled == "" {
		return
	}
	l, before := readLedger(s.Settled), s.Settled
	for id, f := range s.fates() {
		if m, marked := l[id]; marked && m.fate != f {
			s.recordFate(f, id)
		}
	}
	if s.Settled != before {
		l = readLedger(s.Settled)
	}
	s.Settled = l.String()
}

// fates yields the identity and current fate of each task, and then of each note.
func (s *State) fates() iter.Seq2[identity, fate] {
	return func(yield func(identity, fate) bool) {
		for _, t := range s.Tasks {
			if !yield(taskIdentity(t), fateOf(t)) {
				return
			}
		}
		for _, n := range s.Memory {
			if !yield(noteIdentity(n), alive) {
				return
			}
		}
	}
}

// StartLedger marks the finished tasks of a state that has had no ledger.
func (s *State) StartLedger() {
	for _, t := range slices.Backward(s.DoneTasks()) {
		s.recordFate(finished, taskIdentity(t))
	}
}

// recordChanges marks the differences between two states, where to comes from a snapshot that has no
// ledger. Unless that snapshot lists all finished tasks, a task that it lacks counts as finished, not
// deleted.
func (s *State) recordChanges(from, to *State, listsAllDone bool) {
	now, l := maps.Collect(to.fates()), readLedger(s.Settled)
	tasks := len(from.Tasks)
	for id, was := range from.fates() {
		tasks--
		switch f, there := now[id]; {
		case l[id].fate == deleted:
		case there && f != was:
			s.recordFate(f, id)
		case !there && was == alive && (listsAllDone || tasks < 0):
			s.recordFate(deleted, id)
		case !there && was == alive:
			s.recordFate(finished, id)
		}
	}
}

// contentOf wraps a snapshot's tasks and notes in a State, which must not be modified.
func contentOf(snap *format.Snapshot) *State {
	return &State{Items: Items{Tasks: slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks), Memory: snap.Memory}}
}

// applyLedger makes the state's items match its ledger. An item that is alive in the ledger but missing
// from the state is restored from ours or theirs, the two sides before the merge.
func (s *State) applyLedger(ours, theirs *State, now format.Time) {
	l := readLedger(s.Settled)
	s.Settled = l.String()
	if len(l) == 0 {
		return
	}
	held := maps.Collect(s.fates())
	lacks := func(id identity, wanted ...fate) bool {
		if held[id] != 0 || !slices.Contains(wanted, l[id].fate) {
			return false
		}
		held[id] = alive
		return true
	}
	s.Tasks = slices.Concat(s.Tasks,
		filter(ours.Tasks, func(t format.Task) bool { return lacks(taskIdentity(t), alive, finished) }),
		filter(theirs.Tasks, func(t format.Task) bool { return lacks(taskIdentity(t), alive) }))
	s.Tasks = filter(s.Tasks, func(t format.Task) bool { return l[taskIdentity(t)].fate != deleted })
	open := byUID(filter(theirs.Tasks, format.Task.Open), filter(ours.Tasks, format.Task.Open))
	done := byUID(theirs.DoneTasks(), ours.DoneTasks())
	for i := range s.Tasks {
		t := &s.Tasks[i]
		switch m := l[taskIdentity(*t)]; {
		case m.fate == finished && t.Open():
			t.Status, t.BlockReason, t.CompletedAt = format.Done, "", now
		case m.fate == alive && !t.Open() && (m.count > 0 || done[t.UID] == nil):
			from := cmp.Or(open[t.UID], &format.Task{Status: format.Pending})
			t.Status, t.BlockReason, t.CompletedAt = from.Status, from.BlockReason, 0
		}
	}
	s.Memory = filter(s.Memory, func(n format.Note) bool { return l[noteIdentity(n)].fate != deleted })
	missing := func(n format.Note) bool { return lacks(noteIdentity(n), alive) }
	s.addNotes(filter(slices.Concat(ours.Memory, theirs.Memory), missing))
	s.renumberItems()
}
