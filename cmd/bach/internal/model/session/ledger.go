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

// A ledger says what has become of tasks and notes. A merge cannot tell that from
// ancestors alone, which get pruned and may be several.
//
// Its text is a word for each mark, oldest first: an identity, a fate and a count,
// as in "3fa9c01b2ex1".
type ledger map[identity]mark

// An identity is the start of a hash of what makes an item itself on every machine.
type identity string

const (
	identityDigits = 10
	maxSettled     = 3000
)

func taskIdentity(t format.Task) identity {
	return identity(format.Sum([]byte(t.UID)).String()[:identityDigits])
}

func noteIdentity(n format.Note) identity { return identity(n.Identity()) }

// A fate is a letter. Of two with the same count, the later in the alphabet wins.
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

type mark struct {
	fate  fate
	count int // of the changes of fate that led to it
	age   int // in marks that have been made since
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
	return identity(word[:identityDigits]), m, err == nil && (m.fate == alive || m.fate == finished || m.fate == deleted)
}

func (m mark) word(id identity) string {
	return string(id) + string(rune(m.fate)) + strconv.Itoa(m.count)
}

// readLedger joins texts. Where they disagree, the mark that came of more changes wins.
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

// String keeps the latest marks only.
func (l ledger) String() string {
	ids := slices.SortedFunc(maps.Keys(l), func(a, b identity) int { return cmp.Or(l[b].age-l[a].age, cmp.Compare(a, b)) })
	var words []string
	for _, id := range ids[max(0, len(ids)-maxSettled):] {
		words = append(words, l[id].word(id))
	}
	return strings.Join(words, " ")
}

// settle records that items have come to a fate, unless the ledger says so already.
func (s *State) settle(f fate, ids ...identity) {
	words := []string{s.Settled}
	for _, id := range ids {
		last := mark{fate: alive}
		if strings.Contains(s.Settled, string(id)) { // which is many times as quick as LastIndex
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

// reconcile makes the ledger agree with what the state holds, which a load or an
// editor may have put there.
func (s *State) reconcile() {
	if s.Settled == "" {
		return
	}
	l, before := readLedger(s.Settled), s.Settled
	for id, f := range s.fates() {
		if m, marked := l[id]; marked && m.fate != f {
			s.settle(f, id)
		}
	}
	if s.Settled != before {
		l = readLedger(s.Settled)
	}
	s.Settled = l.String()
}

// fates yields the items that the state holds.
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
		s.settle(finished, taskIdentity(t))
	}
}

// settleChanges marks what happened between two states, of which to came in a snapshot
// that has no marks. Unless it lists all finished tasks, one that is gone counts as finished.
func (s *State) settleChanges(from, to *State, listsAllDone bool) {
	now, l := maps.Collect(to.fates()), readLedger(s.Settled)
	tasks := len(from.Tasks)
	for id, was := range from.fates() {
		tasks--
		switch f, there := now[id]; {
		case l[id].fate == deleted:
		case there && f != was:
			s.settle(f, id)
		case !there && was == alive && (listsAllDone || tasks < 0):
			s.settle(deleted, id)
		case !there && was == alive:
			s.settle(finished, id)
		}
	}
}

// contentOf returns a state of a snapshot's tasks and notes, to be read only.
func contentOf(snap *format.Snapshot) *State {
	return &State{Items: Items{Tasks: slices.Concat(snap.OpenTasks, snap.Summary.DoneTasks), Memory: snap.Memory}}
}

// enforce makes the state agree with its ledger. What the ledger has alive and the
// state lacks is taken from ours or theirs, as they were before they were joined.
func (s *State) enforce(ours, theirs *State, now format.Time) {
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
	s.addNotes(filter(slices.Concat(ours.Memory, theirs.Memory), func(n format.Note) bool { return lacks(noteIdentity(n), alive) }))
	s.tidy()
}
