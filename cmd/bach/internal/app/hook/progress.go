package hook

import (
	"cmp"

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
	Session  string // the ID that bach made up for these saves
	Piece    string // the piece or passing question that the agent was briefed on; empty for a new piece
	Request  string
	Progress string
}

// SaveProgress records a turn in an agent's own words, and saves a snapshot. The texts
// are masked already. The host's own record of the calling session, if bach can read
// one, joins the same piece, or it would later count as other work.
func SaveProgress(p *project.Project, said Progress) (row *format.Row, err error) {
	err = cmp.Or(format.CheckText("the request", said.Request), format.CheckText("the progress", said.Progress))
	if err != nil {
		return nil, err
	}
	caller := capture.Caller(p)
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		piece := said.piece(t)
		for _, e := range said.events(t) {
			if err := t.Record(e); err != nil {
				return err
			}
		}
		x := t.State.Session(said.Session)
		t.Board().JoinOrBegin(x, piece)
		// bach does not see its edits, so a save stands for them.
		t.State.Credit(x, session.FileChange{Last: t.Project.Now(), Branch: x.Branch})
		t.TakeInto(caller, x.Work)
		row, err = snapshot.AutoSave(t, format.OnCreate, t.State.Session(said.Session), "")
		return err
	})
	if err != nil {
		return nil, err
	}
	endOfTurn := session.Event{Kind: session.Reply, Host: session.MCP, Session: said.Session}
	if err := files.Note(p, endOfTurn, nil); err != nil {
		p.Options.Warnf("no checkpoint of the files was taken: %v", err)
	}
	if p.AutoSync() {
		travel.ExchangeSoon(p, 0)
	}
	return row, nil
}

// piece returns the piece that the agent was briefed on, or else the one that its hooks have assigned it to,
// or else an open one with the same request, as when a client restarts the server for each call.
func (said Progress) piece(t *txn.Tx) string {
	hooked := cmp.Or(t.State.Session(t.Caller()), new(session.Session))
	for _, s := range t.Board().Summaries() {
		if s.State != work.Done && s.Request == session.Capture(said.Request) {
			return cmp.Or(said.Piece, hooked.Work, s.ID)
		}
	}
	return cmp.Or(said.Piece, hooked.Work)
}

// events returns a whole turn, without its prompt if the request is the same as before.
func (said Progress) events(t *txn.Tx) []session.Event {
	event := func(kind session.Kind, entries ...format.Entry) session.Event {
		e := session.Event{
			Kind: kind, At: t.Project.Now(), Host: session.MCP, Session: said.Session,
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
	x := t.State.Session(said.Session)
	if x != nil && len(x.Prompts) > 0 && x.Prompts[len(x.Prompts)-1] == prompt.Said(format.PromptEntry) {
		return []session.Event{reply}
	}
	return []session.Event{prompt, reply}
}
