package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/redact"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// A redaction's rule is a file that is named by its hash and never changes. A copy
// in the home says that this machine has applied it, and keeps it standing when git
// takes the original away with a branch.

const ruleSuffix = ".json"

func (f Folder) ruleDir() string    { return filepath.Join(f.path, "redactions") }
func (f Folder) appliedDir() string { return filepath.Join(f.home, "redacted") }

// ruleFiles are the contents of rules, by their hashes.
type ruleFiles map[format.Hash][]byte

// read adds the rules in dir, less any that has only come in part.
func (files ruleFiles) read(dir string) ruleFiles {
	hashes, _ := objects.ListNames(dir, ruleSuffix)
	for _, h := range hashes {
		if files[h] != nil {
			continue
		}
		if data, err := os.ReadFile(filepath.Join(dir, h.String()+ruleSuffix)); err == nil && format.Sum(data) == h {
			files[h] = data
		}
	}
	return files
}

func (files ruleFiles) rules() (rules redact.Rules) {
	for _, data := range files {
		var r redact.Rule
		if json.Unmarshal(data, &r) == nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// write adds to dir those that it lacks.
func (files ruleFiles) write(disk durable.Disk, dir string) error {
	batch, there := disk.Batch(), ruleFiles{}.read(dir)
	for h, data := range files {
		if there[h] == nil {
			if err := batch.WriteFile(filepath.Join(dir, h.String()+ruleSuffix), data); err != nil {
				return fmt.Errorf("write a redaction: %w", err)
			}
		}
	}
	return batch.Commit()
}

func (f Folder) ruleFiles() (files ruleFiles, applied int) {
	if files = (ruleFiles{}); f.home != "" {
		applied = len(files.read(f.appliedDir()))
	}
	if files.read(f.ruleDir()); f.backup != "" {
		files.read(Bare(f.backup).ruleDir())
	}
	return files, applied
}

// Rules returns the redactions that stand, and whether any is still to be applied.
func (f Folder) Rules() (rules redact.Rules, pending bool) {
	files, applied := f.ruleFiles()
	return files.rules(), len(files) > applied || applied > 0 && !f.sealed()
}

// The seal says that the rules were applied to these very files. It is the signature of
// one that bach leaves alone, and that a copy of another .bach writes over.

func (f Folder) sealPath() string { return filepath.Join(f.appliedDir(), "seal") }

func (f Folder) seal() []byte {
	return fmt.Appendf(nil, "%x\n", signatureOf(filepath.Join(f.home, ".gitignore")))
}

func (f Folder) sealed() bool {
	text, _ := os.ReadFile(f.sealPath())
	return bytes.Equal(text, f.seal())
}

// Unseal makes all rules pending again.
func (f Folder) Unseal() { os.Remove(f.sealPath()) }

// AddRule makes a redaction stand. It is pending until [Store.Redact] has run.
func (f Folder) AddRule(disk durable.Disk, r redact.Rule) error {
	data, err := format.Marshal(r)
	if err != nil {
		return err
	}
	return ruleFiles{format.Sum(data): data}.write(disk, f.ruleDir())
}
