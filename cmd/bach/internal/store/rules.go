package store

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/disk"
	"bach/cmd/bach/internal/redact"
	"bach/format"
)

// ruleFiles are the contents of rules, by their hashes. A rule's file never changes. A copy
// in the home keeps it standing when git takes the original away with a branch.
type ruleFiles map[format.Hash][]byte

// read adds the rules in dir, less any that has only come in part.
func (files ruleFiles) read(dir disk.Dir, kind *disk.Kind) ruleFiles {
	for _, h := range dir.Hashes(kind) {
		if files[h] != nil {
			continue
		}
		if data := dir.File(kind, h.String()).Content(); len(data) > 0 && format.Sum(data) == h {
			files[h] = data
		}
	}
	return files
}

func (files ruleFiles) rules() (rules redact.Rules) {
	for _, data := range files {
		var r redact.Rule
		if json.Unmarshal(data, &r) == nil && r.Sound() {
			rules = append(rules, r)
		}
	}
	return rules
}

// write adds to dir those that it lacks.
func (files ruleFiles) write(dir disk.Dir, kind *disk.Kind) error {
	batch, there := dir.Disk.Batch(), ruleFiles{}.read(dir, kind)
	for h, data := range files {
		if there[h] == nil {
			if err := batch.WriteFile(dir.File(kind, h.String()).Path, data); err != nil {
				return fmt.Errorf("write a redaction: %w", err)
			}
		}
	}
	return batch.Commit()
}

func (f Folder) ruleFiles() ruleFiles {
	files := ruleFiles{}.read(f.dir, disk.Rule)
	if !f.bare() {
		files.read(f.home, disk.KeptRule)
	}
	if f.backup != nil {
		files.read(f.backup.dir, disk.Rule)
	}
	return files
}

// Rules returns the redactions that stand, and whether any may still have to be applied:
// it is new, or another .bach has been copied over this one.
func (f Folder) Rules() (rules redact.Rules, pending bool) {
	files := f.ruleFiles()
	if len(files) == 0 {
		return nil, false
	}
	return files.rules(), f.bare() || f.readStamp().Rules != files.sum()
}

// RulesApplied reports whether no rule is pending. Unlike [Folder.Rules], it answers under the lock.
func (s *Store) RulesApplied() bool { return s.stamp.Rules == s.ruleFiles().sum() }

func (files ruleFiles) sum() uint64 { return nameSum(slices.Collect(maps.Keys(files))...) }

// AddRule makes a redaction stand. It is pending until [Store.Redact] has run.
func (f Folder) AddRule(r redact.Rule) error {
	data, err := format.Marshal(r)
	if err != nil {
		return err
	}
	return ruleFiles{format.Sum(data): data}.write(f.dir, disk.Rule)
}
