package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"bach/format"
	"bach/format/durable"
	"bach/objects"
)

// A Tally counts what a sync carried.
type Tally struct {
	Sent     int `json:"sent"`
	Received int `json:"received"`
	Deleted  int `json:"deleted"` // deletions passed on, either way

	// Unreadable names the objects of which neither side has a good copy.
	Unreadable   []error `json:"-"`
	DamagedBlobs int     `json:"-"` // of which there is only a damaged copy to take
	// BlobChecksum is a checksum of the blobs that only one side has, and that no snapshot needs.
	BlobChecksum uint64 `json:"-"`
}

// AddCounts adds what an earlier pass has carried.
func (t *Tally) AddCounts(earlier Tally) {
	t.Sent, t.Received, t.Deleted = t.Sent+earlier.Sent, t.Received+earlier.Received, t.Deleted+earlier.Deleted
}

// A SyncMode says how much a sync does.
type SyncMode struct {
	DryRun bool
	// MissingOnly leaves unread the objects that both sides have, unless they differ in size.
	MissingOnly  bool
	BlobChecksum uint64 // of the last sync
	// ReceiveOnly passes on no snapshot and no deletion. Redactions still go both ways.
	ReceiveOnly bool
	// Unadopted are snapshots that may be another person's. They are sent only if marked as foreign.
	Unadopted []format.Hash
}

// Sync makes two folders hold the same objects, blobs and markers. It only adds files,
// each atomically, so it needs no lock and can be interrupted; each side mends
// its index when it is next opened. The exceptions: a deleted object leaves
// a bare folder once it is safe in the local trash, and a redacted one is replaced.
func Sync(local, other Folder, opts Options, mode SyncMode) (Tally, error) {
	x := &exchange{opts: opts, dryRun: mode.DryRun, batch: opts.Disk.Batch()}
	if err := x.passRules(local, other); err != nil {
		return Tally{}, err
	}
	if err := x.maskBlobs(local, other); err != nil {
		return Tally{}, err
	}
	ours, err := local.list()
	if err != nil {
		return Tally{}, err
	}
	theirs, err := other.list()
	if err != nil {
		return Tally{}, err
	}
	if ours.objects, err = x.sendable(local, ours.objects, theirs.objects, setOf(mode.Unadopted)); err != nil {
		return Tally{}, err
	}
	outgoing := ours.markers
	if has := setOf(theirs.objects); mode.ReceiveOnly {
		outgoing, ours.objects = nil, slices.DeleteFunc(ours.objects, func(h format.Hash) bool { return !has[h] })
	}
	// Markers go first, so that an undeleted object finds the ID it is to have.
	if err := x.passMarkers(local, other, outgoing, setOf(theirs.markers)); err != nil {
		return x.tally, err
	}
	if err := x.passMarkers(other, local, theirs.markers, setOf(ours.markers)); err != nil {
		return x.tally, err
	}
	deleted := setOf(slices.Concat(ours.markers, theirs.markers))
	live := slices.DeleteFunc(slices.Concat(ours.objects, theirs.objects), func(h format.Hash) bool {
		return deleted[h]
	})
	slices.SortFunc(live, format.Hash.Compare)
	live = slices.Compact(live)
	passing := live
	if mode.MissingOnly && !x.newRules {
		passing = append(oneSided(ours.objects, theirs.objects, deleted), differInSize(local, other, live)...)
	}
	if err := x.passBlobs(local, other, passing, live, mode); err != nil {
		return x.tally, err
	}
	passObject := func(h format.Hash) error { return x.passObject(local, other, h) }
	if err := x.run("Syncing", passing, passObject); err != nil {
		return x.tally, err
	}
	if err := x.dropRedacted(other); err != nil {
		return x.tally, err
	}
	if x.dryRun || mode.ReceiveOnly || !other.bare() { // a project fills its own trash
		return x.tally, nil
	}
	dead := slices.DeleteFunc(theirs.objects, func(h format.Hash) bool { return !deleted[h] })
	return x.tally, x.removeDeleted(local.strict(), other.strict(), dead)
}

// A listing is the hashes of a folder's objects and markers.
type listing struct{ objects, markers []format.Hash }

func (f Folder) list() (listing, error) {
	markers := f.markers()
	held, err := f.objects.List()
	return listing{held, markers}, cmp.Or(err, f.dir.Disk.Err())
}

// differInSize returns the objects whose two copies differ in size, as when one was truncated.
// In a long history each call checks a random range.
func differInSize(local, other Folder, hashes []format.Hash) (found []format.Hash) {
	const most = 1000
	from := rand.IntN(max(len(hashes), 1))
	for i := range min(len(hashes), most) {
		h := hashes[(from+i)%len(hashes)]
		ours, errOurs := local.dir.Disk.Lstat(local.objects.File(h))
		theirs, errTheirs := other.dir.Disk.Lstat(other.objects.File(h))
		if errOurs == nil && errTheirs == nil && ours.Size() != theirs.Size() {
			found = append(found, h)
		}
	}
	return found
}

