package project

import (
	"path/filepath"
	"slices"
	"sync"

	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// inLine returns the project as another line has it. Its tree has no root if that
// line's work tree is gone.
func (p *Project) inLine(line format.Line, checkouts []worktree.Checkout) *Project {
	other := *p
	other.Home, other.Session, other.Options.Getenv = p.Home.In(line), "", nil
	other.Root, other.GitRoot = "", ""
	if i := slices.IndexFunc(checkouts, func(c worktree.Checkout) bool { return LineOf(c.Name) == line }); i >= 0 {
		below, _ := filepath.Rel(p.GitRoot, p.Root) // Root lies in GitRoot
		other.GitRoot, other.Root = checkouts[i].Root, filepath.Join(checkouts[i].Root, below)
	}
	other.Dir = other.Root
	other.disabled = sync.OnceValue(func() bool { return other.DisabledIn(other.Root) })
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

// Routes returns the function that tells which line here picks up a snapshot from
// another machine, or "" if none does.
func (p *Project) Routes() func(format.Row) format.Line {
	own, checkouts := p.Home.Rules.Text(p.Branch()), sync.OnceValue(p.checkouts)
	return func(row format.Row) format.Line {
		branch := row.Branch
		if branch == "" && len(checkouts()) > 1 { // the oldest rows do not say
			if snap := p.Folder().Lookup(row.Hash); snap != nil && snap.Summary.Git != nil {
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
		isMain := func(c worktree.Checkout) bool { return c.Name == "" }
		if row.OfLine() == format.MainLine &&
			(p.Home.Line == format.MainLine || slices.ContainsFunc(checkouts(), isMain)) {
			return format.MainLine
		}
		return ""
	}
}
