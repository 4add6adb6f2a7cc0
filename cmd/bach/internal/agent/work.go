package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/capture"
	"bach/cmd/bach/internal/history"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/project"
	"bach/cmd/bach/internal/travel"
	"bach/cmd/bach/internal/work"
)

// Work returns the open pieces of all of the project's work trees, the one that leads here
// first. With all, the finished and older ones follow. It writes nothing.
func Work(p *project.Project, all bool) (pieces []work.Standing, err error) {
	t := p.Begin()
	defer t.Close()
	if err := t.Peek(); err != nil {
		return nil, err
	}
	travel.Preview(t)
	readSessions(t)
	var finished []work.Standing
	listed := map[string]bool{}
	for i, line := range t.Lines() {
		board := line.Board()
		board.DecideCutOff("")
		standings := board.Standings()
		for j := range standings {
			if i > 0 {
				standings[j].Root = line.Root
			}
		}
		standings = slices.DeleteFunc(standings, func(s work.Standing) bool { return listed[s.ID] })
		open, _ := board.Ranked(standings, p.FolderOf(p.Dir))
		pieces = append(pieces, open...)
		for _, s := range standings {
			listed[s.ID] = true
			if s.State == work.Done {
				finished = append(finished, s)
			}
		}
	}
	if !all {
		return pieces, nil
	}
	older, err := history.OlderWork(t, listed)
	return slices.Concat(pieces, finished, older), err
}

// readSessions reads on in the known transcripts. Where no hook records the sessions, it looks for new ones too.
func readSessions(t *project.Tx) {
	capture.CatchUp(t)
	if len(t.State.Fired) == 0 {
		found, _ := capture.Discover(t.Project)
		capture.TakeIn(t, found)
	}
}

// Finish ends the pieces whose IDs, or whose sessions' IDs, start so; by default the one that leads.
func Finish(p *project.Project, prefixes []string, dryRun bool) (done []work.Standing, err error) {
	err = p.Attempt(dryRun, func(t *project.Tx) error {
		readSessions(t)
		if len(prefixes) == 0 {
			lead := t.Story(work.Viewer{Session: p.Named(t.State)}).Piece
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
			line.Altered = true
			if err := line.Board().Finish(id); err != nil {
				return err
			}
			done = append(done, standingOf(line, id))
		}
		return nil
	})
	return done, err
}

func standingOf(t *project.Tx, id string) work.Standing {
	all := t.Board().Standings()
	return all[slices.IndexFunc(all, func(s work.Standing) bool { return s.ID == id })]
}

func findPiece(t *project.Tx, prefix string) (line *project.Tx, id string, err error) {
	var open, matches []string
	for _, each := range t.Lines() {
		each.Board().DecideCutOff("")
		for _, s := range each.Board().Standings() {
			label := fmt.Sprintf("%s (%s)", phrase.ShortSession(s.ID), phrase.Shorten(s.Title, 40))
			if s.ID == prefix {
				return each, s.ID, nil
			}
			if slices.ContainsFunc(append(s.Sessions, s.ID), func(id string) bool { return strings.HasPrefix(id, prefix) }) && s.ID != id {
				line, id, matches = each, s.ID, append(matches, label)
			}
			if s.State != work.Done {
				open = append(open, label)
			}
		}
	}
	switch len(matches) {
	case 0:
		return nil, "", fmt.Errorf("no piece of work matches %q; the open ones are: %s", prefix, cmp.Or(strings.Join(open, ", "), "none"))
	case 1:
		return line, id, nil
	}
	return nil, "", fmt.Errorf("%q is ambiguous: it matches %s", prefix, strings.Join(matches, ", "))
}

// NewWork makes the acting session a piece of its own, from its latest prompt on.
func NewWork(p *project.Project, title string) (piece work.Standing, err error) {
	err = p.Update(func(t *project.Tx) error {
		capture.CatchUp(t)
		t.Board().Decide()
		x := t.Act()
		if x.Goal == "" && title == "" {
			return errors.New("this session has had no prompt to name the work by; give a title")
		}
		if x.Goal == "" {
			x.NoteFinished()
		}
		piece = standingOf(t, t.Board().Split(x, title))
		return nil
	})
	return piece, err
}
