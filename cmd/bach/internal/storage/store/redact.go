package store

import (
	"cmp"
	"maps"
	"slices"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/objects"
)

// A Match is where a redaction has matched.
type Match struct {
	File   string    `json:"file"`
	ID     format.ID `json:"id,omitzero"` // if it is a snapshot, or one in the trash
	Within []string  `json:"within"`
	// Left says why the text is, or may be, still there.
	Left string `json:"left,omitempty"`

	identity, now format.Hash
}

// Redact applies all rules to every object that this machine has. If it is cut
// short, they stay pending.
func (s *Store) Redact() ([]Match, error) {
	if err := s.writable(); err != nil {
		return nil, err
	}
	files := s.ruleFiles()
	s.rules = files.rules()
	if err := cmp.Or(s.dropRevived(), files.write(s.dir, disk.Rule)); err != nil {
		return nil, err
	}
	matches, err := s.scan(s.rules, false)
	if err != nil {
		return nil, err
	}
	for _, match := range matches {
		s.clean[match.now] = true
	}
	if _, err := s.reconcileOwn(nil); err != nil {
		return nil, err
	}
	if err := files.write(s.home, disk.KeptRule); err != nil {
		return nil, err
	}
	s.stamp.Rules = files.sum()
	s.saveStamp()
	return matches, nil
}

// Matches returns the places that Redact would change under these rules.
func (s *Store) Matches(rules redact.Rules) ([]Match, error) { return s.scan(rules, true) }

// scan applies rules to all blobs and objects, and returns where they matched.
func (s *Store) scan(rules redact.Rules, dryRun bool) ([]Match, error) {
	m := s.maskingBy(rules)
	inBlobs, err := s.scanBlobs(m, dryRun)
	if err != nil {
		return nil, err
	}
	inObjects, err := s.scanObjects(m, dryRun)
	if err != nil {
		return nil, err
	}
	ids, err := s.readIDs()
	if err != nil {
		return nil, err
	}
	for i, match := range inObjects {
		inObjects[i].ID = ids.ids[match.identity]
	}
	return append(inBlobs, inObjects...), nil
}

// scanBlobs goes first, as objects are rewritten to name the blobs' new hashes.
func (s *Store) scanBlobs(m *masking, dryRun bool) (matches []Match, err error) {
	for _, dir := range s.shelves() {
		hashes, err := dir.List()
		if err == nil {
			_, err = m.dropSilenced(dir, hashes, s.opts, dryRun)
		}
		if err != nil {
			return nil, err
		}
	}
	blobs, _, err := m.blobs(listBlobs(s.withBackup()...), s.withBackup(), s.opts, dryRun)
	if err == nil && !dryRun {
		err = m.dropMoved(s.withBackup(), s.opts)
	}
	if err != nil {
		return nil, err
	}
	s.clean = map[format.Hash]bool{}
	for _, h := range slices.SortedFunc(maps.Keys(blobs), format.Hash.Compare) {
		if blobs[h].File != "" {
			matches = append(matches, blobs[h].Match)
		}
		s.clean[m.moves.Now(h)] = !dryRun && !blobs[h].unreadable
	}
	return matches, nil
}

func (s *Store) scanObjects(m *masking, dryRun bool) (matches []Match, err error) {
	rewriteIn := func(dir objects.Shelf, except map[format.Hash]bool) ([]format.Hash, error) {
		hashes, err := dir.List()
		if err != nil {
			return nil, err
		}
		hashes = slices.DeleteFunc(hashes, func(h format.Hash) bool { return except[h] })
		found, err := rewrite(dir, hashes, m, s.opts, dryRun)
		matches = append(matches, found...)
		return hashes, err
	}
	live, err := rewriteIn(s.objects, nil)
	if err == nil {
		_, err = rewriteIn(s.trash, nil)
	}
	if err == nil && s.backup != nil { // the backup follows the folder, but may hold what git clean took
		_, err = rewriteIn(s.backup.objects, setOf(live))
	}
	return matches, err
}
