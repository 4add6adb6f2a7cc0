package work

import (
	"slices"
	"testing"

	"bach/format"
)

// In each row the winner lacks all later merits, so that the rows also fix their order.
func TestWhichPieceLeads(t *testing.T) {
	type piece struct {
		state          Phase
		branch, folder string
		scripted       bool
	}
	for _, c := range []struct {
		name           string
		earlier, later piece
		want           []string
		doubtful       bool
	}{
		{"a person's", piece{Running, "topic", "", false}, piece{CutOff, "main", "web", true}, earlierLeads, false},
		{"not running", piece{Waiting, "topic", "", false}, piece{Running, "main", "web", false}, earlierLeads, false},
		{"this branch", piece{Waiting, "main", "", false}, piece{CutOff, "topic", "web", false}, earlierLeads, false},
		{"this folder", piece{Waiting, "main", "web", false}, piece{CutOff, "main", "", false}, earlierLeads, false},
		{"a folder below", piece{folder: "web/ui"}, piece{folder: "website"}, earlierLeads, false},
		{"cut off", piece{state: CutOff}, piece{state: Waiting}, earlierLeads, true},
		{"most recent", piece{state: Waiting}, piece{state: Waiting}, []string{"later", "earlier"}, true},
		{"not finished", piece{state: Running}, piece{state: Done}, []string{"earlier"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			standing := func(id string, p piece) Summary {
				record := format.Piece{ID: id, Folder: p.folder, Scripted: p.scripted}
				return Summary{ID: id, State: p.state, Branch: p.branch, Piece: record}
			}
			all := []Summary{standing("later", c.later), standing("earlier", c.earlier)}
			open, doubtful := newScene().board().Ranked(all, "web")
			if got := idsOf(open); !slices.Equal(got, c.want) || doubtful != c.doubtful {
				t.Errorf("got %v, doubtful %t; want %v, %t", got, doubtful, c.want, c.doubtful)
			}
		})
	}
}

var earlierLeads = []string{"earlier", "later"}

func idsOf(all []Summary) (ids []string) {
	for _, s := range all {
		ids = append(ids, s.ID)
	}
	return ids
}

func TestWhichSessionABriefingTellsOf(t *testing.T) {
	piece := func(id string, how format.Outcome, options ...option) step {
		return func(s *scene) { s.piece(id, how, options...) }
	}
	cutOff := func(id string, options ...option) step { return piece(id, format.UsageLimit, options...) }
	running := func(s *scene) { s.alive["B"] = true; s.piece("B", "") }
	question := func(s *scene) { s.prompt("Q", "How does the parser work?"); s.stop("Q", format.Finished) }
	done := func(s *scene) { s.finish(t, "A") }
	editsWeb := func(s *scene) { s.edit("A", "web/page.go") }
	for _, c := range []struct {
		name   string
		steps  []step
		viewer Viewer
		want   string
	}{
		{"not the running one", []step{cutOff("A"), running}, Viewer{}, "A"},
		{"its own, though it runs", []step{cutOff("A"), running}, Viewer{Session: "B"}, "B"},
		{"the last after /clear", []step{cutOff("A"), running}, Viewer{Cleared: true}, "B"},
		{"the one that was named", []step{cutOff("A"), cutOff("B")}, Viewer{Piece: "A"}, "A"},
		{"a cut that work has passed", []step{cutOff("A"), piece("B", format.Finished)}, Viewer{}, "B"},
		{"begun in a folder above", []step{cutOff("A", inFolder("web")), cutOff("B")}, Viewer{Folder: "web/ui"}, "A"},
		{"edited in the folder", []step{cutOff("A"), editsWeb, cutOff("B")}, Viewer{Folder: "web"}, "A"},
		{"a piece before a question", []step{cutOff("A"), question}, Viewer{}, "A"},
		{"a question where none is open", []step{cutOff("A"), done, question}, Viewer{}, "Q"},
		{"no question from before the last piece", []step{question, cutOff("A"), done}, Viewer{}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, got := newScene(), ""
			s.play(c.steps)
			if lead := s.board().StoryFor(c.viewer).Lead(); lead != nil {
				got = lead.ID
			}
			if got != c.want {
				t.Errorf("it tells of %q, want %q", got, c.want)
			}
		})
	}
}
