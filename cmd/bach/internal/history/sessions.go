package history

import (
	"cmp"
	"errors"
	"strings"

	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/session"
	"bach/format"
	"bach/index"
)

// FindSession returns the session whose ID starts with prefix. If only snapshots have
// it, it comes with its trail from the newest of them.
func FindSession(t *project.Tx, prefix string) (session.Session, error) {
	x, unknown := t.FindSession(prefix)
	if !errors.Is(unknown, session.ErrNoSession) || !t.Home.Exists {
		return x, unknown
	}
	st, err := t.Store()
	if err != nil {
		return x, err
	}
	rows, err := st.Find(index.Query{})
	if err != nil {
		return x, err
	}
	old := new(session.State)
	for _, row := range rows {
		for _, record := range cmp.Or(st.Recall(row.Hash), new(format.Snapshot)).Summary.Sessions {
			if strings.HasPrefix(record.ID, prefix) && old.Session(record.ID) == nil {
				old.Sessions = append(old.Sessions, session.Session{Session: record})
			}
		}
	}
	if len(old.Sessions) == 0 {
		return x, unknown
	}
	id, err := old.ExpandSession(prefix)
	if err != nil {
		return x, err
	}
	return *old.Session(id), nil
}
