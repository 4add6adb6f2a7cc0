package txn

import (
	"cmp"

	"bach/cmd/bach/internal/model/session"
)

// Act returns the session that this command acts for, starting one if need be.
// An agent's session that is merely the most recent is not marked as active: it
// may have crashed long ago.
func (t *Tx) Act() *session.Session {
	id := t.Project.Actor(t.State)
	if x := t.State.Session(id); x != nil && x.Host != session.CLI && t.Caller() == "" {
		return x
	}
	_, host := t.Project.NamedSessionAndHost(t.State)
	return t.State.Touch(cmp.Or(id, session.NewID(t.Project.Now())), host, t.Project.Branch(), t.Project.Now())
}
