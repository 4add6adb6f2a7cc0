package store

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"bach/format"
)

// A Staging holds the snapshots of an import in a temporary file until all of the
// input has been checked. The zero Staging is empty, and Add may be called concurrently.
type Staging struct {
	mu    sync.Mutex
	file  *os.File
	items []stagedItem
	size  int64
}

type stagedItem struct {
	hash     format.Hash
	at, size int64
}

// Add keeps a snapshot.
func (g *Staging) Add(p Packed) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.file == nil {
		if g.file, err = os.CreateTemp("", "bach-import-"); err != nil {
			return err
		}
		os.Remove(g.file.Name()) // where an open file can go, a kill leaves nothing behind
	}
	n, err := g.file.Write(p.object.Packed())
	g.items, g.size = append(g.items, stagedItem{p.Row.Hash, g.size, int64(n)}), g.size+int64(n)
	return err
}

// Len returns the number of snapshots.
func (g *Staging) Len() int { return len(g.items) }

// Close removes the file.
func (g *Staging) Close() {
	if g.file != nil {
		g.file.Close()
		os.Remove(g.file.Name())
	}
}

// Import stores the snapshots that are neither here nor deleted, each under its
// own ID if that is free, and returns how many those were.
func (s *Store) Import(g *Staging) (int, error) {
	if err := s.writable(); err != nil {
		return 0, err
	}
	// By a late part of the hash, so that the writers do not all wait for one directory.
	slices.SortFunc(g.items, func(a, b stagedItem) int { return bytes.Compare(a.hash[1:], b.hash[1:]) })
	var fresh []stagedItem
	var hashes []format.Hash
	deleted := 0
	for i, item := range g.items {
		switch {
		case i > 0 && g.items[i-1].hash == item.hash:
		case s.Deleted(item.hash):
			deleted++
		case !s.Whole(item.hash):
			fresh, hashes = append(fresh, item), append(hashes, item.hash)
		}
	}
	if deleted > 0 {
		s.opts.Noticef("%d had been imported and deleted, and stay deleted; see bach snapshot trash", deleted)
	}
	if len(fresh) == 0 {
		return 0, nil
	}
	batch := s.opts.Disk.Batch()
	err := s.opts.write("Writing snapshots", len(fresh), func(i int) error {
		item := fresh[i]
		packed := make([]byte, item.size)
		if _, err := g.file.ReadAt(packed, item.at); err != nil {
			return err
		}
		return batch.WriteFile(s.objects.File(item.hash), packed)
	})
	if err = cmp.Or(err, batch.Commit()); err != nil {
		return 0, fmt.Errorf("write snapshot: %w", err)
	}
	sv, err := s.settle(hashes)
	if err != nil {
		return 0, err
	}
	if len(sv.renumbered) > 0 {
		s.opts.Noticef("%d got a new ID%s", len(sv.renumbered), sv.renumberings())
	}
	return len(hashes), nil
}
