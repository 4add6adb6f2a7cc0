package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// inLine returns the project as another line has it. Its tree has no root if that
// line's work tree is gone.
func (p *Project) inLine(line format.Line, checkouts []worktree.Checkout) *Project {
	other := *p
	other.Home, other.Session, other.Options.Getenv = p.Home.In(line), "", nil
	other.Root, other.GitRoot = "", ""
	if i := slices.IndexFunc(checkouts, func(c worktree.Checkout) bool { return LineOf(c.Name) == line }); i >= 0 {
		below, _ := filepath.Rel(p.GitRoot, p.Root)
		other.GitRoot, other.Root = checkouts[i].Root, filepath.Join(checkouts[i].Root, below)
	}
	other.Dir = other.Root
	return &other
}

// checkouts returns the work trees that share this .bach.
func (p *Project) checkouts() []worktree.Checkout {
	if p.GitRoot == "" || p.Home.Line != LineOf(worktree.LinkedName(p.GitRoot)) {
		return nil
	}
	return worktree.Checkouts(p.GitRoot)
}

// OtherProjects returns the project as each of the other lines has it.
func (p *Project) OtherProjects() (others []*Project) {
	checkouts := sync.OnceValue(p.checkouts)
	for _, line := range p.Home.OtherLines() {
		others = append(others, p.inLine(line, checkouts()))
	}
	return others
}

// OtherLines returns the lines besides this one. One that cannot be read is
// mended when it is next used.
func (t *Tx) OtherLines() []*Tx {
	if t.others != nil || !t.Home.Exists {
		return t.others
	}
	t.others = []*Tx{}
	for _, q := range t.OtherProjects() {
		other := q.Begin()
		if err := other.Peek(); err != nil {
			t.Options.Warnf("passing over %s: %v", other.Home.StatePath(), err)
		} else {
			t.others = append(t.others, other)
		}
	}
	return t.others
}

// Lines returns this line and then the others.
func (t *Tx) Lines() []*Tx { return append([]*Tx{t}, t.OtherLines()...) }

func (t *Tx) raiseCounters() error {
	now := Counters{Task: t.State.LastTask, Note: t.State.LastNote}
	if t.Home.Line == format.MainLine || now == t.counted {
		return nil
	}
	others := t.OtherLines()
	if len(others) == 0 || others[0].Home.Line != format.MainLine {
		return nil
	}
	others[0].State.RaiseCounters(now.Task, now.Note)
	t.counted = now
	return others[0].writeState()
}

// Share gives each item that a load has brought into next to one work tree. One that
// another work tree holds stays there, and is copied only if asked for; one whose
// work tree is gone moves here.
func (t *Tx) Share(next *session.State, copies bool) {
	var states []*session.State
	for _, other := range t.OtherLines() {
		if other.Root == "" {
			other.State.Leave(next, new(session.State))
			if !copies {
				next.Learn(other.State.Settled, t.Now())
			}
			other.Altered = true
		} else if !copies {
			next.Leave(other.State, t.State)
		}
		states = append(states, other.State)
	}
	if len(states) > 0 {
		next.Avoid(states)
	}
}

// Routes returns the function that tells which line here takes up a snapshot from
// another machine, or "" if none does.
func (p *Project) Routes() func(format.Row) format.Line {
	own, checkouts := p.Home.Rules.Text(p.Branch()), sync.OnceValue(p.checkouts)
	return func(row format.Row) format.Line {
		branch := row.Branch
		if branch == "" && len(checkouts()) > 1 { // the oldest rows do not say
			if snap := p.Folder().Recall(row.Hash); snap != nil && snap.Summary.Git != nil {
				branch = snap.Summary.Git.Branch
			}
		}
		if branch != "" && branch == own {
			return p.Home.Line
		}
		for _, c := range checkouts() {
			if line := LineOf(c.Name); p.Home.Rules.Text(c.Branch) == branch && (branch != "" || line == row.OfLine()) {
				return line
			}
		}
		if row.OfLine() == format.MainLine && (p.Home.Line == format.MainLine || slices.ContainsFunc(checkouts(), func(c worktree.Checkout) bool { return c.Name == "" })) {
			return format.MainLine
		}
		return ""
	}
}

// FindSession returns the session whose ID starts with prefix: one of any line, a past
// one, or one that only a task names.
func (t *Tx) FindSession(prefix string) (session.Session, error) {
	var records []session.Session
	var ids []string
	for _, line := range t.Lines() {
		records, ids = append(records, line.State.Sessions...), append(ids, line.State.SessionIDs()...)
	}
	id, err := session.ExpandID(ids, prefix)
	if errors.Is(err, session.ErrNoSession) {
		records = t.PastSessions()
		for _, x := range records {
			ids = append(ids, x.ID)
		}
		id, err = session.ExpandID(ids, prefix)
	}
	if err != nil {
		return session.Session{}, fmt.Errorf("%w; see bach sessions", err)
	}
	if i := slices.IndexFunc(records, func(x session.Session) bool { return x.ID == id }); i >= 0 {
		return records[i], nil
	}
	return session.Session{Session: format.Session{ID: id}}, nil
}

// checkBirth starts afresh in a new work tree that git has given the name of a removed
// one. Another branch must bear that out, as a copy of a repository is born anew too.
func (t *Tx) checkBirth() {
	born, s := worktree.Born(t.GitRoot), t.State
	if s.Born != 0 && s.Born != born && (t.Branch() == "" || !slices.ContainsFunc(s.Sessions, func(x session.Session) bool { return x.Branch == t.Branch() })) {
		t.State, t.stored, t.Usurped = session.New(t.Home.Line), nil, true
	}
	t.State.NoteBorn(born)
}
