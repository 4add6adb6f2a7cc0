package work

import (
	"testing"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

func TestWhichPieceASessionJoins(t *testing.T) {
	const own, joins, begins, passes = "Rename the tokens to something shorter", "A", "B", ""
	const goOnAndMore = "Continue and then add some tests for the new lexer and its error messages"
	waiting := func(s *scene) { s.piece("A", format.Finished) }
	cutOff := func(s *scene) { s.piece("A", format.UsageLimit) }
	question := func(s *scene) { s.prompt("A", "How does the parser work?"); s.stop("A", format.Finished) }
	aTask := func(s *scene) { s.task("A", "Test it") }
	done := func(s *scene) { s.finish(t, "A") }
	commit := (*scene).commit
	says := func(text string, options ...option) step { return func(s *scene) { s.prompt("B", text, options...) } }
	edits := func(path string) step { return func(s *scene) { s.edit("B", path) } }
	takes := func(title string) step { return func(s *scene) { s.task("B", title) } }
	stops := func(how format.Outcome) step { return func(s *scene) { s.stop("B", how) } }
	plans := func(s *scene) { s.record("B", format.Entry{Kind: format.PlanEntry}) }
	alive := func(id string) step { return func(s *scene) { s.alive[id] = true } }
	asked := func(s *scene) { s.assign(true) }

	for _, c := range []struct {
		name  string
		steps []step
		want  string
	}{
		// Rule 1: it goes on.
		{"resume started it", []step{waiting, says(own, resumed)}, joins},
		{"bach's own prompt", []step{waiting, says(phrase.CarryOn)}, joins},
		{"continue", []step{waiting, says("continue")}, joins},
		{"assent", []step{waiting, says("yes please")}, joins},
		{"go on and more, after a cut", []step{cutOff, says(goOnAndMore)}, joins},
		{"go on and more, with no cut", []step{waiting, says(goOnAndMore)}, passes},
		{"two unknown words", []step{cutOff, says("git status")}, passes},
		{"two unknown words and an edit", []step{cutOff, says("git status"), edits("other.go")}, joins},
		{"a short question and an edit", []step{cutOff, says("why?"), edits("other.go")}, begins},
		{"going on from a question", []step{question, says("continue")}, joins},
		{"going on from a question it was told", []step{question, says("continue", toldOf("A"))}, joins},

		// Rule 2: it takes over. The piece is cut off, so that rule 3 does not apply.
		{"edits an uncommitted file", []step{cutOff, says(own), edits("A.go")}, joins},
		{"edits a committed file", []step{cutOff, commit, says(own), edits("A.go")}, begins},
		{"edits another file", []step{cutOff, says(own), edits("other.go")}, begins},
		{"takes a task", []step{cutOff, aTask, says(own), takes("Test it")}, joins},
		{"adds another task", []step{cutOff, aTask, says(own), takes("Rename them")}, begins},

		// Rule 3: the piece is waiting here.
		{"uncommitted files wait", []step{waiting, says(own), edits("other.go")}, joins},
		{"uncommitted files wait, and a task", []step{waiting, says(own), takes("Rename them")}, joins},
		{"all is committed on main", []step{waiting, commit, says(own), edits("other.go")}, begins},
		{"all is committed on a topic", []step{on("topic"), waiting, commit, says(own), edits("other.go")}, joins},
		{"on another branch", []step{waiting, on("topic"), says(own), edits("other.go")}, begins},
		{"its session is open", []step{waiting, alive("A"), says(own), edits("other.go")}, begins},
		{"its session was cleared", []step{waiting, alive("A"), says(own, cleared), edits("other.go")}, joins},

		// Which piece is on offer.
		{"a script and a person's piece", []step{waiting, says("continue", scripted), edits("A.go")}, begins},
		{"a finished piece", []step{waiting, done, says("continue", toldOf("A")), edits("A.go")}, begins},
		{"a finished piece, resumed", []step{waiting, done, says(own, toldOf("A"), resumed)}, joins},
		{"told of a piece that does not lead", []step{
			cutOff, func(s *scene) { s.piece("C", format.UsageLimit) }, says("continue", toldOf("A")),
		}, joins},

		// When a passing question becomes a piece.
		{"a question", []step{waiting, says(own), stops(format.Finished), asked}, passes},
		{"three prompts", []step{says(own), says("two"), says("three")}, passes},
		{"four prompts", []step{says(own), says("two"), says("three"), says("four")}, begins},
		{"a usage limit", []step{says(own), stops(format.UsageLimit)}, begins},
		{"a plan", []step{says(own), plans, stops(format.Finished), asked}, begins},
		{"killed", []step{says(own), asked}, begins},
		{"still answering", []step{says(own), alive("B"), asked}, passes},
		{"killed after two unknown words", []step{waiting, says("git status"), asked}, joins},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene()
			s.play(c.steps)
			if got := s.state.Session("B").Work; got != c.want {
				t.Errorf("B is in the piece %q, want %q", got, c.want)
			}
		})
	}
}
