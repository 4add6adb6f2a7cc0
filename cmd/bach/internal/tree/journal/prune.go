package journal

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/tree/edits"
	"bach/format"
)

// A worth orders contents by what is kept when there is no room for all.
type worth int

const (
	oldLarge     worth = iota + 1 // versions of large files and of build output
	oldGenerated                  // other versions that commands wrote
	lostLarge
	oldSource // what a person or an edit tool wrote
	lostSmall
	// pinned contents do not count against the room: the present files, the latest loss, the ways back, the
	// snapshots' files, and what merges start from.
	pinned
)

// A claim is why a content is needed.
type claim struct {
	worth   worth
	until   Point
	private bool
}

// Prune drops what is due to go, for a caller that notes nothing.
func (j *Journal) Prune() error {
	err := j.pruneIfDue(j.Now(), cmp.Or(j.Room, maxRoom))
	j.latest.NotedAt = j.Now()
	return cmp.Or(err, j.saveLatest())
}

// pruneIfDue prunes once a day, when the contents do not fit, or when some are to be sealed.
func (j *Journal) pruneIfDue(now format.Time, room int64) error {
	fits := j.latest.Bytes+j.added.Load() <= room
	if j.ReadOnly || fits && !j.latest.SealDue && now.Sub(j.latest.Pruned).Abs() < 24*time.Hour {
		return nil
	}
	// The clock may be wrong, so a jump that would age all records counts only once another hook bears it out.
	if j.latest.NotedAt != 0 && now.Sub(j.latest.NotedAt) > life {
		now = j.latest.NotedAt
	}
	claims, err := j.pruneLog(now)
	if err != nil {
		return err
	}
	j.pruneOrphans(now)
	j.latest.Pruned, j.latest.SealDue = now, false
	return j.pruneContents(claims, room)
}

// pruneLog drops the records that are too old, and returns the claims of the others.
func (j *Journal) pruneLog(now format.Time) (map[format.Hash]claim, error) {
	var first Point // the last of the old ones stays, as the files were so until the next
	for r := range j.records(0) {
		if age := now.Sub(r.At); age > life {
			first = r.Point
		} else if age >= -life { // or else it is from a clock that was ahead
			break
		}
	}
	snapshots := sync.OnceValues(j.Snapshots)
	isTied := func(order int64) bool {
		kept, err := snapshots()
		return err != nil || kept[order]
	}
	c := claims{Journal: j, of: map[format.Hash]claim{}, byName: map[string][]format.Hash{}}
	var log []byte
	var kept State
	var last Point
	for s, state := range j.steps() {
		tied := now < s.KeptUntil || slices.ContainsFunc(s.Snapshots, isTied)
		if s.Point < first && !tied {
			continue
		}
		r := s.Record
		if r.Point != last+1 && (r.Point <= first || last > 0) {
			r.Changed, r.Brought, r.Lost, r.Dropped, r.UndatedSince, r.Gap = nil, nil, nil, nil, 0, true
			r.Set, r.Unset = difference(kept.Files, state.Files)
		}
		kept.apply(r)
		c.addRecord(r, kept, tied)
		line, err := r.Line()
		if err != nil {
			return nil, err
		}
		log, last = append(log, line...), r.Point
	}
	if first > 1 && int64(len(log)) != j.latest.LogSize {
		if err := j.File(disk.Journal).Write(log); err != nil {
			return nil, err
		}
		j.latest.LogSize = int64(len(log))
	}
	c.addPresent()
	return c.of, nil
}

// claims collects what the records need.
type claims struct {
	*Journal
	of     map[format.Hash]claim
	byName map[string][]format.Hash // the contents that are not known to be private
}

func (c *claims) add(sum format.Hash, w worth, until Point) {
	old := c.of[sum]
	c.of[sum] = claim{max(old.worth, w), max(old.until, until), old.private}
}

// addVersion also makes all earlier contents of a file private once it is.
func (c *claims) addVersion(name string, v Version, w worth, until Point) {
	c.add(v.Sum, w, until)
	if c.byName[name] = append(c.byName[name], v.Sum); v.Private || len(c.byName[name]) == 1 && secret.InName(name) {
		for _, sum := range c.byName[name] {
			private := c.of[sum]
			private.private = true
			c.of[sum] = private
		}
		delete(c.byName, name)
	}
}

func (c *claims) isLarge(name string, v Version) bool {
	return isOutput(name, false) || c.sizeOf(v.Sum) > min(smallFile, cmp.Or(c.Room, maxRoom)/16)
}

