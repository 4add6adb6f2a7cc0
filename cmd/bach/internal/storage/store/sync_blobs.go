package store

import (
	"cmp"
	"maps"
	"slices"

	"bach/format"
)

// oneSided returns the hashes that are in just one of two lists, less the exceptions.
func oneSided(ours, theirs []format.Hash, except map[format.Hash]bool) []format.Hash {
	a, b := setOf(ours), setOf(theirs)
	return slices.DeleteFunc(slices.Concat(ours, theirs), func(h format.Hash) bool { return a[h] && b[h] || except[h] })
}

// passBlobs gives both sides the blobs that all snapshots need. With MissingOnly it reads just the
// snapshots in passing, and reads all only if the blobs left on one side differ from the last sync's.
func (x *exchange) passBlobs(local, other Folder, passing, all []format.Hash, mode SyncMode) error {
	ours, theirs := listBlobs(local), listBlobs(other)
	if x.dryRun || len(ours)+len(theirs) == 0 && local.backup == nil {
		return nil
	}
	odd := setOf(oneSided(ours, theirs, nil))
	sides := append([]Folder{other}, local.withBackup()...)
	pass := func(hashes []format.Hash, thorough bool) error {
		n := needsOf(append([]Folder{local}, sides...)...)
		get := n.get
		n.get = func(h format.Hash) ([]byte, error) {
			if !thorough && !odd[h] {
				return nil, nil
			}
			return get(h)
		}
		err := x.opts.read("Reading snapshots", len(hashes), func(i int) error {
			_, data, err := local.objects.Get(hashes[i])
			if err != nil {
				_, data, _ = other.objects.Get(hashes[i]) // passObject reports one that neither side has
			}
			data, _ = x.snapshot(data)
			n.add(data)
			return nil
		})
		if err != nil {
			return err
		}
		needed := slices.DeleteFunc(slices.Collect(maps.Keys(n.lack)), func(h format.Hash) bool {
			return !thorough && !odd[h]
		})
		maps.DeleteFunc(odd, func(h format.Hash, _ bool) bool { return n.has(h) })
		x.tally.BlobChecksum = nameChecksum(slices.Collect(maps.Keys(odd))...)
		return x.run("Syncing blobs", needed, func(h format.Hash) error {
			return cmp.Or(x.passBlob(h, local, sides...), x.passBlob(h, other, local))
		})
	}
	if !mode.MissingOnly {
		return pass(all, true)
	}
	if err := pass(passing, false); err != nil || len(odd) == 0 || x.tally.BlobChecksum == mode.BlobChecksum {
		return err
	}
	return pass(all, true)
}

// passBlob copies the blob h to a folder from the first other that has it intact. One that
// none has is reported by list and check.
func (x *exchange) passBlob(h format.Hash, to Folder, from ...Folder) error {
	if to.blobIntact(h) {
		return nil
	}
	for _, f := range from {
		if object, _, err := f.blobs.Get(h); err == nil {
			err = to.blobs.Put(x.batch, object)
			to.backUpBlob(h)
			return err
		}
	}
	if slices.ContainsFunc(from, func(f Folder) bool { return f.HasBlob(h) }) {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.tally.DamagedBlobs++
	}
	return nil
}
