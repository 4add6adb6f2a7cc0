package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"bach/cmd/bach/internal/brief"
	"bach/cmd/bach/internal/home"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
)

// inLine returns the project as another line has it. Its tree has no root if that
// line's work tree is gone.
func (p *Project) inLine(line format.Line, checkouts []worktree.Checkout) *Project {
	other := *p
	other.Home, other.Session, other.opts.Getenv = p.Home.In(line), "", nil
	other.Root, other.GitRoot = "", ""
	if i := slices.IndexFunc(checkouts, func(c worktree.Checkout) bool { return home.LineOf(c.Name) == line }); i >= 0 {
		below, _ := filepath.Rel(p.GitRoot, p.Root)
		other.GitRoot, other.Root = checkouts[i].Root, filepath.Join(checkouts[i].Root, below)
	}
	other.Dir = other.Root
	return &other
}

// checkouts returns the work trees that share this .bach.
func (p *Project) checkouts() []worktree.Checkout {
	if p.GitRoot == "" || p.Home.Line != home.LineOf(worktree.LinkedName(p.GitRoot)) {
		return nil
	}
	return worktree.Checkouts(p.GitRoot)
}

// otherLines returns the lines besides this one. One that cannot be read is
// mended when it is next used.
func (t *tx) otherLines() []*tx {
	if t.others != nil || !t.Home.Exists {
		return t.others
	}
	t.others = []*tx{}
	checkouts := sync.OnceValue(t.checkouts)
	for _, line := range t.Home.OtherLines() {
		other := t.inLine(line, checkouts()).newTx(nil)
		if err := other.readState(); err != nil {
			t.opts.Warnf("passing over %s: %v", other.Home.StatePath(), err)
		} else {
			t.others = append(t.others, other)
		}
	}
	return t.others
}

// allLines returns this line and then the others.
func (t *tx) allLines() []*tx { return append([]*tx{t}, t.otherLines()...) }

func (t *tx) raiseCounters() error {
	now := home.Counters{Task: t.state.LastTask, Note: t.state.LastNote}
	if t.Home.Line == format.MainLine || now == t.counted {
		return nil
	}
	others := t.otherLines()
	if len(others) == 0 || others[0].Home.Line != format.MainLine {
		return nil
	}
	main := others[0].state
	main.LastTask, main.LastNote, t.counted = max(main.LastTask, now.Task), max(main.LastNote, now.Note), now
	return others[0].writeState()
}

// share settles what a load brought into next with the other lines. An item that
// a line with a work tree holds stays there, and is copied only if asked for; one
// whose work tree is gone moves.
func (t *tx) share(next *session.State, copies bool) {
	var states []*session.State
	for _, other := range t.otherLines() {
		if other.Root == "" {
			if other.state.Leave(next, new(session.State)); !copies {
				next.Learn(other.state.Settled, t.now())
			}
			other.altered = true
		} else if !copies {
			next.Leave(other.state, t.state)
		}
		states = append(states, other.state)
	}
	if len(states) > 0 {
		next.Avoid(states)
	}
}

// routes returns the function that tells which line here takes up a snapshot from
// another machine, or "" if none does.
func (p *Project) routes() func(format.Row) format.Line {
	own, checkouts := p.Home.Rules.Text(p.Branch()), sync.OnceValue(p.checkouts)
	return func(row format.Row) format.Line {
		branch := row.Branch
		if branch == "" && len(checkouts()) > 1 { // the first release's rows do not say
			if snap := p.Folder().Recall(row.Hash); snap != nil && snap.Summary.Git != nil {
				branch = snap.Summary.Git.Branch
			}
		}
		if branch != "" && branch == own {
			return p.Home.Line
		}
		for _, c := range checkouts() {
			if line := home.LineOf(c.Name); p.Home.Rules.Text(c.Branch) == branch && (branch != "" || line == row.OfLine()) {
				return line
			}
		}
		if row.OfLine() == format.MainLine && (p.Home.Line == format.MainLine || slices.ContainsFunc(checkouts(), func(c worktree.Checkout) bool { return c.Name == "" })) {
			return format.MainLine
		}
		return ""
	}
}

// overview sums up the other lines that have something to show.
func (t *tx) overview() (lines []brief.Line) {
	for _, other := range t.otherLines() {
		line := brief.Line{Name: other.Home.Line, Root: other.Root, Branch: other.Branch(), OpenTasks: len(other.state.OpenTasks(""))}
		if x := other.state.Latest(); x != nil {
			line.Branch, line.Host, line.UpdatedAt, line.Request = cmp.Or(line.Branch, x.Branch), x.Host, x.UpdatedAt, session.Request(*x)
		}
		if line.OpenTasks > 0 || line.Root != "" && line.Request != "" {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b brief.Line) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return lines
}

// Sessions returns those of all lines, this one's first, and the one that commands act for.
func (p *Project) Sessions() (records []format.Session, current string, err error) {
	err = p.rehearse(func(t *tx) error {
		current = p.Actor(t.state)
		for _, line := range t.allLines() {
			for _, x := range line.state.Sessions {
				if !slices.ContainsFunc(records, func(r format.Session) bool { return r.ID == x.ID }) {
					records = append(records, x.Session)
				}
			}
		}
		return nil
	})
	return records, current, err
}

// findSession returns the ID that starts with prefix, and the first line that has it.
func (t *tx) findSession(prefix string) (string, *tx, error) {
	all := new(session.State)
	for _, line := range t.allLines() {
		all.Sessions, all.Tasks = append(all.Sessions, line.state.Sessions...), append(all.Tasks, line.state.Tasks...)
	}
	id, err := all.ExpandSession(prefix)
	if err != nil {
		return "", nil, fmt.Errorf("%w; see bach sessions", err)
	}
	lines := t.allLines()
	return id, lines[max(0, slices.IndexFunc(lines, func(line *tx) bool { return line.state.Session(id) != nil }))], nil
}

// checkBirth starts afresh in a new work tree that git has given the name of a removed
// one. Another branch must bear that out, as a copy of a repository is born anew too.
func (t *tx) checkBirth() {
	born, s := worktree.Born(t.GitRoot), t.state
	if s.Born != 0 && s.Born != born && (t.Branch() == "" || !slices.ContainsFunc(s.Sessions, func(x session.Session) bool { return x.Branch == t.Branch() })) {
		t.state, t.stored, t.usurped = session.New(t.Home.Line), nil, true
	}
	t.state.Born = born
}