func (c *claims) addRecord(r Record, state State, isPinned bool) {
	for name, v := range r.Set {
		switch {
		case c.isLarge(name, v):
			c.addVersion(name, v, oldLarge, r.Point)
		case v.Authored == v.Sum && (!v.Ignored || secret.InName(name)):
			c.addVersion(name, v, oldSource, r.Point)
		default:
			c.addVersion(name, v, oldGenerated, r.Point)
		}
	}
	for name, l := range r.Lost {
		for _, ref := range []Ref{l.Work, l.Base, l.After} {
			c.addVersion(name, ref.Version, oldLarge, r.Point)
		}
	}
	if !isPinned {
		return
	}
	for v := range maps.Values(state.Files) {
		c.add(v.Sum, pinned, r.Point)
	}
	for _, sum := range cmp.Or(r.Held, new(edits.Held)).Sums() {
		c.add(sum, pinned, r.Point)
	}
}

// addPresent adds the claims of the files as they are now, of what is held for merges, and of the losses.
func (c *claims) addPresent() {
	for name, v := range c.latest.Files {
		c.addVersion(name, v, pinned, c.latest.Point)
		c.add(v.Authored, oldSource, c.latest.Point)
	}
	for _, sum := range edits.ReadHeld(c.Store, c.Workspace.Root, nil).Sums() {
		c.add(sum, pinned, c.latest.Point)
	}
	for _, loss := range c.Losses(0) {
		for name, l := range loss.Out {
			w := lostSmall
			if loss.Point == c.latest.LastLoss {
				w = pinned
			} else if c.isLarge(name, l.Work.Version) {
				w = lostLarge
			}
			for _, ref := range []Ref{l.Work, l.Base, l.After} {
				c.add(ref.Sum, w, loss.Point)
			}
		}
	}
}

func (s *Store) sizeOf(sum format.Hash) int64 {
	if sum.IsZero() {
		return 0
	}
	return cmp.Or(s.plainFile(sum).Size(), s.sealedFile(sum).Size())
}

// sealedSums returns the names of the sealed contents.
func (s *Store) sealedSums() (sums []format.Hash) {
	for _, name := range s.Clone.Names(disk.Sealed, s.Name) {
		if sum, ok := format.ParseHash(name); ok {
			sums = append(sums, sum)
		}
	}
	return sums
}

// pruneContents removes those that nothing claims and, if the rest do not fit, frees a quarter of the room.
// It seals those that have become private.
func (j *Journal) pruneContents(claims map[format.Hash]claim, room int64) error {
	sums, err := j.Shelf().List()
	if err != nil {
		return err
	}
	for _, sum := range sums {
		if claims[sum].private {
			err = cmp.Or(err, j.seal(sum))
		}
	}
	sizes, total := map[format.Hash]int64{}, int64(0)
	for _, sum := range append(sums, j.sealedSums()...) {
		if w := claims[sum].worth; sizes[sum] == 0 && w != pinned {
			sizes[sum] = j.sizeOf(sum)
			total += sizes[sum] * int64(min(w, 1))
		}
	}
	if total > room {
		room = room * 3 / 4
	}
	j.added.Store(0)
	j.latest.Bytes = 0
	for _, sum := range slices.SortedFunc(maps.Keys(sizes), func(a, b format.Hash) int {
		return cmp.Or(int(claims[b].worth-claims[a].worth), int(claims[b].until-claims[a].until), int(sizes[a]-sizes[b]))
	}) {
		if claims[sum].worth > 0 && j.latest.Bytes+sizes[sum] <= room {
			j.latest.Bytes += sizes[sum]
		} else {
			err = cmp.Or(err, j.plainFile(sum).Remove(), j.sealedFile(sum).Remove())
		}
	}
	j.latest.Bytes = min(j.latest.Bytes, cmp.Or(j.Room, maxRoom)*7/8) // or the next content would start this again
	return err
}

// seal replaces a content's plain file by a sealed one. Without a key it stays as it is.
func (s *Store) seal(sum format.Hash) error {
	_, data, err := s.Shelf().Get(sum)
	if err != nil || s.Key.get(true) == nil {
		return nil
	}
	if err := s.put(sum, data, true); err != nil {
		return err
	}
	sealed := s.sealedFile(sum).Path
	if err := s.Clone.Disk.Flush(sealed, filepath.Dir(sealed)); err != nil {
		return err
	}
	return s.plainFile(sum).Remove()
}
