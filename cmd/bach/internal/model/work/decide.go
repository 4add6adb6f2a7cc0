package work

import (
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// An Audience is who is about to be told the status of the work. The zero Audience is nobody.
type Audience struct {
	// MarkCutOff means that a turn which has not ended counts as cut off, unless its host is seen to be alive.
	MarkCutOff bool
	// FinishMerged means that git is also asked which pieces are finished.
	FinishMerged bool
	Except       string // the audience's own session, which never counts as cut off
}

// Listener is the audience of a briefing or a listing.
func Listener(session string) Audience {
	return Audience{MarkCutOff: true, FinishMerged: true, Except: session}
}

// Decide assigns a piece to each session that needs one and has none, and brings the pieces up to date. The
// audience's own session comes last, so that it can join the work of one that was cut off.
func (b Board) Decide(a Audience) {
	b.assign(func(id string) bool { return id != a.Except })
	if a.MarkCutOff {
		b.assignCutOff(a.Except)
	}
	b.assign(func(id string) bool { return id == a.Except })
	if a.FinishMerged {
		b.finishMerged()
	}
}

func (b Board) assign(selects func(id string) bool) {
	for i := len(b.Sessions) - 1; i >= 0; i-- {
		x := &b.Sessions[i]
		if !selects(x.ID) {
			continue
		}
		if x.Work == "" && x.Goal != "" {
			b.decide(x)
		}
		if p := b.Piece(x.Work); p != nil {
			b.update(p, x)
		}
	}
}

// finishMerged ends the pieces that git, or later work, shows to be over.
func (b Board) finishMerged() {
	for _, p := range b.Work {
		if b.status(p) == Waiting && (b.merged(p) || b.superseded(p)) && len(b.uncommitted(p)) == 0 {
			b.MarkDone(p.ID, b.Now())
		}
	}
}

// update records in a piece what one of its sessions has done.
func (b Board) update(p *format.Piece, x *session.Session) {
	b.NoteLatestEdit(x)
	ranHere := x.Transcript != "" || x.Process != ""
	if ranHere && p.Branch == x.Branch && p.Branch == b.Branch() {
		b.NoteBranchSeen(p.Branch)
	}
}

// decide assigns x a piece, unless it is still only a passing question.
func (b Board) decide(x *session.Session) {
	if x.Offer == nil {
		x.NoteOffer(b.offer(*x))
	}
	changes := x.EditedAt != 0 || slices.ContainsFunc(b.Tasks, func(t format.Task) bool { return t.SessionID == x.ID })
	switch {
	case b.joinsOffer(*x, changes):
		b.join(x, x.Offer.Piece)
	case changes, stoppedByHost(*x), manyPrompts(*x):
		b.beginOwn(x)
	}
}

// joinsOffer applies the three rules of "Which piece a session joins" in docs/resume.md. changes is whether
// the session has changed a file or a task.
func (b Board) joinsOffer(x session.Session, changes bool) bool {
	if x.Offer.Piece == "" {
		return false
	}
	return continuesOffer(x, changes || stoppedByHost(x)) || b.takesOver(x) || changes && x.Offer.Waiting
}

// assignCutOff gives a piece to each session that has stopped in mid-turn or has made a plan.
func (b Board) assignCutOff(except string) {
	for i := len(b.Sessions) - 1; i >= 0; i-- {
		x := &b.Sessions[i]
		if x.Work != "" || x.Goal == "" || x.ID == except {
			continue
		}
		needsPiece := b.cutOff(*x) || b.planned(*x)
		switch {
		case (needsPiece || b.running(*x)) && x.Offer.Piece != "" && continuesOffer(*x, true):
			b.join(x, x.Offer.Piece)
		case needsPiece:
			b.beginOwn(x)
		}
	}
}

// planned reports whether a session has made a plan, which counts like a task, or has changed files.
func (b Board) planned(x session.Session) bool { return trail.Worked(b.Abridged(x)) }

// manyPrompts reports whether a session has had more than three prompts: its record keeps the last three,
// and the first is not among them.
func manyPrompts(x session.Session) bool {
	return len(x.Prompts) == 3 && !slices.Contains(x.Prompts, x.Goal)
}

func firstRequest(x session.Session) string {
	if trail.StatesRequest(x.Goal) {
		return x.Goal
	}
	return session.Request(x.Session)
}

// offer returns the piece that a session was told about or, if it was told nothing, the one that would have led.
func (b Board) offer(x session.Session) *session.Offer {
	id := b.PieceOf(x.Continues, 0)
	if told := b.Session(x.Continues); told != nil && id == "" {
		return &session.Offer{Piece: told.ID}
	}
	if p := b.Piece(x.Continues); p != nil && id == "" {
		id = p.ID
	}
	if id == "" {
		earlier := slices.DeleteFunc(b.Summaries(), func(s Summary) bool { return s.Piece.StartedAt > x.StartedAt })
		open, _ := b.Ranked(earlier, x.Folder)
		if len(open) == 0 {
			return &session.Offer{Piece: b.questionBefore(x)}
		}
		id = open[0].ID
	}
	p := b.Piece(id)
	if p == nil || x.Scripted && !p.Scripted || p.Done() && !x.Resumed {
		return new(session.Offer)
	}
	status := b.status(*p)
	offer := &session.Offer{Piece: id, CutOff: status == CutOff, Files: b.uncommitted(*p)}
	for _, t := range b.OpenTasksOf(id) {
		offer.Tasks = append(offer.Tasks, t.UID)
	}
	if status == Waiting && p.Branch == x.Branch && b.endedBefore(id, x) {
		offer.Waiting = len(offer.Files) > 0 || b.hasOwnBranch(*p)
	}
	return offer
}

// questionBefore returns the passing question that led when x began, or "".
func (b Board) questionBefore(x session.Session) string {
	if q := b.Session(b.leadingQuestion(x.ID)); q != nil && q.UpdatedAt <= x.StartedAt && (q.Scripted || !x.Scripted) {
		return q.ID
	}
	return ""
}

// endedBefore reports whether a piece's last session had ended, or was gone, when x began.
func (b Board) endedBefore(id string, x session.Session) bool {
	sessions := b.sessionsOf(id)
	if len(sessions) == 0 || x.Cleared {
		return true
	}
	last := sessions[0]
	return last.EndedAt != 0 || last.UpdatedAt <= x.StartedAt && !b.Alive(last)
}

// continuesOffer reports whether bach resume started a session, its first prompt states no request of its
// own, or it opens by asking to continue work that was cut off. A word or two that bach does not know may
// also be "git status", so they count only once the agent is at work.
func continuesOffer(x session.Session, atWork bool) bool {
	first := x.Goal
	switch {
	case x.Resumed, first == phrase.CarryOn:
		return true
	case trail.AsksToGoOn(first):
		return x.Offer.CutOff || !trail.StatesRequest(first)
	case trail.StatesRequest(first), trail.IsQuestion(first):
		return false
	}
	return atWork || trail.IsAssent(first)
}

// takesOver reports whether a session has edited one of the offer's uncommitted files, or taken one of its tasks.
func (b Board) takesOver(x session.Session) bool {
	editedFile := func(f format.File) bool { return f.SessionID == x.ID && slices.Contains(x.Offer.Files, f.Path) }
	tookTask := func(t format.Task) bool { return t.SessionID == x.ID && slices.Contains(x.Offer.Tasks, t.UID) }
	return slices.ContainsFunc(b.Files, editedFile) || slices.ContainsFunc(b.Tasks, tookTask)
}
