package work

import (
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Offline returns a state in a world of which nothing is known but what its records say.
func Offline(s *session.State, trails session.TrailFunc) Board { return Board{s, void{trails}} }

type void struct{ trails session.TrailFunc }

func (void) Now() format.Time                            { return 0 }
func (void) Branch() string                              { return "" }
func (void) DefaultBranch() string                       { return "" }
func (void) Uncommitted() []format.File                  { return nil }
func (void) FateOf(string) repo.BranchFate               { return repo.BranchFate{Exists: true} }
func (void) Alive(session.Session) bool                  { return false }
func (v void) Abridged(x session.Session) []format.Entry { return v.trails(x) }
