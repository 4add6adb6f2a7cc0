package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// switchPiece takes a session to the piece there, or to a new one, from the request that has led to a change.
func (b Board) switchPiece(x *session.Session, c session.FileChange, there *format.Piece) {
	old := *cmp.Or(b.Piece(x.Work), &format.Piece{ID: x.Work})
	from, request := b.causeOf(*x, c)
	// What was said since its last change, before the latest request, may be meant for either piece.
	latest := b.lastPrompt(*x, statesOwnRequest)
	undecided := userWords(x.ID, slices.DeleteFunc(slices.Clone(b.entriesOf(*x)), func(e format.Entry) bool {
		return e.At <= x.EditedAt || e.At >= min(latest.At, c.At)
	}))
	id := ""
	if there != nil {
		id = there.ID
	}
	// The request may be that of a session which was cut off before it could act on it.
	if sessions := b.sessionsOf(old.ID); request == "" && len(sessions) > 1 && b.cutOff(sessions[1]) && there == nil {
		if prompt := b.lastPrompt(sessions[1], trail.StatesRequest); prompt.At > old.ChangedAt {
			cut := b.Session(sessions[1].ID)
			b.splitAt(cut, prompt.At, prompt.Text)
			id = cut.Work
		}
	}
	if id == "" {
		b.splitAt(x, from, cmp.Or(request, x.Goal))
	} else {
		b.leaveAt(x, from)
		b.Join(x, id, b.Now())
		b.KeepAsides(b.Piece(id), undecided)
	}
	if left := b.Piece(old.ID); left != nil {
		b.KeepAsides(left, undecided)
	}
}

// causeOf returns when a session turned to the work of a change, or 0 if it has done nothing else, and the request
// for that work if it has one. That is the last request, with the turns of mere talk that led up to it.
func (b Board) causeOf(x session.Session, c session.FileChange) (from format.Time, request string) {
	if x.EditedAt == 0 && x.WorkFrom == 0 && !x.Resumed && statesOwnRequest(x.Goal) {
		return 0, x.Goal
	}
	var stated, latest format.Entry
	for _, e := range slices.Backward(b.entriesOf(x)) {
		if stated.At != 0 && acts(e) || e.Kind == format.PromptEntry && e.At <= x.EditedAt {
			latest = cmp.Or(latest, e)
			break
		}
		if e.Kind == format.PromptEntry && e.At <= c.At {
			if latest = cmp.Or(latest, e); statesOwnRequest(e.Text) {
				stated = e
			}
		}
	}
	switch {
	case stated.At != 0:
		return stated.At, stated.Text
	case x.EditedAt == 0:
		return 0, ""
	case latest.At > x.EditedAt:
		return latest.At, latest.Text
	}
	return c.At, latest.Text
}

// acts reports whether an entry shows more than talking and looking.
func acts(e format.Entry) bool {
	return trail.ChangesFiles(e) || e.Kind == format.CommandEntry && !trail.Command(e).OnlyLooks()
}

// fold moves a session from a piece that is only a request into the piece that the request has turned out to be for.
func (b Board) fold(x *session.Session, id string) {
	request := *b.Piece(x.Work)
	for _, other := range b.sessionsOf(request.ID) {
		b.Detach(b.Session(other.ID), 0)
		b.Join(b.Session(other.ID), id, b.Now())
	}
	for _, w := range request.Said {
		b.KeepWords(id, w.SessionID, []format.Words{w})
	}
	if b.Piece(request.ID) != nil {
		b.MarkDone(request.ID, b.Now(), true)
	}
}

// splitOffSuccessors takes out of a piece the sessions that joined it only because x seemed to be over, once x has
// spoken again. Those that went on from them go along.
func (b Board) splitOffSuccessors(x session.Session) {
	for i := range b.Sessions {
		first := &b.Sessions[i]
		if first.PresumedOver != x.ID || first.Work != x.Work || b.Piece(x.Work) == nil ||
			max(x.StopAt, x.ChangesUntil) <= first.StartedAt {
			continue
		}
		b.splitAt(first, 0, firstRequest(*first))
		moved := []string{first.ID}
		for j := range slices.Backward(b.Sessions) {
			next := &b.Sessions[j]
			if next.Work == x.Work && next.ID != x.ID && slices.Contains(moved, next.Continues) {
				b.Detach(next, 0)
				b.Join(next, first.Work, b.Now())
				moved = append(moved, next.ID)
			}
		}
		for _, id := range moved {
			b.HandFiles(b.Session(id), b.Piece(x.Work), b.Piece(first.Work))
		}
	}
}
