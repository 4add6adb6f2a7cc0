package project

import (
	"cmp"
	"io/fs"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/tree/checkpoint"
)

// RedactLive applies rules to all files but the snapshots. The caller has the lock.
func (p *Project) RedactLive(rules redact.Rules, dryRun bool) ([]store.Match, error) {
	h, dir := *p.Home, p.Logs()
	h.Rules, dir.Rules = rules, rules
	places, err := dir.Redact(dryRun)
	keep := func(place store.Match, problem error) {
		err = cmp.Or(err, problem)
		if place.File != "" {
			places = append(places, place)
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
	for _, dir := range p.WorkTreeDirs() {
		changed, problem := checkpoint.Redact(dir, rules, dryRun)
		err = cmp.Or(err, problem)
		for _, path := range changed {
			places = append(places, store.Match{File: path, Within: []string{"a checkpoint"}})
		}
	}
	return places, err
}

// scrub does to a file what the table says, unless that is for its owner to do.
func scrub(file disk.File, rules redact.Rules, dryRun bool) (store.Match, error) {
	if file.Kind.Scrub != disk.InPlace && file.Kind.Scrub != disk.Removed {
		return store.Match{}, nil
	}
	place, err := store.RedactFile(file, rules, dryRun || file.Kind.Scrub == disk.Removed)
	if file.Kind.Scrub == disk.Removed && place.File != "" && !dryRun {
		place.Left, err = "", file.Remove()
	}
	return place, err
}

// redactState goes by way of the state where it can, which keeps what was saved so.
func (h *Home) redactState(dryRun bool) (store.Match, error) {
	s, stored, damage := h.ReadState()
	place, err := store.RedactFile(h.StateFile(), h.Rules, dryRun || damage == nil)
	if err == nil && damage == nil && !dryRun && place.File != "" {
		_, err = h.WriteState(s, stored, func() error { return nil })
	}
	return place, err
}
