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
	b.markDone(id, false)
	b.MarkUnsaved()
	return b.Move(b.OpenTasksOf(id), format.Done, "", b.Now())
}

// Split makes a session a piece of its own, from its latest prompt on, and returns its ID.
func (b Board) Split(x *session.Session, title string) string {
	prompt := b.lastPrompt(*x, anyPrompt)
	b.splitAt(x, prompt.At, cmp.Or(title, prompt.Text))
	b.Resume(x.Work, b.Piece(x.Work).StartedAt)
	return x.Work
}

// splitAt makes a session a piece of its own from a time on.
func (b Board) splitAt(x *session.Session, from format.Time, request string) {
	id, old := b.newID(*x), x.Work
	if old == "" && x.Offer != nil {
		old = x.Offer.Piece
	}
	b.leaveAt(x, from)
	b.Begin(x, id, request, old)
}

// newID returns the ID of a piece that a session begins.
func (b Board) newID(x session.Session) string {
	id := x.ID
	for n := 2; b.Piece(id) != nil || id == x.ID && x.WorkFrom != 0 || x.WasIn(id); n++ {
		id = fmt.Sprint(x.ID, "+", n)
	}
	return id
}

// MoveTo makes a session part of another piece, from its latest prompt on, whichever branch that piece is on.
func (b Board) MoveTo(x *session.Session, id string) {
	if x.Work != id {
		b.leaveAt(x, b.lastPrompt(*x, anyPrompt).At)
		b.join(x, id)
	}
	x.Pin(b.Branch())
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

// beginOwn makes a session that has no piece the first of a new one.
func (b Board) beginOwn(x *session.Session) {
	id, request := x.ID, firstRequest(*x)
	if x.WorkFrom != 0 {
		id, request = b.newID(*x), session.Request(x.Session)
	}
	b.Begin(x, id, request, x.OfferedPiece())
}

func anyPrompt(string) bool { return true }

// lastPrompt returns the last prompt of a session in its piece that opens a turn and matches, or the zero Entry.
func (b Board) lastPrompt(x session.Session, matches func(string) bool) format.Entry {
	for _, e := range slices.Backward(b.entriesOf(x)) {
		if trail.OpensTurn(e) && matches(e.Text) {
			return e
		}
	}
	return format.Entry{}
}

// leaveAt takes a session out of its piece from a time on, or wholly if the user had said nothing before. The piece
// keeps what was said before, and is dropped if it is left with nothing.
func (b Board) leaveAt(x *session.Session, from format.Time) {
	earlier := slices.DeleteFunc(slices.Clone(b.entriesOf(*x)), func(e format.Entry) bool { return e.At >= from })
	if !slices.ContainsFunc(earlier, trail.FromUser) {
		from = 0
	} else if b.Piece(x.Work) != nil {
		b.KeepWords(x.Work, x.ID, userWords(x.ID, earlier))
	}
	b.Detach(x, from)
}

// Readmit puts a session that was evicted from the state back into its piece, if that is open.
func (b Board) Readmit(x *session.Session) {
	hadIt := func(p format.Piece) bool { return !p.Done() && slices.Contains(p.Past, x.ID) }
	if i := slices.IndexFunc(b.Work, hadIt); i >= 0 && x.Work == "" {
		b.Join(x, b.Work[i].ID, b.Now())
	}
}

// FirstEditors returns the sessions that have just made their first change here, or are back from another work tree.
func (b Board) FirstEditors() (all []*session.Session) {
	for i, x := range b.Sessions {
		if len(x.Changes) > 0 && !x.Changes[0].Indirect && (x.EditedAt == 0 || b.Piece(x.Work) == nil) {
			all = append(all, &b.Sessions[i])
		}
	}
	return all
}

// TakeFrom ends the part that one of them had in a piece of another work tree, and reports whether it had one.
func (b Board) TakeFrom(other Board, x *session.Session) bool {
	there := other.Session(x.ID)
	if there == nil || other.Piece(there.Work) == nil || there.EditedAt == 0 || there.EditedAt > x.Changes[0].At {
		return false
	}
	from, _ := other.causeOf(*there, x.Changes[0])
	other.leaveAt(there, from)
	b.Detach(x, 0)
	x.TakeStints(*there)
	there.NoteAway(other.newID(*there))
	return true
}
