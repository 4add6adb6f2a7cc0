package work

import (
	"cmp"
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/format"
)

// An Audience is who is about to be told the status of the work. The zero Audience is nobody.
type Audience struct {
	// MarkCutOff means that a session which has stopped in mid-turn is given a piece.
	MarkCutOff bool
	// FinishMerged means that somebody is about to read of the work, so that git is also asked which pieces are finished.
	FinishMerged bool
	Except       string // the audience's own session, which never counts as cut off
}

// Listener is the audience of a briefing or a listing.
func Listener(session string) Audience {
	return Audience{MarkCutOff: true, FinishMerged: true, Except: session}
}

// Decide assigns a piece to each session that needs one, and brings the pieces up to date. The
// audience's own session comes last, so that it can join the work of one that was cut off.
func (b Board) Decide(a Audience) {
	b.assign(func(id string) bool { return id != a.Except })
	if a.MarkCutOff {
		b.assignCutOff(a.Except)
	}
	b.assign(func(id string) bool { return id == a.Except })
	for _, x := range slices.Clone(b.Sessions) {
		b.splitOffSuccessors(x)
	}
	if a.FinishMerged && len(b.Work) > 0 {
		latest := slices.MaxFunc(b.Work, func(p, q format.Piece) int { return cmp.Compare(p.ChangedAt, q.ChangedAt) })
		b.followCommits(b.Piece(latest.ID), b.Branch())
		b.finishMerged()
	}
}

func (b Board) assign(selects func(id string) bool) {
	for i := len(b.Sessions) - 1; i >= 0; i-- {
		x := &b.Sessions[i]
		if !selects(x.ID) || x.Work == "" && x.Goal == "" {
			continue
		}
		if x.Work == "" {
			b.decide(x)
		}
		for _, c := range x.TakeChanges() {
			b.place(x, c)
		}
		if p := b.Piece(x.Work); p != nil && x.RanHere() && p.Branch == x.Branch && p.Branch == b.Branch() {
			b.NoteBranchSeen(p.Branch)
		}
	}
}

// decide goes by the words and tasks of a session that has no piece. Its changes to files have the last word.
func (b Board) decide(x *session.Session) {
	if x.Offer == nil {
		x.NoteOffer(b.offer(*x))
	}
	changes := len(x.Changes) > 0
	hasTask := slices.ContainsFunc(b.Tasks, func(t format.Task) bool { return t.SessionID == x.ID })
	told := b.Piece(x.Offer.Piece)
	// With the piece's edits in a stash, the work is on something else unless the words plainly say otherwise.
	atWork := (changes || hasTask || stoppedByHost(*x)) && (told == nil || !b.hasStash(*told))
	switch {
	case x.Offer.Piece != "" && continuesOffer(*x, atWork):
		b.join(x, x.Offer.Piece)
	case changes:
	case hasTask:
		b.joinAtWork(x, session.FileChange{At: x.UpdatedAt, Branch: x.Branch})
	case stoppedByHost(*x), manyPrompts(*x):
		b.beginOwn(x)
	case told != nil && told.Branch == x.Branch && !x.Scripted && !x.Handed:
		b.KeepAsides(told, remarks(*x))
	}
}

var hasStatement = phrase.Pattern(`[.!]\s+\S|[。！].`)

// remarks returns the prompts of a passing question that do more than ask, and so may be rules for the open work.
func remarks(x session.Session) []format.Words {
	var entries []format.Entry
	for _, prompt := range x.Prompts {
		if !trail.IsQuestion(prompt) || prompt != x.Goal && hasStatement().MatchString(prompt) { // its goal is told anyway
			entries = append(entries, format.Entry{Kind: format.PromptEntry, At: x.StartedAt, Text: prompt})
		}
	}
	return userWords(x.ID, entries)
}

// assignCutOff gives a piece to each session that has stopped in mid-turn or has made a plan.
func (b Board) assignCutOff(except string) {
	for i := len(b.Sessions) - 1; i >= 0; i-- {
		x := &b.Sessions[i]
		if x.Goal == "" || x.ID == except {
			continue
		}
		if x.Work != "" {
			b.splitIfCutOffAfterDone(x)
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

// splitIfCutOffAfterDone makes a piece of a request that came after its session's work was finished, and was cut off.
func (b Board) splitIfCutOffAfterDone(x *session.Session) {
	if p := b.Piece(x.Work); p != nil && p.Done() && x.UpdatedAt > p.DoneAt && b.cutOff(*x) {
		prompt, last := b.lastPrompt(*x, trail.StatesRequest), b.lastPrompt(*x, anyPrompt)
		acted := slices.ContainsFunc(b.entriesOf(*x), func(e format.Entry) bool {
			return prompt.At < e.At && e.At < last.At && acts(e)
		})
		// The request may have come before bach saw the merge, and the word to go ahead after it.
		if prompt.At > p.DoneAt || prompt.At > p.ChangedAt && last.At > p.DoneAt && stoppedByHost(*x) && !acted {
			b.splitAt(x, prompt.At, prompt.Text)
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

// OnlyGoesOn reports whether a first prompt says no more than to go on.
func OnlyGoesOn(prompt string) bool {
	return trail.AsksToGoOn(prompt) && !trail.StatesRequest(prompt) || trail.IsAssent(prompt)
}

// statesOwnRequest reports whether a prompt asks for something other than to go on.
func statesOwnRequest(prompt string) bool {
	return trail.StatesRequest(prompt) && prompt != phrase.CarryOn && !trail.AsksToGoOn(prompt)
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
	if p == nil || x.Scripted && !p.Scripted && !b.sentToGoOn(x, *p) || p.Done() && !x.Resumed {
		return new(session.Offer)
	}
	offer := &session.Offer{Piece: id, CutOff: b.status(*p) == CutOff, Files: b.uncommitted()[id]}
	for _, t := range b.OpenTasksOf(id) {
		offer.Tasks = append(offer.Tasks, t.UID)
	}
	return offer
}

// sentToGoOn reports whether a script was plainly started to go on with a person's piece: with its briefing, or with
// no other words after a usage limit.
func (b Board) sentToGoOn(x session.Session, p format.Piece) bool {
	sessions := b.sessionsOf(p.ID)
	return x.Resumed || x.Goal == phrase.CarryOn ||
		OnlyGoesOn(x.Goal) && len(sessions) > 0 && sessions[0].Stop == format.UsageLimit
}

// questionBefore returns the passing question that led when x began, or "".
func (b Board) questionBefore(x session.Session) string {
	if q := b.Session(b.leadingQuestion(x.ID)); q != nil && q.UpdatedAt <= x.StartedAt && (q.Scripted || !x.Scripted) {
		return q.ID
	}
	return ""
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
