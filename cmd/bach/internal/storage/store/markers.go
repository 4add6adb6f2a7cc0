package store

import (
	"github.com/go-json-experiment/json"

	"bach/cmd/bach/internal/base/disk"
	"bach/format"
	"bach/format/durable"
)

func (f Folder) markerFile(h format.Hash) disk.File { return f.dir.File(disk.Marker, h.String()) }

func (f Folder) markers() []format.Hash { return f.dir.Hashes(disk.Marker) }

// Deleted reports whether h has a marker, which is a deleted snapshot's tombstone.
func (f Folder) Deleted(h format.Hash) bool { return f.markerFile(h).Exists() }

// marker returns the content of h's marker, or the zero Marker. The file's existence
// is what deletes, so a partly copied one still counts.
func (f Folder) marker(h format.Hash) (m format.Marker) {
	if json.Unmarshal(f.markerFile(h).Content(), &m) != nil {
		return format.Marker{}
	}
	return m
}

func (f Folder) putMarker(b *durable.Batch, h format.Hash, m format.Marker) error {
	data, err := format.Marshal(m)
	if err != nil {
		return err
	}
	return b.WriteFile(f.markerFile(h).Path, data)
}
