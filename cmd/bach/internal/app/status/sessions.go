package status

import (
	"errors"
	"slices"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// Sessions returns the sessions of all lines, this one's first, and the ID of the one that commands act for.
func Sessions(p *project.Project) (records []format.Session, current string, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) error {
		current = p.Actor(t.State)
		for _, line := range t.Lines() {
			for _, x := range line.State.Sessions {
				if !slices.ContainsFunc(records, func(r format.Session) bool { return r.ID == x.ID }) {
					records = append(records, x.Session)
				}
			}
		}
		return nil
	})
	return records, current, err
}

// Trail returns the record of the session whose ID starts with prefix, with its
// trail. Without a prefix it is the session that the briefing leads with.
func Trail(p *project.Project, prefix string) (record format.Session, err error) {
	err = txn.View(p, txn.Options{KeepTranscripts: true, Audience: txn.ToCaller}, func(t *txn.Tx) error {
		if prefix == "" {
			lead := t.Story(work.Viewer{Session: t.Caller()}).Lead()
			hasGoal := func(x session.Session) bool { return x.Goal != "" }
			if i := slices.IndexFunc(t.State.Sessions, hasGoal); lead == nil && i >= 0 {
				lead = &t.State.Sessions[i].Session
			}
			if lead == nil {
				return errors.New("no session has recorded anything yet; see bach help hooks install")
			}
			prefix = lead.ID
		}
		x, err := snapshot.FindSession(t, prefix)
		if errors.Is(err, session.ErrNoSession) { // it may never have been taken in
			found, _ := capture.Discover(p) // with no transcripts, err stands
			if found, id, unknown := capture.Pick(t.State.SessionIDs(), found, prefix); unknown == nil {
				t.TakeIn(found)
				x, err = snapshot.FindSession(t, id)
			}
		}
		if err != nil {
			return err
		}
		snapshot.WarnOfOthers(t)
		x.Summarise(t.Trails.Whole(x))
		record = x.Session
		record.Trail, record.TrailBefore = t.Trails.Whole(x), t.Project.Folder().Trail(x.Session).TrailBefore
		if !record.TrailBefore.IsZero() {
			p.Options.Warnf("the earlier part of this trail has not arrived; finish the copy or the sync")
		}
		return nil
	})
	return record, err
}
