package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
)

// Redacted is the outcome of a redaction.
type Redacted struct {
	Snapshots int           `json:"snapshots"` // rewritten, those in the trash too
	Remaining int           `json:"remaining"` // files that may still hold the text
	Places    []store.Match `json:"places"`

	Session string `json:"session_id,omitempty"`

	Rule redact.Rule `json:"-"`
}

// Redact removes text from the live states and the snapshots or, if from is not empty, all that the session
// whose ID starts with from has recorded.
func Redact(p *project.Project, text, from string) (r Redacted, err error) {
	var rule redact.Rule
	if from == "" {
		rule, err = redact.ForText(text, spellings(p, strings.TrimSpace(text))...)
	} else {
		rule.Session, err = sessionID(p, from)
	}
	r.Session, r.Rule = rule.Session, rule
	if err != nil || p.DryRun() && !p.Home.Exists {
		return r, err
	}
	var places []store.Match
	if p.DryRun() {
		places, err = matchesOf(p, rule)
	} else {
		places, err = addRule(p, rule, text)
	}
	r.Add(places...)
	return r, err
}

// Add adds places to the outcome. A file that could not be redacted is listed once.
func (r *Redacted) Add(places ...store.Match) {
	left := map[string]bool{}
	for _, place := range r.Places {
		left[place.File] = left[place.File] || place.Left != ""
	}
	for _, place := range places {
		switch {
		case place.File == "" || left[place.File]:
			continue
		case place.Left != "":
			r.Remaining, left[place.File] = r.Remaining+1, true
		case place.ID != 0:
			r.Snapshots++
		}
		r.Places = append(r.Places, place)
	}
}

func matchesOf(p *project.Project, rule redact.Rule) ([]store.Match, error) {
	rules := redact.Rules{rule}
	live, err := p.RedactLive(rules, true)
	if err != nil {
		return nil, err
	}
	stored, err := project.Query(p, func(st *store.Store) ([]store.Match, error) { return st.Matches(rules) })
	return append(live, stored...), err
}

func addRule(p *project.Project, rule redact.Rule, text string) ([]store.Match, error) {
	return txn.Redact(p, func() error {
		if rules, _ := p.Folder().Rules(); rules.Covers(rule, text) {
			return nil
		}
		return p.Folder().AddRule(rule)
	})
}

func sessionID(p *project.Project, prefix string) (id string, err error) {
	err = txn.View(p, txn.Options{}, func(t *txn.Tx) error {
		if whole, _, isPiece := strings.Cut(prefix, "+"); isPiece && t.State.Session(prefix) == nil {
			return fmt.Errorf("%s is a piece of work, and only a whole session can be removed; its session is %s",
				prefix, whole)
		}
		x, err := FindSession(t, prefix)
		if errors.Is(err, session.ErrNoSession) { // a piece may have its words, and nothing else
			var past []string
			for _, piece := range t.State.Work {
				past = append(past, piece.Past...)
			}
			if kept, unknown := session.ExpandID(past, prefix); unknown == nil {
				x.ID, err = kept, nil
			}
		}
		if id = x.ID; err == nil && !strings.HasPrefix(id, prefix) {
			return fmt.Errorf("%s is a piece of work, and only a whole session can be removed; its latest session is %s",
				prefix, phrase.ShortSession(id))
		}
		return err
	})
	return id, err
}

// spellings returns the forms in which bach stores a text that has paths in it: relative to the project in a
// trail, and anonymised in a hand-off.
func spellings(p *project.Project, text string) []string {
	all := []string{p.Anonymiser()(text)}
	for _, root := range []string{p.Root, cmp.Or(p.GitRoot, p.Root)} {
		all = append(all, strings.ReplaceAll(text, root+string(filepath.Separator), ""))
	}
	// The project's or the home folder's own path shrinks to a placeholder, which would match too much.
	return slices.DeleteFunc(all, func(other string) bool { return other == text || other == phrase.Machine })
}
