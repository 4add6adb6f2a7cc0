package journal

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format/durable"
)

// Redact drops the files whose names or contents the store's rules match, and masks the prompts, commands and
// branches. It returns the files that it changes, or would change if the store is read-only.
func (s *Store) Redact() (changed []string, err error) {
	if !s.ReadOnly {
		release, err := s.File(disk.JournalLock).Lock(10 * time.Second)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	redactLog := func() ([]string, error) { return s.redactLog(len(changed) > 0) }
	for _, step := range []func() ([]string, error){s.redactContents, redactLog, s.redactHeld} {
		files, err := step()
		if err = cmp.Or(err, s.Clone.Disk.Err()); err != nil {
			return nil, err
		}
		changed = append(changed, files...)
	}
	return changed, nil
}

// redactContents also drops those that cannot be searched, being damaged or sealed with a key that is not here.
func (s *Store) redactContents() (changed []string, err error) {
	for _, shelf := range s.shelves() {
		sums, err := shelf.List()
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			if _, data, err := shelf.Get(sum); err != nil || s.Rules.InFile(data) {
				changed = append(changed, shelf.File(sum))
			}
		}
	}
	for _, sum := range s.sealedSums() {
		if data, opened := s.unsealed(sum); !opened || s.Rules.InFile(data) {
			changed = append(changed, s.sealedFile(sum).Path)
		}
	}
	if err := s.Key.Err(); err != nil {
		return nil, err
	}
	for i := 0; i < len(changed) && !s.ReadOnly && err == nil; i++ {
		err = s.Clone.Disk.Remove(changed[i]) // which refuses if a content could not be read
	}
	return changed, err
}

// redactLog also masks the cache. With reread, the next hook reads all files again, as some contents have gone.
func (s *Store) redactLog(reread bool) (changed []string, err error) {
	var log []byte
	for r := range (&Journal{Store: s}).records(0) {
		r.mask(s.Rules)
		line, _ := r.Line() // it has just been decoded
		log = append(log, line...)
	}
	file, cache := s.File(disk.Journal), s.File(disk.Latest)
	cached, err := cache.Read()
	if err != nil && !durable.Absent(err) {
		return nil, err
	}
	var l latest
	isSound := unmarshal(cached, &l) == nil && l.LogSize == file.Size()
	l.mask(s.Rules)
	for name, v := range l.Files {
		v.Racy = v.Racy || reread && !s.ReadOnly
		l.Files[name] = v
	}
	masked, _ := marshal(l) // it has just been decoded
	if bytes.Equal(log, s.log()) && (len(cached) == 0 || bytes.Equal(masked, cached)) {
		return nil, nil
	}
	if changed = []string{file.Path}; s.ReadOnly {
		return changed, nil
	}
	if err := cmp.Or(cache.Remove(), file.Write(log)); err != nil || !isSound { // the log stands in for the cache
		return changed, err
	}
	l.LogSize = int64(len(log))
	masked, _ = marshal(l)
	return changed, cache.Overwrite(masked)
}

func (s *Store) redactHeld() (changed []string, err error) {
	masked, differs := edits.MaskHeld(s.HeldRecord(), s.Rules)
	if !differs {
		return nil, nil
	}
	if !s.ReadOnly {
		err = s.File(disk.Held).Write(masked)
	}
	return []string{s.File(disk.Held).Path}, err
}

// mask takes out of a record all that the rules match.
func (r *Record) mask(rules redact.Rules) {
	if len(rules) == 0 {
		return
	}
	if r.About = rules.Text(r.About); rules.Silences(r.Session) || len(r.Turns) > 1 && rules.SilenceAny() {
		r.About = ""
	}
	r.Commits.mask(rules)
	r.Set, r.Lost = withoutMatches(rules, r.Set), withoutMatches(rules, r.Lost)
	lists := []*[]string{&r.Unset, &r.Changed, &r.Brought, &r.Replaced}
	for i := range r.Undone {
		lists = append(lists, &r.Undone[i].Back, &r.Undone[i].Out)
	}
	for _, list := range lists {
		*list = slices.DeleteFunc(slices.Clone(*list), rules.Match)
	}
	if r.Held != nil {
		r.Held.Mask(rules)
	}
}

func (c *Commits) mask(rules redact.Rules) {
	c.Branch, c.Submodules = rules.Text(c.Branch), withoutMatches(rules, c.Submodules)
}

func (l *latest) mask(rules redact.Rules) {
	if len(rules) == 0 {
		return
	}
	l.Commits.mask(rules)
	l.Files, l.Editing, l.Root = withoutMatches(rules, l.Files), withoutMatches(rules, l.Editing), rules.Text(l.Root)
	l.Removed, l.Unwatched = withoutMatches(rules, l.Removed), slices.DeleteFunc(l.Unwatched, rules.Match)
	l.Parked = slices.DeleteFunc(l.Parked, func(p Parked) bool { return rules.Match(p.Path) })
	for i := range l.Stashes {
		l.Stashes[i].Branch = rules.Text(l.Stashes[i].Branch)
	}
	for _, calls := range []map[string]running{l.Running, l.Editing} {
		for key, r := range calls {
			if r.About = rules.Text(r.About); rules.Silences(r.Session) {
				r.About = ""
			}
			r.Targets = slices.DeleteFunc(slices.Clone(r.Targets), rules.Match)
			calls[key] = r
		}
	}
}

func withoutMatches[V any](rules redact.Rules, byName map[string]V) map[string]V {
	byName = maps.Clone(byName)
	maps.DeleteFunc(byName, func(name string, _ V) bool { return rules.Match(name) })
	return byName
}