// An exchange is one run of Sync.
type exchange struct {
	opts   Options
	dryRun bool
	batch  *durable.Batch
	mu     sync.Mutex
	tally  Tally
	*masking
	newRules bool          // the other side has brought new rules, or blobs that rules match
	stale    []format.Hash // the other side's objects that a redaction has replaced
}

// run calls do for each hash and makes what it wrote durable.
func (x *exchange) run(doing string, hashes []format.Hash, do func(format.Hash) error) error {
	if err := x.opts.write(doing, len(hashes), func(i int) error { return do(hashes[i]) }); err != nil {
		return err
	}
	return x.batch.Commit()
}

func (x *exchange) passMarkers(from, to Folder, hashes []format.Hash, has map[format.Hash]bool) error {
	news := slices.DeleteFunc(slices.Clone(hashes), func(h format.Hash) bool { return has[h] })
	x.tally.Deleted += x.deletions(from, news)
	if x.dryRun {
		return nil
	}
	return x.run("Passing on deletions", news, func(h format.Hash) error {
		return to.putMarker(x.batch, h, from.marker(h))
	})
}

// deletions returns how many snapshots some markers stand for. One that a redaction has rewritten has two alike.
func (x *exchange) deletions(f Folder, markers []format.Hash) (n int) {
	if len(x.rules) == 0 {
		return len(markers)
	}
	seen := map[format.Marker]bool{}
	for _, h := range markers {
		m := f.marker(h)
		if !seen[m] {
			n++
		}
		seen[m] = m != format.Marker{}
	}
	return n
}

// passObject copies h from the side where it is intact to the side where it is not.
func (x *exchange) passObject(local, other Folder, h format.Hash) error {
	ours, data, errOurs := local.objects.Get(h)
	theirs, theirData, errTheirs := other.objects.Get(h)
	if errOurs != nil {
		data = theirData
	}
	if len(x.rules) > 0 && data != nil {
		if done, err := x.passMasked(local, other, h, data, errOurs == nil); done {
			return err
		}
	}
	var object objects.Object
	var to objects.Shelf
	x.mu.Lock()
	switch {
	case errOurs == nil && errTheirs == nil, local.Deleted(h):
	case errOurs == nil:
		object, to = ours, other.objects
		x.tally.Sent++
	case errTheirs == nil:
		object, to = theirs, local.objects
		x.tally.Received++
	case !errors.Is(errOurs, objects.ErrMissing):
		x.tally.Unreadable = append(x.tally.Unreadable, fmt.Errorf("%s: %w", local.objects.File(h), errOurs))
	case !errors.Is(errTheirs, objects.ErrMissing):
		x.tally.Unreadable = append(x.tally.Unreadable, fmt.Errorf("%s: %w", other.objects.File(h), errTheirs))
	}
	x.mu.Unlock()
	if to.Path() == "" || x.dryRun {
		return nil
	}
	return to.Put(x.batch, object)
}

// removeDeleted removes deleted objects from a bare folder, after copying them to the local trash.
func (x *exchange) removeDeleted(local, bare Folder, dead []format.Hash) error {
	var safe sync.Map
	purged, theirs, wanted := local.purged(), needsOf(bare, local), needsOf(local, bare)
	err := x.run("Fetching into the trash", dead, func(h format.Hash) error {
		object, data, err := bare.objects.Get(h)
		if out, within := x.object(h, data); len(within) > 0 {
			data = out
			object, err = objects.Pack(out)
		}
		theirs.add(data)
		if !purged[h] {
			wanted.add(data)
		}
		if err == nil && !purged[h] && !isIntact(local.trash, object.Hash()) {
			if err := local.trash.Put(x.batch, object); err != nil {
				return err
			}
		}
		// It may leave the bare folder only if it is purged, or the trash has a copy that this release can read.
		_, _, err = read(local.trash, cmp.Or(object.Hash(), h))
		safe.Store(h, err == nil || purged[h])
		return nil
	})
	if err == nil {
		err = x.run("Fetching into the trash", slices.Collect(maps.Keys(wanted.lack)), func(h format.Hash) error {
			return x.passBlob(h, local, bare)
		})
	}
	if err == nil {
		err = x.run("Clearing out", dead, func(h format.Hash) error {
			if goes, _ := safe.Load(h); goes != true {
				return nil
			}
			return x.opts.Disk.Remove(bare.objects.File(h))
		})
	}
	if err != nil {
		return err
	}
	return bare.sweep(slices.Collect(maps.Keys(theirs.lack)), x.opts)
}
