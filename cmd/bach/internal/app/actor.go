package app

import (
	"cmp"

	"bach/cmd/bach/internal/session"
)

// named returns the session that the caller or the host's environment names, or "".
func (p *Project) named(s *session.State) string {
	if p.Session != "" {
		return p.Session
	}
	for _, id := range p.opts.HostSessions {
		if s.Session(id) != nil {
			return id
		}
	}
	return ""
}

// Actor returns the ID of the session that a command acts for, or "" if it
// would start one.
func (p *Project) Actor(s *session.State) string {
	if id := p.named(s); id != "" || len(s.Sessions) == 0 {
		return id
	}
	if last := s.Sessions[0]; last.Host != session.CLI || last.EndedAt == 0 {
		return last.ID
	}
	return ""
}

// act returns the session that this command acts for, starting one if need be.
// An agent's session that is merely the most recent is not marked as active: it
// may have crashed long ago.
func (t *tx) act() *session.Session {
	id := t.Actor(t.state)
	if x := t.state.Session(id); x != nil && x.Host != session.CLI && t.named(t.state) == "" {
		return x
	}
	return t.state.Touch(cmp.Or(id, session.NewID(t.now())), session.CLI, t.Branch(), t.now())
}
