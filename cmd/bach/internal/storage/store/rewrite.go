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
	batch, places, replaced := opts.Disk.Batch(), make([]Match, len(hashes)), make([]bool, len(hashes))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0)) // many may wait for the disk, but few hold an object
	mask := func(h format.Hash) (objects.Object, Match, error) {
		cores <- struct{}{}
		defer func() { <-cores }()
		return m.replacement(dir, h, opts.Disk, dryRun)
	}
	err := opts.write("Redacting", len(hashes), func(i int) error {
		object, place, err := mask(hashes[i])
		places[i] = place
		if object.Hash().IsZero() || dryRun {
			return err
		}
		replaced[i], places[i].now = true, object.Hash()
		return dir.Put(batch, object)
	})
	if commitErr := batch.Commit(); commitErr != nil || err != nil && !errors.Is(err, ErrNoTime) {
		return nil, cmp.Or(err, commitErr)
	}
	// Past the deadline too, the objects that have been replaced must go.
	err = cmp.Or(err, Options{}.write("", len(hashes), func(i int) error {
		if !replaced[i] {
			return nil
		}
		return opts.Disk.Remove(dir.File(hashes[i]))
	}))
	return slices.DeleteFunc(places, func(p Match) bool { return p.File == "" }), err
}

// replacement returns the object that is to take the place of h, or the zero Object if there is
// none.
func (m *masking) replacement(dir objects.Shelf, h format.Hash, d *disk.Disk, dryRun bool) (object objects.Object, place Match, err error) {
	_, data, err := dir.Get(h)
	if err != nil {
		place, err = m.damaged(dir.File(h), err, d, dryRun)
		return object, place, err
	}
	out, within := m.object(h, data)
	if len(within) == 0 {
		return object, place, nil
	}
	was, _ := format.ParseHash(gjson.GetBytes(out, "was").Str)
	place = Match{File: dir.File(h), Within: within, identity: was}
	if isNewer(data) {
		place.Left = "it needs a newer bach"
		return object, place, nil
	}
	object, err = objects.Pack(out)
	return object, place, err
}

// damaged masks in place a file that could not be got from its shelf, if that is due to damage.
func (m *masking) damaged(path string, why error, d *disk.Disk, dryRun bool) (Match, error) {
	switch {
	case errors.Is(why, objects.ErrMissing):
		return Match{}, nil
	case errors.Is(why, objects.ErrDamaged):
		return RedactFile(d.At(path), m.rules, dryRun)
	}
	return Match{}, why
}

// RedactFile applies the rules in place to a file that is no sound object. It
// returns the zero Place if they do not match.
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
