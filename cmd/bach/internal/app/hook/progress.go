package hook

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Progress is a report by an agent that has no hooks.
type Progress struct {
	Piece string   // the piece or passing question that the agent has named, as it was printed, or ""
	Told  []string // those that its connection has been told about
	// Sessions has the session that bach has made up for the saves of each piece, and NewSession is for any other.
	Sessions   map[string]string
	NewSession string

	Request, Progress string
}

// Saved says where a report went.
type Saved struct {
	Row            *format.Row
	Piece, Session string
}

// SaveProgress records a turn in an agent's own words, and saves a snapshot. The texts
// are masked already. The host's own record of the calling session, if bach can read
// one, joins the same piece, or it would later count as other work.
func SaveProgress(p *project.Project, said Progress) (saved Saved, err error) {
	err = cmp.Or(format.CheckText("the request", said.Request), format.CheckText("the progress", said.Progress))
	if err != nil {
		return saved, err
	}
	caller := capture.Caller(p)
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		piece, err := said.piece(t)
		if err != nil {
			return err
		}
		saved.Session = said.NewSession
		if old := t.State.Session(said.Sessions[piece]); old != nil && old.Work == piece {
			saved.Session = old.ID
		}
		for _, e := range said.events(t, saved.Session) {
			if err := t.Record(e); err != nil {
				return err
			}
		}
		x := t.State.Session(saved.Session)
		t.Board().JoinOrBegin(x, piece)
		// bach does not see its edits, so a save stands for them.
		t.State.Credit(x, session.FileChange{Last: t.Project.Now(), Branch: x.Branch})
		saved.Piece = x.Work
		t.TakeInto(caller, saved.Piece)
		saved.Row, err = snapshot.AutoSave(t, format.OnCreate, t.State.Session(saved.Session), "")
		return err
	})
	if err != nil {
		return saved, err
	}
	endOfTurn := session.Event{Kind: session.Reply, Host: session.MCP, Session: saved.Session}
	if err := files.Note(p, endOfTurn, nil); err != nil {
		p.Options.Warnf("no checkpoint of the files was taken: %v", err)
	}
	if p.AutoSync() {
		travel.ExchangeSoon(p, 0)
	}
	return saved, nil
}

// piece returns the piece that the agent has named; or else the open one with the very same request, as when a client
// restarts the server for each call; or the only one that its connection was told about; or that of the session which
// is now in a turn; or "" for a new one.
func (said Progress) piece(t *txn.Tx) (string, error) {
	board := t.Board()
	if said.Piece != "" {
		id, err := session.ExpandID(t.State.SessionAndPieceIDs(), said.Piece)
		if err != nil {
			return "", fmt.Errorf("no work here has the id %q; call resume for it, or leave it out", said.Piece)
		}
		if t.State.Piece(id) == nil {
			id = cmp.Or(board.PieceOf(id, 0), id)
		}
		return id, nil
	}
	for _, s := range board.Summaries() {
		if s.State != work.Done && s.Request == session.Capture(said.Request) {
			return s.ID, nil
		}
	}
	if len(said.Told) == 1 && !cmp.Or(t.State.Piece(said.Told[0]), new(format.Piece)).Done() {
		return said.Told[0], nil
	}
	const longestTurn = time.Hour // since its last sign of life, where its process cannot be seen
	inTurn := slices.DeleteFunc(slices.Clone(t.State.Sessions), func(x session.Session) bool {
		isOpen := board.Alive(x) || x.Process == "" && t.Project.Now().Sub(x.UpdatedAt) < longestTurn
		return !x.Hooked || x.Host == session.MCP || x.Goal == "" || x.Stop != "" || x.EndedAt != 0 || !isOpen
	})
	if len(inTurn) != 1 {
		return "", nil
	}
	return cmp.Or(inTurn[0].Work, inTurn[0].ID), nil // a passing question becomes a piece
}

// events returns a whole turn, without its prompt if the request is the same as before.
func (said Progress) events(t *txn.Tx, id string) []session.Event {
	event := func(kind session.Kind, entries ...format.Entry) session.Event {
		e := session.Event{
			Kind: kind, At: t.Project.Now(), Host: session.MCP, Session: id,
			Branch: t.Project.Branch(), Head: t.Project.HeadCommit(), Folder: t.Project.FolderOf(t.Project.Dir),
		}
		for _, entry := range entries {
			entry.At = e.At
			e.Heard = append(e.Heard, trail.Item{Entry: trail.Clip(entry)})
		}
		return e
	}
	prompt := event(session.Prompt, format.Entry{Kind: format.PromptEntry, About: format.Saved, Text: said.Request})
	reply := event(session.Reply,
		format.Entry{Kind: format.ReplyEntry, About: format.Saved, Text: said.Progress},
		format.Entry{Kind: format.StopEntry, Outcome: format.Finished})
	x := t.State.Session(id)
	if x != nil && len(x.Prompts) > 0 && x.Prompts[len(x.Prompts)-1] == prompt.Said(format.PromptEntry) {
		return []session.Event{reply}
	}
	return []session.Event{prompt, reply}
}
