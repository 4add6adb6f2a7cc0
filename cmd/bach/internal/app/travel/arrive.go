package travel

import (
	"errors"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/git"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// An ArriveRequest says which work is to arrive. The zero request is for the newest from elsewhere.
type ArriveRequest struct {
	Branch string // the work's, if the user has named the work
	// Handed is a hand-off that has been made harmless, and File its name as typed. Once nothing stands in its way,
	// TakeIn is called to store it.
	Handed *format.Snapshot
	File   string
	TakeIn func() (format.Row, error)
}

// Arrive checks out the branch of work from elsewhere, and applies its edits. It returns nil if there is nothing
// to apply, and changes nothing if it returns a [files.Obstacle].
func Arrive(t *txn.Tx, req ArriveRequest) (*Applied, error) {
	entry, err := req.entry(t)
	if err != nil || entry.Snapshot == nil || entry.Snapshot.Summary.Changes == nil {
		return nil, err
	}
	if t.Project.GitRoot == "" {
		return nil, errNoRepository(t.Project)
	}
	if err := git.CheckVersion(); err != nil {
		return nil, err
	}
	terms := files.Terms{Arrives: true, Access: project.ToWrite, Limit: project.LongGitTimeout, File: req.File}
	m, err := files.Prepare(t, entry, terms)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if req.Handed != nil {
		if m.From.Row, err = req.TakeIn(); err != nil {
			return nil, err
		}
	}
	a := new(Applied)
	err = a.carry(t, m, files.ArriveCommand)
	if err != nil || len(a.Files)+len(a.LeftOut) == 0 && a.Switched+a.Forwarded == "" {
		return nil, err
	}
	return a, nil
}

func (req ArriveRequest) entry(t *txn.Tx) (store.Fetched, error) {
	if req.Handed != nil {
		return store.Fetched{Row: format.Row{Header: req.Handed.Header}, Snapshot: req.Handed}, nil
	}
	st, err := t.Store()
	if errors.Is(err, store.ErrEmpty) || t.Project.GitRoot == "" {
		return store.Fetched{}, nil
	} else if err != nil {
		return store.Fetched{}, err
	}
	if row := files.NextArrival(t.Project, st, req.Branch); row != nil {
		return st.Read(*row)
	}
	return store.Fetched{}, nil
}

// receiveOnce takes in what the folder or remote of the last sync has. It is for a project that does not sync by
// itself, so it sends nothing.
func receiveOnce(p *project.Project) error {
	c, err := openKnownPeer(p, p.SyncSettings().Path, false)
	if err != nil {
		return err
	}
	defer c.close(p)
	if err := p.Home.Create(); err != nil {
		return err
	}
	_, err = exchangeWith(p, c.Folder, c.bach, store.SyncMode{ReceiveOnly: true})
	return err
}
