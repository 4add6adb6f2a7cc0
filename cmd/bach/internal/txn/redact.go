package txn

import (
	"fmt"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
)

// Redact calls add, which makes a rule stand, and then masks all that this machine holds. It returns
// the places that have changed. The state need not be readable.
func Redact(p *project.Project, add func() error) (places []store.Match, err error) {
	t := begin(p, Options{})
	err = t.locked(func() error {
		if _, err := t.Store(); err != nil { // before the rule, so that mending the index leaves all to be counted
			return err
		}
		if err := add(); err != nil {
			return err
		}
		p.Home.Rules, _ = p.Folder().Rules()
		if places, err = t.applyRules(); err != nil {
			return fmt.Errorf("the redaction stopped, and running it again finishes it: %w", err)
		}
		return nil
	})
	return places, err
}

// applyRules masks the live files first, as they are few.
func (t *Tx) applyRules() ([]store.Match, error) {
	live, err := t.Project.RedactLive(t.Project.Home.Rules, false)
	if err != nil {
		return nil, err
	}
	st, err := t.Store()
	if err != nil {
		return nil, err
	}
	stored, err := st.Redact()
	return append(live, stored...), err
}

// applyNewRules sees to redactions that have arrived, or that a crash left unfinished.
func (t *Tx) applyNewRules() {
	p := t.Project
	if p.Home.Rules, p.RulesPending = p.Folder().Rules(); !p.RulesPending {
		return
	}
	defer t.close()
	if st, err := t.Store(); err == nil && st.RulesApplied() { // a save was under way when they were looked at
		return
	}
	if places, err := t.applyRules(); err != nil {
		p.Options.Warnf("a redaction is not yet applied everywhere: %v", err)
		p.FinishLater(err)
	} else if len(places) > 0 {
		p.Options.Noticef("applied a redaction to %s", phrase.Count(len(places), "file"))
	}
}

// ApplyArrivedRules opens a transaction if a redaction is waiting. What goes wrong is warned of.
func ApplyArrivedRules(p *project.Project) {
	if p.Home.Exists && p.RulesPending {
		Refresh(p)
	}
}
