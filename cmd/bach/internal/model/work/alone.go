package work

import (
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// Offline returns a Board that knows only what the state's records say: it has no git, clock or live hosts.
func Offline(s *session.State, trails session.TrailFunc) Board { return Board{s, offlineWorld{trails}} }

type offlineWorld struct{ trails session.TrailFunc }

func (offlineWorld) Now() format.Time                                          { return 0 }
func (offlineWorld) Branch() string                                            { return "" }
func (offlineWorld) DefaultBranch() string                                     { return "" }
func (offlineWorld) Dirty() ([]format.File, bool)                              { return nil, false }
func (offlineWorld) Stashes() []repo.Stash                                     { return nil }
func (offlineWorld) Stashed(string) ([]string, bool)                           { return nil, false }
func (offlineWorld) Merged(string) (*repo.Commit, bool)                        { return nil, false }
func (offlineWorld) Committed(string, format.Time, ...string) ([]string, bool) { return nil, false }
func (offlineWorld) FateOf(string) repo.BranchFate                             { return repo.BranchFate{Exists: true} }
func (offlineWorld) Alive(session.Session) bool                                { return false }
func (v offlineWorld) Abridged(x session.Session) []format.Entry               { return v.trails(x) }
func (offlineWorld) HasHad(string) bool                                        { return false }
func (offlineWorld) Renamed(string, format.Time) string                        { return "" }
