package store

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/objects"
)

// A Staging holds the snapshots of an import in a temporary file until all of the
// input has been checked. The zero Staging is empty, and Add may be called concurrently.
type Staging struct {
	mu    sync.Mutex
	file  *os.File
	items []stagedItem
	blobs map[format.Hash]stagedItem
	size  int64
}

type stagedItem struct {
	hash     format.Hash
	at, size int64
}

// Add stages a snapshot.
func (g *Staging) Add(p Packed) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.file == nil {
		dir, err := disk.NewScratch()
		if err != nil {
			return err
		}
		if g.file, err = os.CreateTemp(dir, ""); err != nil {
			disk.DropScratch(dir)
			return err
		}
		g.blobs = map[format.Hash]stagedItem{}
		os.Remove(g.file.Name()) // unlinked while open, if the system allows, so a kill leaves nothing
	}
	for _, b := range p.blobs {
		if _, staged := g.blobs[b.hash]; staged {
			continue
		}
		object, err := b.pack()
		if err == nil {
			g.blobs[b.hash], err = g.write(object)
		}
		if err != nil {
			return err
		}
	}
	item, err := g.write(p.object)
	g.items = append(g.items, item)
	return err
}

func (g *Staging) write(o objects.Object) (stagedItem, error) {
	n, err := g.file.Write(o.Packed())
	item := stagedItem{o.Hash(), g.size, int64(n)}
	g.size += item.size
	return item, err
}

// put makes items durable on a shelf.
func (g *Staging) put(items []stagedItem, shelf objects.Shelf, opts Options) error {
	batch := opts.Disk.Batch()
	err := opts.write("Writing snapshots", len(items), func(i int) error {
		packed := make([]byte, items[i].size)
		if _, err := g.file.ReadAt(packed, items[i].at); err != nil {
			return err
		}
		return batch.WriteFile(shelf.File(items[i].hash), packed)
	})
	return cmp.Or(err, batch.Commit())
}

// Len returns the number of snapshots.
func (g *Staging) Len() int { return len(g.items) }

// Close removes the file.
func (g *Staging) Close() {
	if g.file != nil {
		g.file.Close()
		disk.DropScratch(filepath.Dir(g.file.Name()))
	}
}

// Import stores the snapshots that are neither here nor deleted, each under its
// own ID if that is free, and returns how many those were.
func (s *Store) Import(g *Staging) (int, error) {
	if err := s.writable(); err != nil {
		return 0, err
	}
	// Sorted without the shard byte, so that the writers do not all wait for one directory.
	slices.SortFunc(g.items, func(a, b stagedItem) int { return bytes.Compare(a.hash[1:], b.hash[1:]) })
	var fresh []stagedItem
	var hashes []format.Hash
	deleted := 0
	for i, item := range g.items {
		switch {
		case i > 0 && g.items[i-1].hash == item.hash:
		case s.Deleted(item.hash):
			deleted++
		case !s.IsIntact(item.hash):
			fresh, hashes = append(fresh, item), append(hashes, item.hash)
		}
	}
	if deleted > 0 {
		s.opts.Noticef("%d had been imported and deleted, and stay deleted; see bach snapshot trash", deleted)
	}
	if len(fresh) == 0 {
		return 0, nil
	}
	blobs := slices.DeleteFunc(slices.Collect(maps.Values(g.blobs)), func(item stagedItem) bool {
		return s.blobIntact(item.hash)
	})
	err := g.put(blobs, s.blobs, s.opts)
	if err == nil {
		err = g.put(fresh, s.objects, s.opts)
	}
	if err != nil {
		return 0, fmt.Errorf("write snapshot: %w", err)
	}
	sv, err := s.reconcileOwn(hashes)
	if err != nil {
		return 0, err
	}
	if len(sv.renumbered) > 0 {
		s.opts.Noticef("%d got a new ID%s", len(sv.renumbered), sv.renumberings())
	}
	return len(hashes), nil
}
