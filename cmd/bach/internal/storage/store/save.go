package store

import (
	"cmp"
	"fmt"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/base/parallel"
	"bach/format"
	"bach/index"
	"bach/objects"
)

// A Packed snapshot is ready to be stored.
type Packed struct {
	Row    format.Row
	object objects.Object
	blobs  []blob
}

// Pack checks, encodes and compresses snap. One of format 1 keeps all inline.
func Pack(snap *format.Snapshot) (Packed, error) {
	var blobs []blob
	if snap.Format != 1 {
		var err error
		if blobs, err = split(snap); err != nil {
			return Packed{}, err
		}
	}
	data, err := snap.Encode()
	if err != nil {
		return Packed{}, err
	}
	object, err := objects.Pack(data)
	if err != nil {
		return Packed{}, fmt.Errorf("the snapshot is too large: %w; delete some notes or tasks", err)
	}
	return Packed{format.Row{Header: snap.Header, Hash: object.Hash()}, object, blobs}, nil
}

// Save gives snap the next ID and a place after all others, and stores it. The
// snapshot is durable when Save returns.
func (s *Store) Save(snap *format.Snapshot) (format.Row, error) {
	packed, err := s.PackNext(snap)
	if err != nil {
		return format.Row{}, err
	}
	return packed.Row, s.Put(packed)
}

// Put is the second half of Save.
func (s *Store) Put(packed Packed) error {
	if err := s.putOwn(packed); err != nil {
		return err
	}
	if err := s.index.Append(packed.Row); err != nil {
		return fmt.Errorf("write index: %w", err)
	}
	s.backUp(packed.Row.Hash)
	s.stamp.Rows++
	s.stamp.Dirs[packed.Row.Hash[0]].add(packed.Row.Hash)
	s.saveStamp()
	return nil
}

// PackNext is the first half of Save. It writes nothing.
func (s *Store) PackNext(snap *format.Snapshot) (Packed, error) {
	if !s.indexUntouched() && s.writable() == nil { // a copy has landed since Open
		if err := s.mend(); err != nil {
			return Packed{}, err
		}
	}
	last, err := s.first(index.Query{})
	if err == nil {
		err = s.writable()
	}
	if err != nil {
		return Packed{}, err
	}
	if snap.ID, err = s.index.NextID(); err != nil {
		return Packed{}, err
	}
	snap.Order = int64(snap.CreatedAt)
	if last != nil {
		snap.Order = max(snap.Order, last.Order+1)
	}
	if len(s.rules) == 0 {
		return Pack(snap)
	}
	data, err := snap.Encode()
	if masked, within := s.masking().snapshot(data); err == nil && len(within) > 0 {
		snap, err = format.Decode(masked)
	}
	if err != nil {
		return Packed{}, err
	}
	return Pack(snap)
}

// putOwn writes one object, its blobs and its ID. They are flushed together, but the
// object comes last, or one left by a crash would be incomplete or pass for an arrival.
func (s *Store) putOwn(p Packed) error {
	recorded := parallel.Go(func() error {
		return s.opts.Disk.Append(s.home.File(disk.IDs).Path, appendLine(nil, p.Row.ID, p.Row.Hash))
	})
	stored := parallel.Go(func() error {
		added, err := s.putBlobs(p.blobs, s.opts)
		for _, h := range added {
			s.stamp.Dirs[firstBlobDir+int(h[0])].add(h)
		}
		return err
	})
	staged, err := s.objects.Stage(s.opts.Disk.Batch(), p.object)
	errID, errBlobs := recorded(), stored()
	if errID != nil {
		errID = fmt.Errorf("record ID: %w", errID)
	}
	if err := cmp.Or(errID, errBlobs); err != nil {
		staged.Discard()
		return err
	}
	if err == nil {
		err = staged.Commit()
	}
	if err != nil {
		return fmt.Errorf("write snapshot: %w", err)
	}
	return nil
}
