package project

import (
	"cmp"
	"io/fs"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/storage/store"
)

// RedactLive applies rules to all files but the snapshots. The caller has the lock.
func (p *Project) RedactLive(rules redact.Rules, dryRun bool) ([]store.Match, error) {
	h, dir := *p.Home, p.Logs()
	h.Rules, dir.Rules = rules, rules
	matches, err := dir.Redact(dryRun)
	keep := func(match store.Match, problem error) {
		err = cmp.Or(err, problem)
		if match.File != "" {
			matches = append(matches, match)
		}
	}
	for _, dir := range p.Dirs() {
		keep(store.Match{}, dir.Walk(func(file disk.File, _ fs.FileInfo) error {
			keep(scrub(file, rules, dryRun))
			return nil
		}))
	}
	for _, line := range append(h.OtherLines(), h.Line) {
		keep(h.In(line).redactState(dryRun))
	}
	journals, problem := p.journalStores(Access(!dryRun))
	err = cmp.Or(err, problem)
	for _, j := range journals {
		j.Rules = rules
		changed, problem := j.Redact()
		err = cmp.Or(err, problem)
		for _, path := range changed {
			matches = append(matches, store.Match{File: path, Within: []string{"a checkpoint"}})
		}
	}
	return matches, err
}

// scrub redacts a file as its kind's Scrub says, unless that is left to the package that owns it.
func scrub(file disk.File, rules redact.Rules, dryRun bool) (store.Match, error) {
	if file.Kind.Scrub != disk.InPlace && file.Kind.Scrub != disk.Removed {
		return store.Match{}, nil
	}
	match, err := store.RedactFile(file, rules, dryRun || file.Kind.Scrub == disk.Removed)
	if file.Kind.Scrub == disk.Removed && match.File != "" && !dryRun {
		match.Left, err = "", file.Remove()
	}
	return match, err
}

// redactState rewrites the state through ReadState, so that items which were saved still count
// as saved. A damaged state is masked as text.
func (h *Home) redactState(dryRun bool) (store.Match, error) {
	s, stored, damage := h.ReadState()
	match, err := store.RedactFile(h.StateFile(), h.Rules, dryRun || damage == nil)
	if err == nil && damage == nil && !dryRun && match.File != "" {
		_, err = h.WriteState(s, stored, func() error { return nil })
	}
	return match, err
}
