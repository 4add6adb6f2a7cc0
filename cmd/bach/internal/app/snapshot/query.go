package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/shell"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn/capture"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A query finds the passages of a time that have all of its words, in lower case.
type query struct {
	words        []string
	since, until format.Time
	output       bool
	// hash is set if the only word may be a commit's, and subject if git knows that commit. The subject finds a commit
	// that printed nothing, or that a rebase has given another hash.
	hash, subject string
	transcripts   func() []host.Found
	unsearched    map[string]error // the sessions whose output could not be read, and why
}

func newQuery(p *project.Project, wanted SearchQuery) query {
	q := query{
		words: strings.Fields(phrase.Fold(wanted.Text)), since: wanted.Since, until: wanted.Until,
		output: wanted.Output, transcripts: capture.DiscoverOnce(p), unsearched: map[string]error{},
	}
	if len(q.words) == 1 && len(q.words[0]) >= 7 && strings.Trim(q.words[0], "0123456789abcdef") == "" {
		q.hash, q.subject = q.words[0], p.Subject(q.words[0], p.Options.GitLimit)
	}
	return q
}

func (q query) hasWords(text string) bool {
	text = phrase.Fold(text)
	return !slices.ContainsFunc(q.words, func(word string) bool { return phrase.Find(text, word) < 0 })
}

func (q query) isInTime(at format.Time) bool { return at >= q.since && (q.until == 0 || at <= q.until) }

func (q query) finds(p passage) bool {
	kind := format.EntryKind(p.kind)
	switch {
	case !q.isInTime(p.at):
		return false
	case len(q.words) == 0:
		return kind == format.PromptEntry && p.text != format.Saved || kind == format.CommitEntry
	case q.hash != "" && kind == format.CommitEntry:
		return strings.HasPrefix(q.hash, p.commit) || q.subject != "" && p.text == p.commit+" "+q.subject ||
			q.hasWords(p.text)
	case q.subject != "" && kind == format.CommandEntry && strings.Contains(p.text, q.subject):
		return shell.Parse(p.text).Runs("git", " commit ")
	}
	return q.hasWords(p.text)
}

func (q query) filter(all []passage) []passage {
	return slices.DeleteFunc(all, func(p passage) bool { return !q.finds(p) })
}

// inOutput returns the outputs of a session's tools that have the words, latest first, if its transcript is here.
func (q query) inOutput(p *project.Project, x session.Session, steps []*trail.Item) (hits []passage) {
	if len(q.words) == 0 || len(steps) == 0 || x.UpdatedAt < q.since {
		return nil
	}
	transcript, err := capture.Transcript(p, x, q.transcripts)
	if err != nil { // as for most sessions of another machine
		q.unsearched[x.ID] = err
		return nil
	}
	err = capture.Reveal(p, transcript, "", func(it trail.Item, d host.Detail) bool {
		if !host.HasOutput(it.Entry) || !q.isInTime(cmp.Or(it.At, x.UpdatedAt)) {
			return true
		}
		if text := d.Find(q.hasWords, q.words); text != "" {
			// What the trail lacks, as a step that was rewound, is no part of the session.
			i := slices.IndexFunc(steps, func(step *trail.Item) bool { return capture.IsStep(*step, it) })
			if i >= 0 && !q.hasWords(steps[i].Output) {
				hits = append(hits, passage{kind: "output", session: x.ID, text: text, at: steps[i].At, step: i + 1})
			}
		}
		return true
	})
	if err != nil {
		p.Options.Warnf("the output of session %s could not be searched: %v", phrase.ShortSession(x.ID), err)
	}
	slices.Reverse(hits)
	return hits
}
