package work

import (
	"cmp"
	"slices"
	"testing"

	"bach/format"
)

func wordsKept(p *format.Piece) (texts []string) {
	for _, w := range p.Said {
		texts = append(texts, w.Text)
	}
	return texts
}

func TestSplitCountsFromTheLatestPrompt(t *testing.T) {
	const latest = "Now describe the installation"
	for _, title := range []string{"", "The manual"} {
		s := newScene()
		s.piece("A", format.Finished)
		before := s.now
		s.prompt("A", latest)
		b := s.board()
		id := b.Split(b.Session("A"), title)
		if id != "A+2" || b.Piece(id).Title != cmp.Or(title, latest) || !b.Recorded {
			t.Fatalf("title %q: the new piece is %+v, recorded %t", title, b.Piece(id), b.Recorded)
		}
		if was, is := b.PieceOf("A", before), b.PieceOf("A", s.now); was != "A" || is != id {
			t.Errorf("the session was in %q and is in %q", was, is)
		}
		if got := wordsKept(b.Piece("A")); !slices.Equal(got, []string{requestOf("A")}) {
			t.Errorf("the old piece keeps %q", got)
		}
		if got := b.RequestOf("A"); got != latest {
			t.Errorf("the session's request is %q", got)
		}
	}
}

func TestMoveTo(t *testing.T) {
	for _, c := range []struct {
		name   string
		then   step
		to     string
		pieces []string
	}{
		{"a piece left empty goes", func(*scene) {}, "A", []string{"A"}},
		{"one with earlier words stays", func(s *scene) { s.prompt("B", "Now the other") }, "A", []string{"A", "B"}},
		{"a finished piece opens", func(s *scene) { s.finish(t, "A") }, "A", []string{"A"}},
		{"its own piece", func(*scene) {}, "B", []string{"B", "A"}},
		{"a question becomes a piece", func(s *scene) { s.prompt("Q", "Why is it slow?") }, "Q", []string{"Q", "A"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene()
			s.piece("A", format.UsageLimit)
			s.piece("B", format.UsageLimit)
			c.then(s)
			x := s.state.Session("B")
			s.board().MoveTo(x, c.to)
			if got := idsOf(s.standings()); x.Work != c.to || !slices.Equal(got, c.pieces) || s.status(c.to) == Done {
				t.Errorf("B is in %q, which is %s; the pieces are %v, want %v", x.Work, s.status(c.to), got, c.pieces)
			}
		})
	}
}

func TestFinishEndsAPieceAndItsTasksUntilItsNextEdit(t *testing.T) {
	s := newScene()
	for _, id := range []string{"A", "B"} {
		s.piece(id, format.UsageLimit)
		s.task(id, "Test "+id)
	}
	s.finish(t, "A")
	if tasks := s.state.Tasks; tasks[0].Open() || !tasks[1].Open() || s.status("B") != CutOff {
		t.Errorf("B is %s, and the tasks are %+v", s.status("B"), tasks)
	}
	s.prompt("A", "What did you change there?")
	if got := s.status("A"); got != Done {
		t.Errorf("after a question it is %s", got)
	}
	s.edit("A", "A.go")
	s.stop("A", format.Finished)
	if got := s.status("A"); got != Waiting {
		t.Errorf("after an edit it is %s", got)
	}
}

func TestFinishAndReopenHoldWhenTheClockGoesBack(t *testing.T) {
	s := newScene()
	s.piece("A", format.Finished)
	s.state.Piece("A").OpenedAt = s.now + 60*minute
	s.finish(t, "A")
	if got := s.status("A"); got != Done {
		t.Errorf("finished, it is %s", got)
	}
	s.board().Reopen("A", s.now)
	if got := s.status("A"); got != Waiting {
		t.Errorf("reopened, it is %s", got)
	}
}
