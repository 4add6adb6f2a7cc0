package objects

import (
	"bach/format"
	"bach/format/durable"
)

// A Dir is the path of a directory of snapshots' objects. Its methods are those of its [Shelf].
type Dir string

// Shelf returns the directory as a shelf.
func (d Dir) Shelf() Shelf { return Shelf{string(d), ".json.zst", format.MaxObject, plain} }

func (d Dir) Shard(first byte) string                                   { return d.Shelf().Shard(first) }
func (d Dir) File(h format.Hash) string                                 { return d.Shelf().File(h) }
func (d Dir) Has(h format.Hash) bool                                    { return d.Shelf().Has(h) }
func (d Dir) Put(b *durable.Batch, o Object) error                      { return d.Shelf().Put(b, o) }
func (d Dir) Stage(b *durable.Batch, o Object) (*durable.Staged, error) { return d.Shelf().Stage(b, o) }
func (d Dir) Get(h format.Hash) (Object, []byte, error)                 { return d.Shelf().Get(h) }
func (d Dir) List() ([]format.Hash, error)                              { return d.Shelf().List() }
func (d Dir) ListShard(first byte) ([]format.Hash, error)               { return d.Shelf().ListShard(first) }
