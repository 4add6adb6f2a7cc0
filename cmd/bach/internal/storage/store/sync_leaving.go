package store

import (
	"errors"

	"github.com/tidwall/gjson"

	"bach/format"
	"bach/objects"
)

// sendable returns those of a folder's objects that may be sent, or that the other side has already.
func (x *exchange) sendable(
	f Folder, ours, theirs []format.Hash, unadopted map[format.Hash]bool,
) ([]format.Hash, error) {
	there, stays := setOf(theirs), make([]bool, len(ours))
	err := x.opts.read("Reading snapshots", len(ours), func(i int) (err error) {
		if !there[ours[i]] {
			stays[i], err = f.staysHere(ours[i], unadopted[ours[i]])
		}
		return err
	})
	var all []format.Hash
	for i, h := range ours {
		if !stays[i] {
			all = append(all, h)
		}
	}
	return all, err
}

// staysHere reports whether h must not be sent: it is an earlier release's safety snapshot, which
// contains its edits, or it is unadopted and would pass for the user's own on another machine.
func (f Folder) staysHere(h format.Hash, unadopted bool) (bool, error) {
	_, data, err := f.objects.Get(h)
	if errors.Is(err, objects.ErrDamaged) || errors.Is(err, objects.ErrMissing) {
		return false, nil
	}
	keys := gjson.GetManyBytes(data, "trigger", "snapshot_data.changes", "snapshot_data.foreign")
	return keys[0].Str == string(format.OnLoad) && keys[1].Exists() || unadopted && !keys[2].Bool(), err
}
