package work

import (
	"cmp"
	"fmt"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// JoinOrBegin puts a session that has no piece into the piece id, or into a new one if that does not exist.
func (b Board) JoinOrBegin(x *session.Session, id string) {
	if x.Work == "" {
		b.join(x, id)
	}
}

// Finish ends a piece, with the tasks that its sessions mirrored.
func (b Board) Finish(id string) error {
	b.MarkDone(id, b.Now())
	b.MarkUnsaved()
	return b.Move(b.OpenTasksOf(id), format.Done, "", b.Now())
}

// Split makes a session a piece of its own, from its latest prompt on, and returns its ID.
func (b Board) Split(x *session.Session, title string) string {
	id := x.ID
	for n := 2; b.Piece(id) != nil; n++ {
		id = fmt.Sprint(x.ID, "+", n)
	}
	request := b.leave(x)
	b.Begin(x, id, cmp.Or(title, request))
	return id
}

// MoveTo makes a session part of another piece, from its latest prompt on.
func (b Board) MoveTo(x *session.Session, id string) {
	if x.Work != id {
		b.leave(x)
		b.join(x, id)
	}
}

// join makes x part of a piece, or the first of its own if there is no such piece.
// If id is a passing question's, that becomes a piece first.
func (b Board) join(x *session.Session, id string) {
	if question := b.Session(id); question != nil && b.Piece(id) == nil {
		if question.Work == "" {
			b.beginOwn(question)
		}
		id = question.Work
	}
	if b.Piece(id) == nil {
		b.beginOwn(x)
		return
	}
	b.Join(x, id, b.Now())
}

// beginOwn makes a session the first of a piece that has its ID.
func (b Board) beginOwn(x *session.Session) { b.Begin(x, x.ID, firstRequest(*x)) }

// leave takes a session out of its piece from its latest prompt on, and returns that prompt.
// The piece keeps what was said before, and is dropped if it is left with nothing.
func (b Board) leave(x *session.Session) (latest string) {
	entries := b.entriesOf(*x)
	from := len(entries)
	for i, e := range entries {
		if trail.OpensTurn(e) {
			from, latest = i, e.Text
		}
	}
	earlier := slices.ContainsFunc(entries[:from], trail.FromUser)
	if b.Piece(x.Work) != nil && earlier {
		b.KeepWords(x.Work, x.ID, userWords(x.ID, entries[:from]))
	}
	var since format.Time
	if earlier && from < len(entries) {
		since = entries[from].At
	}
	b.Detach(x, since, b.Now())
	return latest
}
