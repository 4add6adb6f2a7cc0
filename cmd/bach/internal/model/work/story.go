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
	// Background is what the user said around the piece: in the open work that it came after or shares its branch
	// with, and in passing. It is oldest first.
	Background []format.Words
	Earlier    []format.Words // the user's messages in finished pieces, oldest first
	Finished   *Summary       // the latest finished piece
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
	var related []string
	if story.Piece != nil {
		related = b.related(story.Piece.Piece)
		story.Background = b.background(story.Piece.Piece, related)
	}
	for i, s := range slices.Backward(finished) {
		if i >= few && !slices.Contains(related, s.ID) {
			continue
		}
		// Another person's rules end with their work.
		own := slices.DeleteFunc(slices.Clone(b.wordsOf(s.Piece)), func(w format.Words) bool { return w.Handed })
		story.Earlier, story.Finished = append(story.Earlier, own...), &s
	}
	return story
}

// related returns the pieces whose rules may hold for p too: those that it came after, the requests that came after
// it, and the others of its own branch.
func (b Board) related(p format.Piece) (ids []string) {
	const mostBefore = 5
	for before := b.Piece(p.After); before != nil && len(ids) < mostBefore; before = b.Piece(before.After) {
		ids = append(ids, before.ID)
	}
	for _, other := range b.Work {
		if other.After == p.ID && !isSettled(other) || b.hasOwnBranch(p) && other.Branch == p.Branch && !other.Done() {
			ids = append(ids, other.ID)
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == p.ID })
}

func (b Board) background(p format.Piece, related []string) []format.Words {
	said := p.Asides
	for _, id := range related {
		other := *b.Piece(id)
		if said = session.WithWords(said, other.Asides); !other.Done() && !other.Scripted {
			said = session.WithWords(said, b.wordsOf(other))
		}
	}
	return said
}

// chapters returns the sessions of a piece or a passing question, each with the part of its trail that was for it.
func (b Board) chapters(id string, v Viewer) (chapters []format.Session) {
	sessions := b.sessionsOf(id)
	if question := b.Session(id); question != nil && question.Work == "" {
		sessions = []session.Session{*question}
	}
	if id == "" {
		return nil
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
	for _, past := range slices.Concat(b.keptChapters(id), b.leftChapters(id)) {
		later := func(c format.Session) bool { return c.UpdatedAt > past.UpdatedAt }
		if at := slices.IndexFunc(chapters, later); at >= 0 {
			chapters = slices.Insert(chapters, at, past)
		} else {
			chapters = append(chapters, past)
		}
	}
	return inTurnOrder(append(chapters, own...))
}

// inTurnOrder splits a session that went on after another had begun, so that its earlier turns come before that one.
func inTurnOrder(chapters []format.Session) []format.Session {
	for i := len(chapters) - 1; i > 0; i-- {
		x, before := chapters[i], chapters[i-1]
		if len(before.Trail) == 0 || before.ID == x.ID {
			continue
		}
		cut := slices.IndexFunc(x.Trail, func(e format.Entry) bool { return trail.OpensTurn(e) && e.At > before.Trail[0].At })
		if cut > 0 && x.Trail[0].At != 0 && slices.ContainsFunc(x.Trail[:cut], trail.OpensTurn) {
			chapters[i].Trail, x.Trail = x.Trail[cut:], x.Trail[:cut]
			chapters = slices.Insert(chapters, i-1, x)
		}
	}
	return chapters
}

// keptChapters returns the sessions of which a piece has only the user's words. They have no host.
func (b Board) keptChapters(id string) (chapters []format.Session) {
	for _, w := range cmp.Or(b.Piece(id), new(format.Piece)).Said {
		if x := b.Session(w.SessionID); x != nil && x.WorkAt(w.At) == id {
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
	return chapters
}

// leftChapters returns what sessions did for a piece before they went on to another.
func (b Board) leftChapters(id string) (chapters []format.Session) {
	for _, x := range b.Sessions {
		from := format.Time(0)
		for _, stint := range x.Stints() {
			if stint.Work == id {
				c := x.Session
				c.Trail = b.entriesBetween(x, from, stint.Until)
				c.WorkFrom, c.UpdatedAt, c.Awaiting = from, trail.LastAt(c.Trail), false
				chapters = append(chapters, c)
			}
			from = stint.Until
		}
	}
	return chapters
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
func (b Board) entriesOf(x session.Session) []format.Entry { return b.entriesBetween(x, x.WorkFrom, 0) }

// entriesBetween returns the part of a session's trail from one time up to another, either of which may be 0. A part
// that begins in mid-turn has that turn's prompt too.
func (b Board) entriesBetween(x session.Session, from, until format.Time) []format.Entry {
	entries := b.Abridged(x)
	if x.Handed { // logs that an earlier release wrote lack the mark
		entries = slices.Clone(entries)
		for i := range entries {
			entries[i].Handed = true
		}
	}
	index := func(at format.Time) int {
		if i := slices.IndexFunc(entries, func(e format.Entry) bool { return e.At >= at }); i >= 0 {
			return i
		}
		return len(entries)
	}
	if until != 0 {
		entries = entries[:index(until)]
		if n := len(entries); n > 1 && entries[n-1].Kind == format.PromptEntry { // its row is older than its hook
			entries = entries[:n-1]
		}
	}
	first := index(from)
	if first == len(entries) || entries[first].Kind != format.PromptEntry {
		for _, e := range slices.Backward(entries[:first]) {
			if trail.OpensTurn(e) {
				return slices.Concat([]format.Entry{e}, entries[first:])
			}
		}
	}
	return entries[first:]
}
