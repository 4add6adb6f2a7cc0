package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format"
)

// A trust is what the user has said of a .bach. It is kept in git's directory, where no clone
// brings it, as lines that end in the path from there:
//
//	../.bach                  it is in use, so global hooks may record in it
//	init 4f2a…9c ../.bach     bach init ran at that commit, which may be none
type trust struct {
	used      bool
	adoptedAt []string
}

const adoptedPrefix = "init "

func (p *Project) trustedPath() string {
	path, _ := filepath.Rel(p.clone().Path, p.Home.Path) // on another drive, the path is ""
	return path
}

func (p *Project) readTrust() (t trust) {
	if p.GitRoot == "" {
		return trust{used: true}
	}
	for line := range strings.SplitSeq(string(p.clone().File(disk.Trusted).Content()), "\n") {
		rest, adopts := strings.CutPrefix(line, adoptedPrefix)
		if commit, path, _ := strings.Cut(rest, " "); adopts && path == p.trustedPath() {
			t.adoptedAt = append(t.adoptedAt, commit)
		}
		t.used = t.used || line == p.trustedPath()
	}
	return t
}

// addTrust is best effort: without the line, the .bach only stays untrusted.
func (p *Project) addTrust(prefix string) {
	p.clone().File(disk.Trusted).Append([]byte("\n" + prefix + p.trustedPath() + "\n"))
}

func (p *Project) noteUsed() {
	if !p.readTrust().used {
		p.addTrust("")
	}
}

// CameWithClone reports whether git brought .bach before the user had any use for it. Global hooks keep out of it.
func (p *Project) CameWithClone() bool { return !p.readTrust().used && len(p.tracked()) > 0 }

// meantForGit reports whether git tracks some of .bach, or did where it was copied from, as in a source archive.
func (p *Project) meantForGit() bool {
	return p.Home.Dir().File(disk.GitAttributes).Exists() || len(p.tracked()) > 0
}

// Foreign reports whether .bach may hold another person's words: it is meant for git, and the
// user has not run bach init since it came, or since somebody else committed to it.
func (p *Project) Foreign() bool {
	if !p.meantForGit() {
		return false
	}
	adoptedAt := p.readTrust().adoptedAt
	return len(adoptedAt) == 0 || p.othersCommittedSince(adoptedAt)
}

func (p *Project) othersCommittedSince(commits []string) bool {
	args := []string{"log", "--no-show-signature", "--ignore-missing", "--format=%ae", "HEAD"}
	for _, commit := range commits {
		if worktree.IsHash(commit) {
			args = append(args, "^"+commit)
		}
	}
	authors, err := p.gitAtHome("", append(args, "--", Name)...)
	if err != nil || authors == "" {
		return err != nil
	}
	user, _ := p.gitAtHome("", "var", "GIT_AUTHOR_IDENT") // without one, no commit is the user's
	other := func(author string) bool { return !strings.Contains(user, "<"+author+">") }
	return slices.ContainsFunc(strings.Fields(authors), other)
}

// ForeignState is Foreign for the live files alone, which name the transcripts to be read.
func (p *Project) ForeignState() bool {
	return (p.GitRoot == "" || len(p.trackedLiveFiles()) > 0) && p.Foreign()
}

// Unadopted returns the snapshots that git has brought, if they may be another person's.
func (p *Project) Unadopted() (hashes []format.Hash) {
	if !p.Foreign() {
		return nil
	}
	for _, file := range p.tracked() {
		name, _, _ := strings.Cut(path.Base(file), ".")
		if h, ok := format.ParseHash(name); ok && strings.Contains(file, "/objects/") {
			hashes = append(hashes, h)
		}
	}
	return hashes
}
