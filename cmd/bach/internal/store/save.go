package store

import (
	"fmt"

	"bach/cmd/bach/internal/parallel"
	"bach/cmd/bach/internal/redact"
	"bach/format"
	"bach/index"
	"bach/objects"
)

// A Packed snapshot is ready to be stored.
type Packed struct {
	Row    format.Row
	object objects.Object
}

// Pack checks, encodes and compresses snap.
func Pack(snap *format.Snapshot) (Packed, error) { return pack(snap, nil) }

func pack(snap *format.Snapshot, rules redact.Rules) (Packed, error) {
	data, err := snap.Encode()
	if err != nil {
		return Packed{}, err
	}
	if masked, within := rules.Object(data); len(within) > 0 {
		if snap, err = format.Decode(masked); err != nil {
			return Packed{}, err
		}
		data = masked
	}
	object, err := objects.Pack(data)
	if err != nil {
		return Packed{}, fmt.Errorf("the snapshot is too large: %w; delete some notes or tasks", err)
	}
	return Packed{format.Row{Header: snap.Header, Hash: object.Hash()}, object}, nil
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
	s.stamp.added(packed.Row.Hash)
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
	return pack(snap, s.rules)
}

// putOwn writes one object and its ID. The two are flushed together, but the ID
// is there first, or an object left by a crash would pass for an arrival.
func (s *Store) putOwn(p Packed) error {
	recorded := parallel.Go(func() error { return s.opts.Disk.Append(s.idsPath(), appendLine(nil, p.Row.ID, p.Row.Hash)) })
	staged, err := s.objects.Stage(s.opts.Disk.Batch(), p.object)
	if err := recorded(); err != nil {
		staged.Discard()
		return fmt.Errorf("record ID: %w", err)
	}
	if err == nil {
		err = staged.Commit()
	}
	if err != nil {
		return fmt.Errorf("write snapshot: %w", err)
	}
	return nil
}
