package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// A Story is the work that a briefing describes.
type Story struct {
	// Piece is the one that leads. It is nil if a passing question does, or nothing.
	Piece *Summary
	// Chapters are the piece's sessions with their trails. The session that the work stopped in comes last.
	Chapters []format.Session
	Others   []Summary // the other open pieces
	// Doubtful means that Others[0] is as good a match as Piece.
	Doubtful  bool
	Questions []format.Session // passing questions, latest first
	Earlier   []format.Words   // the user's messages in finished pieces, oldest first
	Finished  *Summary         // the latest finished piece
}

// A Viewer is who a story is for.
type Viewer struct {
	Session  string // is told its own piece, unless it is a newcomer
	Newcomer bool
	Piece    string // the piece or passing question to describe, overriding the ranking
	Folder   string
	Cleared  bool // it began with /clear, so it gets the piece that was last active
}

// StoryFor returns the story for a viewer.
func (b Board) StoryFor(v Viewer) (story Story) {
	all := b.Summaries()
	x, id := b.Session(v.Session), v.Piece
	if x != nil && v.Newcomer {
		all = slices.DeleteFunc(all, func(s Summary) bool { return len(s.Sessions) == 1 && s.Sessions[0] == x.ID })
	}
	open, doubtful := b.Ranked(all, v.Folder)
	switch {
	case id != "":
	case x != nil && !v.Newcomer && x.Goal != "":
		id = cmp.Or(x.Work, x.ID)
	case v.Cleared && len(all) > 0 && all[0].State != Done:
		id = all[0].ID
	case len(open) > 0:
		id, story.Doubtful = open[0].ID, doubtful
	default:
		id = b.leadingQuestion(v.Session)
	}
	if i := slices.IndexFunc(all, func(s Summary) bool { return s.ID == id }); i >= 0 {
		story.Piece = &all[i]
	}
	story.Chapters = b.chapters(id, v)
	story.Others = slices.DeleteFunc(open, func(s Summary) bool { return s.ID == id })
	for _, q := range b.passingQuestions() {
		if q.ID != id && q.ID != v.Session {
			story.Questions = append(story.Questions, q.Session)
		}
	}
	const few = 3
	finished := slices.DeleteFunc(slices.Clone(all), func(s Summary) bool {
		return s.State != Done || s.ID == id || s.Piece.Scripted
	})
	for _, s := range slices.Backward(finished[:min(len(finished), few)]) {
		// Another person's rules end with their work.
		own := slices.DeleteFunc(slices.Clone(b.wordsOf(s.Piece)), func(w format.Words) bool { return w.Handed })
		story.Earlier, story.Finished = append(story.Earlier, own...), &s
	}
	return story
}

func (b Board) chapters(id string, v Viewer) (chapters []format.Session) {
	sessions := b.sessionsOf(id)
	if question := b.Session(id); question != nil && question.Work == "" {
		sessions = []session.Session{*question}
	}
	if id == "" {
		return nil
	}
	if p := b.Piece(id); p != nil {
		for _, w := range p.Said {
			inSession := func(x session.Session) bool { return x.ID == w.SessionID && w.At >= x.WorkFrom }
			if slices.ContainsFunc(sessions, inSession) {
				continue
			}
			if n := len(chapters); n == 0 || chapters[n-1].ID != w.SessionID {
				chapters = append(chapters, format.Session{
					ID: w.SessionID, StartedAt: w.At, UpdatedAt: w.At, Stop: format.Finished, Handed: w.Handed,
				})
			}
			c := &chapters[len(chapters)-1]
			c.Trail = append(c.Trail, w.Entry, format.Entry{Kind: format.StopEntry, Outcome: format.Finished})
		}
	}
	var own []format.Session
	for _, x := range slices.Backward(sessions) {
		x.Trail = b.entriesOf(x)
		switch {
		case x.ID != v.Session:
			chapters = append(chapters, x.Session)
		case !v.Newcomer:
			own = append(own, x.Session)
		}
	}
	return append(chapters, own...)
}

// wordsOf returns what the user said in a piece, as far as the state has it.
func (b Board) wordsOf(p format.Piece) []format.Words {
	said := p.Said
	for _, x := range slices.Backward(b.sessionsOf(p.ID)) {
		said = session.WithWords(said, userWords(x.ID, b.entriesOf(x)))
	}
	return said
}

// Lead returns the session that the work stopped in, or nil.
func (story Story) Lead() *format.Session {
	if len(story.Chapters) == 0 {
		return nil
	}
	return &story.Chapters[len(story.Chapters)-1]
}

// Request returns the work's last prompt that states a request, or else its first, or "".
func (story Story) Request() (request string) {
	for _, c := range story.Chapters {
		for _, e := range c.Trail {
			if e.Kind == format.PromptEntry && (request == "" || !e.MidTurn && trail.StatesRequest(e.Text)) {
				request = e.Text
			}
		}
	}
	return request
}

// entriesOf returns the part of a session's trail that belongs to its current piece.
func (b Board) entriesOf(x session.Session) []format.Entry {
	entries := b.Abridged(x)
	if x.Handed { // logs that an earlier release wrote lack the mark
		entries = slices.Clone(entries)
		for i := range entries {
			entries[i].Handed = true
		}
	}
	if x.WorkFrom == 0 {
		return entries
	}
	first := slices.IndexFunc(entries, func(e format.Entry) bool {
		return e.Kind == format.PromptEntry && e.At >= x.WorkFrom
	})
	return entries[max(0, first):]
}
