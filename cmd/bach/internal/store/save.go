package store

import (
	"fmt"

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
	row, flushed, err := s.Begin(snap)
	if err != nil {
		return row, err
	}
	return row, flushed()
}

// Begin is Save, but leaves the last flush running. flushed waits for it, once.
func (s *Store) Begin(snap *format.Snapshot) (_ format.Row, flushed func() error, err error) {
	packed, err := s.packNext(snap)
	if err == nil {
		flushed, err = s.putOwn(packed)
	}
	if err != nil {
		return format.Row{}, nil, err
	}
	if s.newer != nil {
		_, err = s.settle(nil)
	} else if err = s.index.Append(packed.Row); err == nil {
		s.backUp(packed.Row.Hash)
		s.stamp.added(packed.Row.Hash)
		s.saveStamp()
	}
	if err != nil {
		flushed()
		return format.Row{}, nil, fmt.Errorf("write index: %w", err)
	}
	return packed.Row, flushed, nil
}

// packNext packs snap as the next of this folder.
func (s *Store) packNext(snap *format.Snapshot) (Packed, error) {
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
func (s *Store) putOwn(p Packed) (flushed func() error, err error) {
	done := make(chan error, 1)
	go func() { done <- s.opts.Disk.Append(s.idsPath(), appendLine(nil, p.Row.ID, p.Row.Hash)) }()
	batch := s.opts.Disk.Batch()
	staged, err := s.objects.Stage(batch, p.object)
	if err := <-done; err != nil {
		staged.Discard()
		return nil, fmt.Errorf("record ID: %w", err)
	}
	if err == nil {
		err = staged.Place()
	}
	if err != nil {
		return nil, fmt.Errorf("write snapshot: %w", err)
	}
	go func() { done <- batch.Commit() }()
	return func() error { return <-done }, nil
}
