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

// Progress is where an agent without hooks says that it stands.
type Progress struct {
	Session  string // bach's for these saves
	Piece    string // or passing question, that it was told about; empty for a new piece
	Request  string
	Progress string
}

// SaveProgress records a turn in an agent's own words, and saves a snapshot. The texts
// are masked already. The host's own record of the calling session, if bach can read
// one, joins the same piece, or it would later count as other work.
func SaveProgress(p *project.Project, said Progress) (row *format.Row, err error) {
	if err := cmp.Or(format.CheckText("the request", said.Request), format.CheckText("the progress", said.Progress)); err != nil {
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
		x.NoteEdit(t.Project.Now()) // bach does not see its edits, so a save stands for them
		t.Board().JoinOrBegin(x, piece)
		t.TakeInto(caller, x.Work)
		row, err = snapshot.AutoSave(t, format.OnCreate, t.State.Session(said.Session), "")
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := files.Checkpoint(p, session.Event{Kind: session.Reply, Host: session.MCP, Session: said.Session}, nil); err != nil {
		p.Options.Warnf("no checkpoint of the files was taken: %v", err)
	}
	if p.AutoSync() {
		travel.ExchangeSoon(p, 0)
	}
	return row, nil
}

// piece returns the one that the agent was told about, or that its hooks have found it to be in, or
// that has the very same request, as when a client starts the server anew for each call.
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
		e := session.Event{Kind: kind, At: t.Project.Now(), Host: session.MCP, Session: said.Session, Branch: t.Project.Branch(), Head: t.Project.HeadCommit(), Folder: t.Project.FolderOf(t.Project.Dir)}
		for _, entry := range entries {
			entry.At = e.At
			e.Heard = append(e.Heard, trail.Item{Entry: trail.Clip(entry)})
		}
		return e
	}
	prompt := event(session.Prompt, format.Entry{Kind: format.PromptEntry, About: format.Saved, Text: said.Request})
	reply := event(session.Reply, format.Entry{Kind: format.ReplyEntry, About: format.Saved, Text: said.Progress}, format.Entry{Kind: format.StopEntry, Outcome: format.Finished})
	if x := t.State.Session(said.Session); x != nil && len(x.Prompts) > 0 && x.Prompts[len(x.Prompts)-1] == prompt.Said(format.PromptEntry) {
		return []session.Event{reply}
	}
	return []session.Event{prompt, reply}
}
