package txn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/storage/logs"
	"bach/format"
)

// Board returns the line's pieces of work.
func (t *Tx) Board() work.Board { return t.line.Board() }

// Story returns what a viewer in the working directory is told.
func (t *Tx) Story(v work.Viewer) work.Story {
	v.Folder = cmp.Or(v.Folder, t.Project.FolderOf(t.Project.Dir))
	return t.Board().StoryFor(v)
}

// Caller returns the session that the command or its host's environment names, or "".
func (t *Tx) Caller() string { return t.Project.NamedSession(t.State) }

// Unsaved reports whether the state holds anything that no snapshot here would bring back.
func (t *Tx) Unsaved() bool {
	return t.State.Changed() || !t.State.Parent.IsZero() && !t.Project.Folder().IsIntact(t.State.Parent)
}

// ParentRow returns the row of the snapshot that the state came from, or nil.
func (t *Tx) ParentRow() (*format.Row, error) {
	st, err := t.Store()
	if err != nil {
		return nil, err
	}
	return st.Row(t.State.Parent)
}

// MayBeOthers reports whether any of the state may be another person's, here or by way of a snapshot.
func (t *Tx) MayBeOthers() bool { return t.State.Foreign || t.Project.Foreign() }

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
		for _, line := range t.Lines() {
			if x := line.State.Named(prefix); x != nil {
				return *x, nil
			}
		}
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

// LineOf returns the line that has the piece or the session which an ID abbreviates, this one if it does, or nil.
func (t *Tx) LineOf(id string) *Line {
	for _, line := range t.Lines() {
		if slices.ContainsFunc(line.State.Work, func(p format.Piece) bool { return session.Abbreviates(id, p.ID) }) ||
			slices.ContainsFunc(line.State.Sessions, func(x session.Session) bool { return session.Abbreviates(id, x.ID) }) {
			return line
		}
	}
	return nil
}

// CheckIsHere returns an error that names the work tree, if an ID is that of another's piece or session.
func (t *Tx) CheckIsHere(id string) error {
	if line := t.LineOf(id); line != nil && line != t.line && line.Project.Root != "" {
		return fmt.Errorf("%s is in the work tree %s; run this there, or add -C %s",
			phrase.ShortSession(id), line.Project.Root, phrase.Quoted(line.Project.Root))
	}
	return nil
}

// PastSessions returns those that have a log here, and are in no line's state.
func (t *Tx) PastSessions() (past []session.Session) {
	live := map[session.Log]bool{}
	for _, line := range t.Lines() {
		for _, x := range line.State.Sessions {
			live[logs.NameOf(x.ID)] = true
		}
	}
	for _, name := range t.Project.Logs().All() {
		if !live[name] {
			past = append(past, session.Session{Session: t.Project.Logs().Session(name)})
		}
	}
	slices.SortStableFunc(past, func(a, b session.Session) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return past
}

// Reborn reports whether the line's name was that of another work tree, whose snapshots are not this one's.
func (t *Tx) Reborn() bool { return t.line.reborn }
