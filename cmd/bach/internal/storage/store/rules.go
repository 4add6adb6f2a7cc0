package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
)

// ruleFiles are the contents of rules, by their hashes. A rule's file never changes. A copy
// in .bach keeps it in force when a branch switch removes the original.
type ruleFiles map[format.Hash]ruleFile

type ruleFile struct {
	redact.Rule
	data []byte
}

// read adds the rules in dir, except any that is only partly copied.
func (files ruleFiles) read(dir disk.Dir, kind *disk.Kind) ruleFiles {
	passes := files.passes()
	for _, h := range dir.Hashes(kind) {
		if _, known := files[h]; known {
			continue
		}
		file := dir.File(kind, h.String())
		r := ruleFile{data: file.Content()}
		if format.Sum(r.data) != h || json.Unmarshal(r.data, &r.Rule) != nil {
			continue
		}
		if r.SortForms(); passes+r.Passes() > redact.MostPasses {
			file.Reject(errManyRules.Error())
		} else {
			files[h], passes = r, passes+r.Passes()
		}
	}
	return files
}

var errManyRules = errors.New("the redactions would be over their limit with it, and take too long to apply")

func (files ruleFiles) passes() (sum int) {
	for _, r := range files {
		sum += r.Passes()
	}
	return sum
}

func (files ruleFiles) rules() (rules redact.Rules) {
	for _, r := range files {
		rules = append(rules, r.Rule)
	}
	return rules
}

// write adds to dir those that it lacks.
func (files ruleFiles) write(dir disk.Dir, kind *disk.Kind) error {
	batch, there := dir.Disk.Batch(), ruleFiles{}.read(dir, kind)
	for h, r := range files {
		if _, has := there[h]; !has {
			if err := batch.WriteFile(dir.File(kind, h.String()).Path, r.data); err != nil {
				return fmt.Errorf("write a redaction: %w", err)
			}
		}
	}
	return batch.Commit()
}

// A ruleCache has the rules as they were last read, and the signatures that their directories had before that.
type ruleCache struct {
	sync.Mutex
	signatures []signature
	files      ruleFiles
}

// ruleFiles reads the rules only if one of their directories has changed.
func (f Folder) ruleFiles() ruleFiles {
	type source struct {
		dir  disk.Dir
		kind *disk.Kind
	}
	var sources []source
	if !f.bare() { // first, so that new rules cannot push them over the limit
		sources = append(sources, source{f.home, disk.KeptRule})
	}
	for _, folder := range f.withBackup() {
		sources = append(sources, source{folder.dir, disk.Rule})
	}
	var signatures []signature
	for _, s := range sources {
		signatures = append(signatures, signatureOf(s.dir.File(s.kind).Path))
	}
	cache := f.ruleCache
	cache.Lock()
	defer cache.Unlock()
	if !slices.Equal(signatures, cache.signatures) || slices.Contains(signatures, 0) {
		cache.signatures, cache.files = signatures, ruleFiles{}
		for i, s := range sources {
			if signatures[i] != absent {
				cache.files.read(s.dir, s.kind)
			}
		}
	}
	return maps.Clone(cache.files)
}

// Rules returns the redactions in force, and whether any may still have to be applied:
// it is new, or another .bach has been copied over this one.
func (f Folder) Rules() (rules redact.Rules, pending bool) {
	files := f.ruleFiles()
	if len(files) == 0 {
		return nil, false
	}
	return files.rules(), f.bare() || !f.applied(f.readStamp(), files)
}

// RulesApplied reports whether no rule is pending. Unlike [Folder.Rules], it answers under the lock.
func (s *Store) RulesApplied() bool { return s.applied(s.stamp, s.ruleFiles()) }

// applied reports whether all the rules have been applied. Several clones may link to one .bach,
// each with its own backup, so it also checks that this clone's backup has them.
func (f Folder) applied(st stamp, files ruleFiles) bool {
	lagging := f.backup != nil && f.backup.dir.File(disk.Object).Exists() &&
		len(f.backup.dir.Hashes(disk.Rule)) < len(files)
	return st.Rules == files.sum() && !lagging
}

func (files ruleFiles) sum() uint64 { return nameChecksum(slices.Collect(maps.Keys(files))...) }

// AddRule stores a redaction. It is pending until [Store.Redact] has run.
func (f Folder) AddRule(r redact.Rule) error {
	data, err := format.Marshal(r)
	if err != nil {
		return err
	}
	if f.ruleFiles().passes()+r.Passes() > redact.MostPasses {
		return fmt.Errorf("the text is not taken back: %w; give a shorter part of it", errManyRules)
	}
	return ruleFiles{format.Sum(data): {r, data}}.write(f.dir, disk.Rule)
}
