package work

import (
	"fmt"
	"slices"
	"testing"

	"bach/format"
)

func TestTrimDropsTheSessionsThatAreMissedLeast(t *testing.T) {
	order := []string{"idle", "script", "finished", "question0", "question1"}
	for excess := range len(order) + 1 {
		s := newScene()
		s.piece("open", format.UsageLimit)
		s.prompt("question0", "How does the parser work?")
		s.prompt("question1", "How does the lexer work?")
		s.piece("finished", format.Finished)
		s.finish(t, "finished")
		s.prompt("script", "What is in the changelog?", scripted)
		s.state.Touch("idle", "claude", "main", s.now)
		for n := 0; len(s.state.Sessions) < maxSessions+excess; n++ {
			s.prompt(fmt.Sprint("later", n), "How does the printer work?")
		}
		s.board().Trim(false)
		gone := slices.DeleteFunc(slices.Clone(order), func(id string) bool { return s.state.Session(id) != nil })
		if !slices.Equal(gone, order[:excess]) || len(s.state.Sessions) != maxSessions {
			t.Errorf("%d too many: %v went, and %d stay", excess, gone, len(s.state.Sessions))
		}
		if s.state.Session("open") == nil {
			t.Errorf("%d too many: the open piece has lost its last session", excess)
		}
	}
}

func TestTrimKeepsTheUsersWordsAndUnsavedTasks(t *testing.T) {
	for _, saved := range []bool{false, true} {
		s := newScene()
		s.piece("A", format.Finished)
		s.task("A", "Test it")
		s.prompt("A", "ok")
		s.prompt("A", "Never touch the vendor folder")
		for n := range maxSessions {
			s.prompt(fmt.Sprint("next", n), "continue")
		}
		s.task("forgotten", "Of no known session")
		b := s.board()
		b.Trim(saved)
		if b.Session("A") != nil || len(b.OpenTasksOf("A")) != 1 {
			t.Errorf("saved %t: the session is %v, its tasks %v", saved, b.Session("A"), b.OpenTasksOf("A"))
		}
		want := []string{requestOf("A"), "Never touch the vendor folder"}
		if got := wordsKept(b.Piece("A")); !slices.Equal(got, want) {
			t.Errorf("saved %t: the piece keeps %q", saved, got)
		}
		if dropped := len(b.Tasks) == 1; dropped != saved {
			t.Errorf("saved %t: the tasks are %+v", saved, b.Tasks)
		}
	}
}

func TestTrimDropsTheOldestPieces(t *testing.T) {
	const now, day, pieces = 10000 * minute, 24 * 60 * minute, 25
	for _, c := range []struct {
		name  string
		like  format.Piece
		saved bool
		want  int
	}{
		{"finished", format.Piece{DoneAt: now}, true, maxDone},
		{"open", format.Piece{}, true, maxOpen},
		{"finished, in no snapshot", format.Piece{DoneAt: now}, false, pieces},
		{"resumed today", format.Piece{OpenedAt: now - day + minute}, true, pieces},
		{"resumed yesterday", format.Piece{OpenedAt: now - day - minute}, true, maxOpen},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, names := newScene(), []string{}
			s.now = now
			for n := range pieces { // the latest first
				p := c.like
				p.ID, p.Branch = fmt.Sprint(n), fmt.Sprint(n)
				s.state.Work, names = append(s.state.Work, p), append(names, p.ID)
			}
			s.state.SeenBranches = slices.Clone(names)
			s.board().Trim(c.saved)
			if got := s.state.SeenBranches; !slices.Equal(got, names[:c.want]) {
				t.Errorf("the seen branches are %v, want the first %d", got, c.want)
			}
			if got := idsOf(s.standings()); !slices.Equal(got, names[:c.want]) {
				t.Errorf("the pieces are %v, want the first %d", got, c.want)
			}
		})
	}
}
