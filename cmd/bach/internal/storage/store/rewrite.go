package store

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// rewrite replaces the objects that the rules match. An old one is unlinked once
// the new is durable.
func rewrite(dir objects.Shelf, hashes []format.Hash, m *masking, opts Options, dryRun bool) ([]Match, error) {
	batch, matches, replaced := opts.Disk.Batch(), make([]Match, len(hashes)), make([]bool, len(hashes))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0)) // bounds how many objects are in memory at once
	mask := func(h format.Hash) (objects.Object, Match, error) {
		cores <- struct{}{}
		defer func() { <-cores }()
		return m.replacement(dir, h, opts.Disk, dryRun)
	}
	err := opts.write("Redacting", len(hashes), func(i int) error {
		object, match, err := mask(hashes[i])
		matches[i] = match
		if object.Hash().IsZero() || dryRun {
			return err
		}
		replaced[i], matches[i].now = true, object.Hash()
		return dir.Put(batch, object)
	})
	if commitErr := batch.Commit(); commitErr != nil || err != nil && !errors.Is(err, ErrNoTime) {
		return nil, cmp.Or(err, commitErr)
	}
	// Even past the deadline, the objects that have been replaced must be removed.
	err = cmp.Or(err, Options{}.write("", len(hashes), func(i int) error {
		if !replaced[i] {
			return nil
		}
		return opts.Disk.Remove(dir.File(hashes[i]))
	}))
	return slices.DeleteFunc(matches, func(p Match) bool { return p.File == "" }), err
}

// replacement returns the object that is to take the place of h, or the zero Object if there is
// none.
func (m *masking) replacement(
	dir objects.Shelf, h format.Hash, d *disk.Disk, dryRun bool,
) (object objects.Object, match Match, err error) {
	_, data, err := dir.Get(h)
	if err != nil {
		match, err = m.damaged(dir.File(h), err, d, dryRun)
		return object, match, err
	}
	out, within := m.object(h, data)
	if len(within) == 0 {
		return object, match, nil
	}
	was, _ := format.ParseHash(gjson.GetBytes(out, "was").Str)
	match = Match{File: dir.File(h), Within: within, identity: was}
	if isNewer(data) {
		match.Left = "it needs a newer bach"
		return object, match, nil
	}
	object, err = objects.Pack(out)
	return object, match, err
}

// damaged handles a failed read from a shelf. If the cause is damage, it masks the file in place.
func (m *masking) damaged(path string, why error, d *disk.Disk, dryRun bool) (Match, error) {
	switch {
	case errors.Is(why, objects.ErrMissing):
		return Match{}, nil
	case errors.Is(why, objects.ErrDamaged):
		return RedactFile(d.At(path), m.rules, dryRun)
	}
	return Match{}, why
}

// RedactFile applies the rules in place to a file that is not an intact object. It
// returns the zero Match if they do not match.
func RedactFile(file disk.File, rules redact.Rules, dryRun bool) (Match, error) {
	path := file.Path
	data, err := file.Read()
	if durable.Absent(err) {
		return Match{}, nil
	} else if err != nil {
		return Match{}, err
	}
	var torn error
	packed := strings.HasSuffix(path, ".zst") && isPacked(data)
	if packed {
		data, torn = objects.Salvage(data)
	}
	out, within := rules.Local(data)
	switch {
	case len(within) == 0 && torn != nil:
		return Match{File: path, Left: tooDamaged}, nil
	case len(within) == 0:
		return Match{}, nil
	case packed:
		object, err := objects.Pack(out)
		out = object.Packed()
		if err != nil {
			return Match{}, err
		}
	}
	if !dryRun {
		err = file.Write(out)
	}
	return Match{File: path, Within: within}, err
}
