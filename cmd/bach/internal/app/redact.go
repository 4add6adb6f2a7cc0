package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/redact"
	"bach/cmd/bach/internal/session"
	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/worktree"
	"bach/format"
	"bach/index"
)

// Redacted is the outcome of a redaction.
type Redacted struct {
	Snapshots int           `json:"snapshots"` // rewritten, those in the trash too
	Remaining int           `json:"remaining"` // files that may still hold the text
	Places    []store.Place `json:"places"`

	Session string `json:"session_id,omitempty"`
}

// Redact takes text back, or all that the session whose ID starts with from has recorded.
func (p *Project) Redact(text, from string, dryRun bool) (r Redacted, err error) {
	var rule redact.Rule
	if from == "" {
		rule, err = redact.ForText(text)
	} else {
		rule.Session, err = p.anySession(from)
	}
	if r.Session = rule.Session; err != nil || dryRun && !p.Home.Exists {
		return r, err
	}
	if dryRun {
		r.Places, err = p.matches(rule)
	} else {
		r.Places, err = p.addRule(rule, text)
		p.redactNeighbours()
	}
	for _, place := range r.Places {
		if place.Left != "" {
			r.Remaining++
		} else if place.ID != 0 {
			r.Snapshots++
		}
	}
	return r, err
}

// redactNeighbours reaches the work trees that have a .bach of their own, as with
// init --git. They find the rule in the backup that they share.
func (p *Project) redactNeighbours() {
	if p.GitRoot == "" {
		return
	}
	below, _ := filepath.Rel(p.GitRoot, p.Root)
	for _, c := range worktree.Checkouts(p.GitRoot) {
		if q := find(filepath.Join(c.Root, below), p.opts); q.Home.Path != p.Home.Path {
			q.Drain()
		}
	}
}

func (p *Project) matches(rule redact.Rule) ([]store.Place, error) {
	h := *p.Home
	h.Rules = redact.Rules{rule}
	live, err := h.Redact(true)
	if err != nil {
		return nil, err
	}
	stored, err := ask(p, func(st *store.Store) ([]store.Place, error) { return st.Matches(h.Rules) })
	return append(live, stored...), err
}

func (p *Project) addRule(rule redact.Rule, text string) ([]store.Place, error) {
	if err := p.Home.Create(); err != nil {
		return nil, err
	}
	release, err := p.Home.Lock(p.opts.Patience())
	if err != nil {
		return nil, err
	}
	defer release()
	t := p.newTx(nil)
	defer t.close()
	if _, err := t.store(); err != nil { // before the rule, so that mending the index leaves all to be counted
		return nil, err
	}
	if rules, _ := p.Folder().Rules(); !rules.Covers(rule, text) {
		if err := p.Folder().AddRule(p.opts.Disk, rule); err != nil {
			return nil, err
		}
	}
	p.Home.Rules, _ = p.Folder().Rules()
	places, err := t.applyRules()
	if err != nil {
		return nil, fmt.Errorf("the redaction stopped, and running it again finishes it: %w", err)
	}
	return places, nil
}

// applyRules masks all that this machine holds. The live files go first, as they are few.
func (t *tx) applyRules() ([]store.Place, error) {
	live, err := t.Home.Redact(false)
	if err = cmp.Or(err, t.Home.TrackRedactions()); err != nil {
		return nil, err
	}
	st, err := t.store()
	if err != nil {
		return nil, err
	}
	stored, err := st.Redact()
	return append(live, stored...), err
}

// applyNewRules sees to redactions that have arrived, or that a crash left unfinished.
func (t *tx) applyNewRules() {
	var pending bool
	if t.Home.Rules, pending = t.Folder().Rules(); !pending {
		return
	}
	places, err := t.applyRules()
	if t.close(); err != nil {
		t.opts.Warnf("a redaction is not yet applied everywhere: %v", err)
		t.finishLater(err)
	} else if len(places) > 0 {
		t.opts.Noticef("applied a redaction to %s", phrase.Count(len(places), "file"))
	}
}

// anySession returns the ID that starts with prefix, even if only old snapshots have it.
func (p *Project) anySession(prefix string) (id string, err error) {
	err = p.rehearse(func(t *tx) (err error) {
		if id, _, err = t.findSession(prefix); err == nil || !p.Home.Exists {
			return err
		}
		st, openErr := t.store()
		if openErr != nil {
			return openErr
		}
		old := new(session.State)
		rows, _ := st.Find(index.Query{})
		for _, row := range rows {
			if entry, err := st.Read(row); err == nil {
				for _, x := range entry.Snapshot.Summary.Sessions {
					if old.Session(x.ID) == nil && strings.HasPrefix(x.ID, prefix) {
						old.Sessions = append(old.Sessions, session.Session{Session: format.Session{ID: x.ID}})
					}
				}
			}
		}
		if len(old.Sessions) > 0 {
			id, err = old.ExpandSession(prefix)
		}
		return err
	})
	return id, err
}
