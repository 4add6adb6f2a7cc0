//go:build unix

package store

import (
	"testing"
	"time"

	"bach/format"
	"bach/format/durable"
)

func TestLongListingIsDoneOnceAndHidesNoLaterCopy(t *testing.T) {
	m := saved(t, make([]format.Time, longListing)...)
	m.with(func(s *Store) {
		for i := range s.stamp.Dirs {
			s.stamp.Dirs[i].Signature = 0
		}
		s.writeStamp()
	})
	time.Sleep(2 * tick)

	m.with(func(s *Store) {
		stored := s.readStamp()
		for i, now := range s.dirSignatures() {
			if stored.Dirs[i].Signature != now {
				t.Errorf("directory %d would be listed again", i)
			}
		}
	})

	arrival := must(Pack(&format.Snapshot{Header: format.Header{Type: format.Manual, Name: "from elsewhere"}}))
	must(0, m.folder().objects.Put(durable.Disk{}.Batch(), arrival.object))
	m.with(func(s *Store) {
		if s.Count() != longListing+1 {
			t.Errorf("Count = %d", s.Count())
		}
	})
}
