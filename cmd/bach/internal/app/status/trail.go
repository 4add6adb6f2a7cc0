package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A TrailQuery picks steps of a session.
type TrailQuery struct {
	Session string // the start of its ID; empty for the one that the briefing leads with
	Step    int    // if not 0, only this one, whole
	Last    int    // if not 0, only so many
	Grep    string
}

// A TrailView is a session's record with the steps that were asked for.
type TrailView struct {
	format.Session
	Steps int `json:"steps"` // how many it has in all
	// Notice says why one step is not shown whole.
	Notice string `json:"notice,omitempty"`
	// Unfinished means that its last turn has not ended, and that its last step is shown.
	Unfinished bool `json:"-"`
}

// Trail answers a query. What it reads from the transcript is not stored.
func Trail(p *project.Project, q TrailQuery) (view TrailView, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true, Audience: txn.ToCaller}, func(t *txn.Tx) error {
		transcripts := capture.DiscoverOnce(t.Project)
		x, err := findSession(t, q.Session, transcripts)
		if err != nil {
			return err
		}
		snapshot.WarnOfOthers(t)
		steps := t.Trails.Steps(x)
		entries := trail.NumberedEntries(steps)
		x.Summarise(entries)
		view = TrailView{Session: x.Session, Steps: len(steps)}
		if view.TrailBefore = p.Folder().Trail(x.Session).TrailBefore; !view.TrailBefore.IsZero() {
			p.Options.Warnf("the earlier part of this trail has not arrived; finish the copy or the sync")
		}
		if q.Step > len(steps) {
			return fmt.Errorf("session %s has no step %d; it has %s", phrase.ShortSession(x.ID), q.Step,
				phrase.Count(len(steps), "step"))
		}
		if view.Trail = q.pick(entries); q.Step > 0 {
			view.Notice = complete(p, x, transcripts, *steps[q.Step-1], &view.Trail[0])
		}
		n := len(view.Trail)
		view.Unfinished = n > 0 && view.Trail[n-1].Step == len(steps) && trail.Ending(entries).Kind == ""
		return nil
	})
	return view, err
}

func (q TrailQuery) pick(entries []format.Entry) []format.Entry {
	if q.Step > 0 {
		return slices.Clone(entries[q.Step-1 : q.Step])
	}
	if q.Grep != "" {
		entries = slices.DeleteFunc(slices.Clone(entries), func(e format.Entry) bool {
			text := strings.Join([]string{e.About, e.Commit, e.Text, e.Path, e.Output}, "\n")
			return phrase.Find(phrase.Fold(text), phrase.Fold(q.Grep)) < 0
		})
	}
	if q.Last > 0 {
		return entries[max(0, len(entries)-q.Last):]
	}
	return entries
}

// complete fills e in from the transcript, and returns why it could not, or "".
func complete(
	p *project.Project, x session.Session, transcripts func() []host.Found, step trail.Item, e *format.Entry,
) (notice string) {
	lacking := "Its output is not shown: "
	if !host.HasOutput(*e) {
		if lacking = "It is shown as bach has kept it: "; !trail.IsClipped(*e) {
			return ""
		}
	}
	transcript, err := capture.Transcript(p, x, transcripts)
	if err == nil && transcript.Host.Terse && host.HasOutput(*e) {
		err = fmt.Errorf("%s keeps none", transcript.Host.Title)
	}
	var detail host.Detail
	if err == nil {
		detail, err = capture.DetailOf(p, transcript, step)
	}
	if err != nil {
		return lacking + err.Error() + "."
	}
	if trail.IsClipped(*e) {
		e.Text = cmp.Or(detail.Text(), e.Text)
	}
	if !host.HasOutput(*e) {
		return ""
	}
	if e.Kind == format.CallEntry || e.Kind == format.ActEntry {
		e.Text = cmp.Or(detail.Arguments(), e.Text)
	}
	output, withheld := detail.Output()
	switch {
	case withheld != "":
		e.Output = ""
		return "Its output is withheld, as " + withheld + "."
	case output == "" && e.Output == "":
		return "The agent's transcript has no output for it."
	}
	if e.Output = cmp.Or(output, e.Output); len(output) > host.LongestShown*3/4 && strings.Contains(output, phrase.Gap) {
		return "Its middle is cut; bach search --output finds words in it."
	}
	return ""
}

func findSession(t *txn.Tx, prefix string, transcripts func() []host.Found) (session.Session, error) {
	if prefix == "" {
		var lead *format.Session
		if len(t.State.Sessions) > 1 { // else there is nothing to choose
			lead = t.Story(work.Viewer{Session: t.Caller()}).Lead()
		}
		hasGoal := func(x session.Session) bool { return x.Goal != "" }
		if i := slices.IndexFunc(t.State.Sessions, hasGoal); lead == nil && i >= 0 {
			lead = &t.State.Sessions[i].Session
		}
		if lead != nil {
			prefix = lead.ID
		} else if found := transcripts(); len(found) > 0 {
			prefix = found[0].ID
		} else {
			return session.Session{}, errors.New("no session has recorded anything yet; see bach help hooks install")
		}
	}
	x, err := snapshot.FindSession(t, prefix)
	if errors.Is(err, session.ErrNoSession) { // it may never have been taken in
		if found, id, unknown := capture.Pick(t.State.SessionIDs(), transcripts(), prefix); unknown == nil {
			t.TakeIn(nil, found...)
			return snapshot.FindSession(t, id)
		}
	}
	return x, err
}
