package checkpoint

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bach/format"
)

// prune drops the checkpoints that are too old, and then the oldest until the contents
// fit. It looks once a day, or when they do not.
func (s *Store) prune() error {
	now := s.Now()
	if s.DryRun || s.last.Bytes <= maxBytes && now.Sub(s.last.Pruned) < 24*time.Hour {
		return nil
	}
	var lines []Checkpoint
	for c := range s.All() {
		lines = append(lines, c)
	}
	tied, err := s.tied(lines)
	if err != nil { // without knowing which are tied, none can go
		return nil
	}
	first := s.oldestKept(lines, now)
	log, needed, err := s.logOf(func(p Point) bool { return p >= first || tied[p] })
	if err != nil {
		return err
	}
	if int64(len(log)) != s.last.LogSize {
		if err := s.log().Write(log); err != nil {
			return err
		}
	}
	sums, err := s.contents().List()
	s.last.LogSize, s.last.Pruned, s.last.Bytes = int64(len(log)), now, 0
	for _, sum := range sums {
		if !needed[sum] {
			s.Disk.Remove(s.contents().File(sum)) // one that stays is counted
		}
		s.last.Bytes += s.sizeOf(sum)
	}
	s.last.Bytes = min(s.last.Bytes, maxBytes*7/8) // what is tied cannot go, and must not start this at every checkpoint
	return err
}

// tied returns the checkpoints that stay whatever their age: the latest, and those of snapshots.
func (s *Store) tied(lines []Checkpoint) (map[Point]bool, error) {
	tied := map[Point]bool{s.last.Point: true}
	if !slices.ContainsFunc(lines, func(c Checkpoint) bool { return c.Snapshot != 0 }) {
		return tied, nil
	}
	snapshots, err := s.Snapshots()
	for _, c := range lines {
		tied[c.Of] = tied[c.Of] || snapshots[c.Snapshot]
	}
	return tied, err
}

// logOf returns the log with only the checkpoints to keep, and the contents that they need.
func (s *Store) logOf(keeps func(Point) bool) (log []byte, needed map[format.Hash]bool, err error) {
	previous, needed := map[string]FileState{}, map[format.Hash]bool{}
	for c, files := range s.All() {
		if !keeps(cmp.Or(c.Point, c.Of, c.Undone)) {
			continue
		}
		if c.Point != 0 && (!keeps(c.Point-1) || len(log) == 0) { // the one before it goes
			c.Set, c.Unset = difference(previous, files)
			c.Discarded = nil
		}
		c.applyTo(previous)
		for _, e := range c.Set {
			needed[e.Sum] = true
		}
		line, err := logLine(c)
		if err != nil {
			return nil, nil, err
		}
		log = append(log, line...)
	}
	return log, needed, nil
}

// oldestKept returns the first checkpoint to keep. If the contents do not fit, it frees a quarter of the room.
func (s *Store) oldestKept(lines []Checkpoint, now format.Time) Point {
	// A content is needed up to the checkpoint before the last that replaced it.
	until, files := map[format.Hash]Point{}, map[string]FileState{}
	for _, c := range lines {
		for _, name := range slices.AppendSeq(slices.Clip(c.Unset), maps.Keys(c.Set)) {
			until[files[name].Sum], files[name] = c.Point-1, c.Set[name]
		}
	}
	for _, e := range s.last.Files {
		until[e.Sum] = s.last.Point
	}
	bytes := map[Point]int64{}
	for sum, p := range until {
		bytes[p] += s.sizeOf(sum)
	}
	first, room := s.last.Point, int64(maxBytes*3/4)
	if s.last.Bytes <= maxBytes {
		room = maxBytes
	}
	for _, c := range slices.Backward(lines) {
		if c.Point == 0 {
			continue
		}
		room -= bytes[c.Point]
		if room < 0 {
			break
		}
		first = c.Point
		if now.Sub(c.At) > life { // it stays, as the files were so until the next
			break
		}
	}
	return first
}
