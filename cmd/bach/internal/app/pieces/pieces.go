// Package pieces lists, ends and begins pieces of work, for bach work.
package pieces

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
)

// List returns the open pieces of all of the project's work trees, the one that leads here
// first. With all, the finished and older ones follow. It writes nothing.
func List(p *project.Project, all bool) (pieces []work.Summary, err error) {
	err = txn.Peek(p, txn.Options{Arrive: Preview, Audience: txn.ToPerson, AllLines: true}, func(t *txn.Tx) error {
		var finished []work.Summary
		listed := map[string]bool{}
		for i, line := range t.Lines() {
			summaries := slices.DeleteFunc(line.Board().Summaries(), func(s work.Summary) bool { return listed[s.ID] })
			for j, s := range summaries {
				if listed[s.ID] = true; i > 0 {
					summaries[j].Root = line.Project.Root
				}
				if s.State == work.Done {
					finished = append(finished, summaries[j])
				}
			}
			open, _ := line.Board().Ranked(summaries, p.FolderOf(p.Dir))
			pieces = append(pieces, open...)
		}
		if !all {
			return nil
		}
		older, err := snapshot.OlderWork(t, listed)
		pieces = slices.Concat(pieces, finished, older)
		return err
	})
	return pieces, err
}

// Preview loads into a read-only transaction the arrivals and transcripts that the next session would be
// briefed on.
func Preview(t *txn.Tx) error {
	travel.Preview(t)
	return discover(t)
}

// discover looks for sessions in the hosts' folders, where no hook records them.
func discover(t *txn.Tx) error {
	if len(t.State.Fired) == 0 {
		found, _ := capture.Discover(t.Project) // finding no session is not an error here
		t.TakeIn(found)
	}
	return nil
}

// Finish ends the pieces whose IDs, or whose sessions' IDs, start with the prefixes, or else the leading one.
func Finish(p *project.Project, prefixes []string) (done []work.Summary, err error) {
	opts := txn.Options{Arrive: discover, Audience: txn.ToCaller, AllLines: true}
	if len(prefixes) > 0 { // one may name the caller's own session, in mid-turn
		opts.Audience = txn.ToPerson
	}
	err = txn.Update(p, opts, func(t *txn.Tx) error {
		if len(prefixes) == 0 {
			lead := t.Story(work.Viewer{Session: t.Caller()}).Piece
			if lead == nil {
				return errors.New("no piece of work is open here; see bach work --all")
			}
			prefixes = []string{lead.ID}
		}
		for _, prefix := range prefixes {
			line, id, err := findPiece(t, prefix)
			if err != nil {
				return err
			}
			line.Changed = true
			if err := line.Board().Finish(id); err != nil {
				return err
			}
			done = append(done, summaryOf(line.Board(), id))
		}
		return nil
	})
	return done, err
}

func summaryOf(board work.Board, id string) work.Summary {
	all := board.Summaries()
	return all[slices.IndexFunc(all, func(s work.Summary) bool { return s.ID == id })]
}

func findPiece(t *txn.Tx, prefix string) (line *txn.Line, id string, err error) {
	var open, matches []string
	for _, each := range t.Lines() {
		for _, s := range each.Board().Summaries() {
			label := fmt.Sprintf("%s (%s)", phrase.ShortSession(s.ID), phrase.Shorten(s.Title, 40))
			if s.ID == prefix || phrase.ShortSession(s.ID) == prefix {
				return each, s.ID, nil
			}
			hasPrefix := func(id string) bool { return session.Abbreviates(prefix, id) }
			if slices.ContainsFunc(append(s.Sessions, s.ID), hasPrefix) && s.ID != id {
				line, id, matches = each, s.ID, append(matches, label)
			}
			if s.State != work.Done {
				open = append(open, label)
			}
		}
	}
	switch len(matches) {
	case 0:
		choices := cmp.Or(strings.Join(open, ", "), "none")
		return nil, "", fmt.Errorf("no piece of work matches %q; the open ones are: %s", prefix, choices)
	case 1:
		return line, id, nil
	}
	return nil, "", fmt.Errorf("%q is ambiguous: it matches %s", prefix, strings.Join(matches, ", "))
}

// Begin makes the acting session a piece of its own, from its latest prompt on.
func Begin(p *project.Project, title string) (piece work.Summary, err error) {
	err = txn.Update(p, txn.Options{}, func(t *txn.Tx) error {
		if id := t.Caller(); len(id) >= session.ShortestID && t.State.Session(id) == nil {
			if err := t.CheckIsHere(id); err != nil {
				return err
			}
		}
		x := t.Act()
		if x.Goal == "" && title == "" {
			return errors.New("this session has had no prompt to name the work by; give a title")
		}
		if x.Goal == "" {
			x.NoteFinished()
		}
		piece = summaryOf(t.Board(), t.Board().Split(x, title))
		return nil
	})
	return piece, err
}
