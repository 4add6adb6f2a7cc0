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
	if s.DryRun || s.restoring || s.last.Bytes <= maxBytes && now.Sub(s.last.Pruned).Abs() < 24*time.Hour {
		return nil
	}
	var lines []Checkpoint
	for c := range s.All() {
		lines = append(lines, c)
	}
	// The clock may be wrong, so a jump that would age them all counts only once another checkpoint bears it out.
	if n := len(lines); n > 1 && now.Sub(lines[n-2].At) > life {
		now = lines[n-2].At
	}
	tied, err := s.tied(lines, now)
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

// tied returns the checkpoints that stay whatever room they take: the latest, those of snapshots and, for their
// life, the ways back and the discards.
func (s *Store) tied(lines []Checkpoint, now format.Time) (map[Point]bool, error) {
	tied := s.discardsToKeep(now)
	tied[s.last.Point] = true
	snapshots, err := map[int64]bool{}, error(nil)
	if slices.ContainsFunc(lines, func(c Checkpoint) bool { return c.Snapshot != 0 }) {
		snapshots, err = s.Snapshots()
	}
	for _, c := range lines {
		wayBack := c.isWayBack() && now.Sub(c.At) <= life
		tied[c.Of] = tied[c.Of] || wayBack || snapshots[c.Snapshot]
	}
	return tied, err
}

// discardsToKeep returns the checkpoints on both sides of each discard that is still out, as far as their
// contents fit in half of the room.
func (s *Store) discardsToKeep(now format.Time) map[Point]bool {
	const most = 50
	discards, sums := s.discards(), map[Point][]format.Hash{}
	discards = slices.DeleteFunc(discards, func(c Checkpoint) bool { return now.Sub(c.At) > life })
	discards = discards[:min(len(discards), most)]
	for c, files := range s.All() {
		if slices.ContainsFunc(discards, func(d Checkpoint) bool { return c.Point == d.Point || c.Point == d.Point-1 }) {
			for _, e := range files {
				sums[c.Point] = append(sums[c.Point], e.Sum)
			}
		}
	}
	kept, counted, room := map[Point]bool{}, map[format.Hash]bool{}, maxBytes/2
	for _, d := range discards {
		more, size := map[format.Hash]bool{}, int64(0)
		for _, sum := range slices.Concat(sums[d.Point-1], sums[d.Point]) {
			if !counted[sum] && !more[sum] {
				more[sum], size = true, size+s.sizeOf(sum)
			}
		}
		if size <= room {
			maps.Copy(counted, more)
			kept[d.Point-1], kept[d.Point], room = true, true, room-size
		}
	}
	return kept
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
			c.Discarded, c.UndatedSince = nil, 0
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
	first, room := s.last.Point, maxBytes*3/4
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
