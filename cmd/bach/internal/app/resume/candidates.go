package resume

import (
	"slices"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/model/work"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Candidate is a session whose transcript is in a host's own folders.
type Candidate struct {
	Session   string      `json:"session_id"`
	Host      string      `json:"host"`
	Branch    string      `json:"branch"`
	UpdatedAt format.Time `json:"updated_at"`
	Request   string      `json:"request"`
	State     work.Phase  `json:"state"` // of its piece; empty for a passing question
	Work      string      `json:"work"`
}

// Candidates returns the sessions that Resume could take in, newest first. It writes nothing.
func Candidates(p *project.Project) (all []Candidate, err error) {
	found, none := capture.Discover(p)
	for _, f := range found {
		feed, err := f.Skim(capture.Setting(p))
		if err != nil {
			p.Options.Warnf("skipping %s: %v", f.Path, err)
		}
		if feed == nil || p.Home.Rules.Silences(f.ID) {
			continue
		}
		entries := trail.Flatten([]trail.Record{feed.Event(f.ID, 0).Record})
		story := work.Story{Chapters: []format.Session{{Trail: entries}}}
		if request := story.Request(); request != "" {
			all = append(all, Candidate{
				Session: f.ID, Host: f.Host.Name, Branch: feed.Branch, UpdatedAt: f.UpdatedAt,
				Request: session.Capture(request),
			})
		}
	}
	if len(all) == 0 {
		return nil, none
	}
	for i := len(all) - 2; i >= 0; i-- {
		if all[i].Request == phrase.CarryOn { // bach wrote that prompt, so show the request that it continued
			all[i].Request = all[i+1].Request
		}
	}
	quiet := *p
	quiet.Options.Warn = nil // the loop above has given the same warnings
	takeIn := func(t *txn.Tx) error {
		t.TakeIn(found)
		return nil
	}
	return all, txn.Peek(&quiet, txn.Options{Arrive: takeIn, Audience: txn.ToCaller}, func(t *txn.Tx) error {
		for _, s := range t.Board().Summaries() {
			for i := range all {
				if slices.Contains(s.Sessions, all[i].Session) {
					all[i].State, all[i].Work = s.State, s.ID
				}
			}
		}
		return nil
	})
}
