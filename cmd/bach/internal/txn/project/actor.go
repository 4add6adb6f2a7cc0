package project

import (
	"slices"

	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/session"
)

// NamedSession returns the session that the caller or the host's environment names, or "".
func (p *Project) NamedSession(s *session.State) string {
	id, _ := p.NamedSessionAndHost(s)
	return id
}

// NamedSessionAndHost also returns the host of a session that is not known yet.
//
// A host that was started from another's shell has the variables of both. The caller is
// the one whose session began last, and a session that is not known yet counts as the latest.
func (p *Project) NamedSessionAndHost(s *session.State) (id, host string) {
	if x := s.Named(p.Session); p.Session != "" && x != nil {
		return x.ID, session.CLI
	}
	if p.Session != "" || p.Options.Getenv == nil {
		return p.Session, session.CLI
	}
	var inner *session.Session
	for _, h := range hosts.All() {
		var ids []string
		for _, name := range h.SessionVars {
			if id := p.Options.Getenv(name); id != "" {
				ids = append(ids, id)
			}
		}
		known := slices.IndexFunc(ids, func(id string) bool { return s.Session(id) != nil })
		switch {
		case known >= 0 && (inner == nil || s.Session(ids[known]).StartedAt >= inner.StartedAt):
			inner = s.Session(ids[known])
		case known < 0 && len(ids) > 0 && inner != nil:
			return ids[0], h.Name
		}
	}
	if inner == nil {
		return "", session.CLI
	}
	return inner.ID, session.CLI
}

// Actor returns the ID of the session that a command acts for, or "" if it
// would start one.
func (p *Project) Actor(s *session.State) string {
	if id := p.NamedSession(s); id != "" || len(s.Sessions) == 0 {
		return id
	}
	if last := s.Sessions[0]; last.Host != session.CLI || last.EndedAt == 0 {
		return last.ID
	}
	return ""
}
