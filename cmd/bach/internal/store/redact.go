package store

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/redact"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// A Place is where a redaction has matched.
type Place struct {
	File   string    `json:"file"`
	ID     format.ID `json:"id,omitzero"` // if it is a snapshot, or one in the trash
	Within []string  `json:"within"`
	// Left says why the text is, or may be, still there.
	Left string `json:"left,omitempty"`

	identity, now format.Hash
}

// Redact applies all rules to every object that this machine has. If it is cut
// short, they stay pending.
func (s *Store) Redact() ([]Place, error) {
	if err := s.writable(); err != nil {
		return nil, err
	}
	files := s.ruleFiles()
	s.rules = files.rules()
	if err := cmp.Or(s.dropRevived(), files.write(s.opts.Disk, s.ruleDir())); err != nil {
		return nil, err
	}
	s.removeTemporary(0)
	places, err := s.scan(s.rules, false)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		s.clean[place.now] = true
	}
	if _, err := s.settle(nil); err != nil {
		return nil, err
	}
	if err := files.write(s.opts.Disk, s.keptDir()); err != nil {
		return nil, err
	}
	s.stamp.Rules = files.sum()
	s.saveStamp()
	return places, nil
}

// Matches returns the places that Redact would change under these rules.
func (s *Store) Matches(rules redact.Rules) ([]Place, error) { return s.scan(rules, true) }

func (s *Store) scan(rules redact.Rules, dryRun bool) (places []Place, err error) {
	m := s.maskingBy(rules)
	for _, dir := range []objects.Dir{s.objects, s.trash} {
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
			places = append(places, blobs[h].Place)
		}
		s.clean[m.moves.Now(h)] = !dryRun && !blobs[h].unreadable
	}
	seen := map[format.Hash]bool{}
	dirs := []objects.Dir{s.objects, s.trash}
	if s.backup != "" {
		dirs = append(dirs, Bare(s.backup).objects)
	}
	for i, dir := range dirs {
		hashes, err := dir.List()
		if err != nil {
			return nil, err
		}
		if i == 2 { // the backup follows the folder, but may hold what git clean took
			hashes = slices.DeleteFunc(hashes, func(h format.Hash) bool { return seen[h] })
		} else if i == 0 {
			seen = setOf(hashes)
		}
		found, err := rewrite(dir, hashes, m, s.opts, dryRun)
		places = append(places, found...)
		if err != nil {
			return nil, err
		}
	}
	ids, err := readIDs(s.idsPath())
	for i := 0; err == nil && i < len(places); i++ {
		places[i].ID = ids.ids[places[i].identity]
	}
	return places, err
}

// rewrite replaces the objects that the rules match. An old one is unlinked once
// the new is durable.
func rewrite(dir objects.Dir, hashes []format.Hash, m *masking, opts Options, dryRun bool) ([]Place, error) {
	batch, places, replaced := opts.Disk.Batch(), make([]Place, len(hashes)), make([]bool, len(hashes))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0)) // many may wait for the disk, but few hold an object
	err := opts.write("Redacting", len(hashes), func(i int) (err error) {
		h, place := hashes[i], &places[i]
		cores <- struct{}{}
		object, err := func() (object objects.Object, err error) {
			defer func() { <-cores }()
			_, data, err := dir.Get(h)
			if err != nil {
				*place, err = RedactFile(dir.File(h), m.rules, opts.Disk, dryRun)
				return object, err
			}
			out, within := m.object(h, data)
			if len(within) == 0 {
				return object, nil
			}
			was, _ := format.ParseHash(gjson.GetBytes(out, "was").Str)
			*place = Place{File: dir.File(h), Within: within, identity: was}
			if gjson.GetBytes(data, "format").Int() > format.Version {
				place.Left = "it needs a newer bach"
				return object, nil
			}
			return objects.Pack(out)
		}()
		replaced[i] = !object.Hash().IsZero() && !dryRun
		if replaced[i] {
			place.now = object.Hash()
			return dir.Put(batch, object)
		}
		return err
	})
	if commitErr := batch.Commit(); commitErr != nil || err != nil && !errors.Is(err, ErrNoTime) {
		return nil, cmp.Or(err, commitErr)
	}
	err = cmp.Or(err, Options{}.write("", len(hashes), func(i int) error {
		if !replaced[i] {
			return nil
		}
		return opts.Disk.Remove(dir.File(hashes[i]))
	}))
	return slices.DeleteFunc(places, func(p Place) bool { return p.File == "" }), err
}

// RedactFile applies the rules in place to a file that is no sound object. It
// returns the zero Place if they do not match.
func RedactFile(path string, rules redact.Rules, disk durable.Disk, dryRun bool) (Place, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Place{}, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Place{}, err
	}
	var torn error
	packed := strings.HasSuffix(path, ".zst") && bytes.HasPrefix(data, []byte{0x28, 0xB5, 0x2F, 0xFD})
	if packed {
		data, torn = objects.Salvage(data)
	}
	out, within := rules.Local(data)
	switch {
	case len(within) == 0 && torn != nil:
		return Place{File: path, Left: "it is too damaged to be searched; remove it to be sure"}, nil
	case len(within) == 0:
		return Place{}, nil
	case packed:
		object, err := objects.Pack(out)
		out = object.Packed()
		if err != nil {
			return Place{}, err
		}
	}
	if !dryRun {
		err = disk.WriteFile(path, out)
	}
	return Place{File: path, Within: within}, err
}
