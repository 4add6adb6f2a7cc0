package store

import (
	"errors"
	"fmt"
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
	Unreadable []error `json:"-"`
}

// Sync makes two folders hold the same objects and markers. It only adds files,
// each atomically, so it needs no lock and can be interrupted; each side mends
// its index when it is next opened. The one exception: a deleted object leaves
// a bare folder once it is safe in the local trash.
func Sync(local, other Folder, opts Options, dryRun bool) (Tally, error) {
	x := &exchange{opts: opts, dryRun: dryRun, batch: opts.Disk.Batch()}
	var markers, held [2][]format.Hash
	for i, f := range []Folder{local, other} {
		var errMarkers, errObjects error
		markers[i], errMarkers = f.markers()
		held[i], errObjects = f.objects.List()
		if err := errors.Join(errMarkers, errObjects); err != nil {
			return Tally{}, err
		}
	}
	// Markers go first, so that an undeleted object finds the ID it is to have.
	if err := x.passMarkers(local, other, markers[0], setOf(markers[1])); err != nil {
		return x.tally, err
	}
	if err := x.passMarkers(other, local, markers[1], setOf(markers[0])); err != nil {
		return x.tally, err
	}
	deleted := setOf(slices.Concat(markers[0], markers[1]))
	live := slices.DeleteFunc(slices.Concat(held[0], held[1]), func(h format.Hash) bool { return deleted[h] })
	slices.SortFunc(live, format.Hash.Compare)
	live = slices.Compact(live)
	err := x.run("Syncing", live, func(h format.Hash) error { return x.passObject(local, other, h) })
	if err != nil || dryRun || other.home != "" {
		return x.tally, err
	}
	dead := slices.DeleteFunc(held[1], func(h format.Hash) bool { return !deleted[h] })
	return x.tally, x.clear(local, other, dead)
}

type exchange struct {
	opts   Options
	dryRun bool
	batch  *durable.Batch
	mu     sync.Mutex
	tally  Tally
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
	x.tally.Deleted += len(news)
	if x.dryRun {
		return nil
	}
	return x.run("Passing on deletions", news, func(h format.Hash) error { return to.putMarker(x.batch, h, from.marker(h)) })
}

// passObject copies h from the side where it is whole to one where it is not.
func (x *exchange) passObject(local, other Folder, h format.Hash) error {
	ours, _, errOurs := local.objects.Get(h)
	theirs, _, errTheirs := other.objects.Get(h)
	var object objects.Object
	var to objects.Dir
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
	if to == "" || x.dryRun {
		return nil
	}
	return to.Put(x.batch, object)
}

// clear takes deleted objects out of a bare folder, by way of the local trash.
func (x *exchange) clear(local, bare Folder, dead []format.Hash) error {
	err := x.run("Fetching into the trash", dead, func(h format.Hash) error {
		if object, _, err := bare.objects.Get(h); err == nil && !whole(local.trash, h) {
			return local.trash.Put(x.batch, object)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return x.run("Clearing out", dead, func(h format.Hash) error {
		if _, _, err := read(local.trash, h); err != nil {
			return nil // no good copy here, or a newer format
		}
		return x.opts.Disk.Remove(bare.objects.File(h))
	})
}
