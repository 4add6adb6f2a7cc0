package resume

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/handoff"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/repo"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// HandOff returns the file for a piece of work, by default the one that leads, and says what is in it.
func HandOff(p *project.Project, id string) (data []byte, contents handoff.Contents, err error) {
	if id != "" {
		p = treeOf(p, id)
		if _, id, err = pick(p, nil, id); err != nil {
			return nil, contents, err
		}
	}
	var snap *format.Snapshot
	var others []string
	stashed := false
	err = txn.View(p, txn.Options{KeepTranscripts: true, Audience: txn.ToPerson}, func(t *txn.Tx) (err error) {
		piece := t.Story(work.Viewer{Session: t.Caller()}).Piece
		chosen := t.State.Piece(cmp.Or(piece, new(work.Summary)).ID)
		if id != "" {
			chosen = cmp.Or(t.State.Piece(id), t.State.Piece(t.Board().PieceOf(id, 0)))
		}
		if chosen == nil {
			return errors.New("there is no such open work here; bach work lists it, " +
				"and bach resume ID brings back an older piece, or one that had no hooks")
		}
		stashed, others = chosen.Left == format.Stashed, t.Board().EditedByOthers(*chosen)
		snap, err = handoff.Extract(t, *chosen)
		return err
	})
	if err != nil {
		return nil, contents, err
	}
	row := format.Row{Header: snap.Header}
	var facts *brief.Facts
	// Detached returns only its callback's error, which is nil.
	txn.Detached(p, session.Of(format.Hash{}, snap), func(t *txn.Tx) error {
		// The files are not compared, as the reader's work tree is another.
		asSaved := travel.Arrivals{Found: &travel.Found{Files: t.State.Files, Restored: true}}
		facts = briefing.Gather(t, briefing.Request{
			Occasion: session.Fresh, Snapshot: &row, Lead: snap.Summary.Work[0].ID, Arrivals: asSaved,
		})
		return nil
	})
	if snap.Summary.Changes == nil { // the checked-out branch belongs to other work
		facts.Status, facts.Commits, facts.AllCommits = repo.Status{}, nil, false
	}
	facts.Snapshot, facts.AsPrompt, facts.Foreign = nil, true, false
	facts.Notices = append(facts.Notices,
		"This is a hand-off, and tells of the sender's work tree; `bach resume FILE --with-changes` takes it in, with its edits")
	if stashed {
		p.Options.Warnf("edits of this work are in a stash, which a hand-off does not carry; pop it first if they are to go along")
		facts.Notices = append(facts.Notices, "Some edits of this work are in a stash of the sender's, and are not in the hand-off")
	}
	folder, _ := filepath.Rel(cmp.Or(p.GitRoot, p.Root), p.Root) // Root is inside GitRoot
	data, err = handoff.Pack(p.Anonymiser()(brief.Write(*facts, brief.FullBudget)), snap, p.Home.Rules)
	return data, handoff.ContentsOf(snap, strings.TrimPrefix(filepath.ToSlash(folder)+"/", "./"), others), err
}

// treeOf returns the project of the work tree that has a piece or a session, or else p.
func treeOf(p *project.Project, id string) *project.Project {
	owner := p
	txn.Peek(p, txn.Options{}, func(t *txn.Tx) error { // the hand-off's own transaction reports an error
		if line := t.LineOf(id); line != nil && line.Project.Root != "" {
			owner = line.Project
		}
		return nil
	})
	return owner
}
