package txn

import (
	"cmp"
	"iter"
	"os"
	"slices"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn/capture"
	"bach/format"
)

// TakeIn reads the newest transcripts and those that are named, oldest first, so that each
// session's piece is decided as it would have been at the time.
func (t *Tx) TakeIn(found []host.Found, named ...host.Found) {
	const maxTranscripts, maxBytes = 20, 64 << 20
	var chosen []host.Found
	size := int64(0)
	own := capture.CallerAmong(t.Project, found)
	for i, f := range found {
		isCaller := i == own && (len(found) > 1 || t.Project.Host != "")
		if isCaller || slices.ContainsFunc(named, func(other host.Found) bool { return other.ID == f.ID }) {
			continue
		}
		if len(chosen) == maxTranscripts || size > maxBytes && len(chosen) >= 3 {
			break
		}
		if info, err := os.Stat(f.Path); err == nil {
			size += info.Size()
		}
		chosen = append(chosen, f)
	}
	chosen = append(chosen, named...)
	slices.SortStableFunc(chosen, func(a, b host.Found) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	for _, f := range slices.Backward(chosen) {
		t.takeIn(f, slices.Contains(named, f))
		// Also if its hooks have reported all of it: the next session may go on with what it left.
		t.line.decide(work.Audience{MarkCutOff: true, Except: t.Caller()})
	}
}

// TakeInto reads the transcripts, and makes each session that has no piece yet part of this one.
func (t *Tx) TakeInto(found []host.Found, piece string) {
	for _, f := range found {
		t.takeIn(f, true)
		if x := t.State.Session(f.ID); x != nil {
			t.Board().JoinOrBegin(x, piece)
		}
	}
}

// takeIn records what is new in a transcript, if a user has spoken in it.
func (t *Tx) takeIn(f host.Found, named bool) {
	news, known := t.line.readTranscript(f), t.State.Session(f.ID)
	e := session.Event{Kind: session.Read, Host: f.Host.Name, Session: f.ID}
	if news != nil {
		e = capture.Event(t.Project, f.ID, news)
	}
	// One that has left the state, and has nothing new, stays out.
	rules := t.Project.Home.Rules
	samePath := known != nil && known.Transcript == rules.Text(f.Path)
	if rules.Silences(f.ID) || news == nil && (known == nil && !named || samePath) {
		return
	}
	records, _ := t.Trails.records(f.ID)
	entries := trail.Flatten(append(records, e.Record))
	if !slices.ContainsFunc(entries, trail.FromUser) {
		return
	}
	e.At, e.Transcript = min(f.UpdatedAt, t.Project.Now()), f.Path
	t.line.recordReading(e)
	if x := t.State.Session(f.ID); x != nil {
		x.Summarise(entries)
		if news != nil {
			t.State.SortSession(x.ID)
		}
	}
}

// Untaken yields, with their steps, the project's sessions since a time that bach has no log of.
func (t *Tx) Untaken(since format.Time) iter.Seq2[session.Session, []*trail.Item] {
	return func(yield func(session.Session, []*trail.Item) bool) {
		found, _ := capture.Discover(t.Project)
		for _, f := range found {
			if f.UpdatedAt < since || t.Project.Home.Rules.Silences(f.ID) || t.Trails.cursor(f.ID).Size > 0 {
				continue
			}
			news := t.line.readTranscript(f)
			if news == nil {
				continue
			}
			steps := trail.Sum([]trail.Record{news.Event(f.ID, 0).Record}).Steps()
			x := format.Session{ID: f.ID, Host: f.Host.Name, Branch: news.Branch, UpdatedAt: f.UpdatedAt}
			if !yield(session.Session{Session: x, Transcript: f.Path}, steps) {
				return
			}
		}
	}
}
