package txn

import (
	"bytes"
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Line is the live state of one work tree, as a transaction has read it.
type Line struct {
	Project *project.Project // its tree has no root if the work tree is gone
	State   *session.State
	Trails  *Trails
	// Changed asks for the state of another line than the transaction's own to be written too.
	Changed bool

	git   *Git
	world *world

	writes  bool   // else all stays in memory
	stored  []byte // the state's file
	reborn  bool   // that file is of an earlier work tree of this name
	counted project.Counters
	decided bool           // no event has come since the sessions were last given pieces
	held    *session.Event // the hook's own event, kept back until Arrive has run
	flushes []func() error // what has to be durable before the state is
}

func newLine(p *project.Project, git *Git) *Line {
	s := session.New(p.Home.Line)
	l := &Line{Project: p, State: s, Trails: newTrails(p, s), git: git}
	if git == nil {
		l.git = NewGit(p, nil)
	}
	return l
}

// Board returns the line's pieces of work.
func (l *Line) Board() work.Board {
	if l.world == nil {
		l.world = newWorld(l)
	}
	return work.Board{State: l.State, World: l.world}
}

// decide gives sessions their pieces. With the zero Audience, it has nothing to do until another event has come.
func (l *Line) decide(audience work.Audience) {
	if !l.decided || audience != (work.Audience{}) {
		l.Board().Decide(audience)
		l.decided = true
	}
}

func (l *Line) read() error {
	home := l.Project.Home
	s, stored, err := home.ReadState()
	if l.stored = stored; err != nil {
		return err
	}
	l.State.Overwrite(s)
	l.State.Bind(home.Line)
	if home.Line != format.MainLine && l.Project.Root != "" {
		l.checkBirth()
	}
	l.count()
	if l.stored == nil && !l.reborn {
		l.restoreRemoved()
	}
	return nil
}

// checkBirth starts afresh in a new work tree that git has given the name of a removed
// one. Another branch must bear that out, as a copy of a repository is born anew too.
func (l *Line) checkBirth() {
	born, s := worktree.Born(l.Project.GitRoot), l.State
	if s.Born != 0 && s.Born != born {
		branch := l.Project.Branch()
		onBranch := func(x session.Session) bool { return x.Branch == branch }
		if branch == "" || !slices.ContainsFunc(s.Sessions, onBranch) {
			s.Overwrite(session.New(s.Line))
			l.stored, l.reborn = nil, true
		}
	}
	s.NoteBorn(born)
}

// count makes a linked line go on from the project's counters.
func (l *Line) count() {
	if l.Project.Home.Line != format.MainLine {
		l.counted = l.Project.Home.Counters()
		l.State.RaiseCounters(l.counted.Task, l.counted.Note)
	}
}

func (l *Line) write() (err error) {
	home := l.Project.Home
	if l.reborn {
		if err := home.Retire(); err != nil {
			return err
		}
		l.reborn = false
	}
	before := l.stored
	l.stored, err = home.WriteState(l.State, l.stored, l.flush)
	if err == nil && !bytes.Equal(before, l.stored) {
		l.Project.KeepSpare(l.State)
	}
	return err
}

func (l *Line) flush() (err error) {
	for _, flush := range l.flushes {
		err = cmp.Or(err, flush())
	}
	l.flushes = nil
	return err
}
