package store

import (
	"fmt"
	"strings"

	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// number gives every row its ID on this machine: the one it has had, else that
// of the snapshot it undeletes, else the one it came with, else the next.
func (s *Store) number(sv *survey, own []format.Hash) {
	ids := sv.ids
	inUse := make(map[format.ID]bool, len(sv.rows))
	var fresh, displaced []*format.Row
	for i := len(sv.rows) - 1; i >= 0; i-- {
		row := &sv.rows[i]
		id, known := ids.ids[row.Hash]
		if known && ids.holder[id] == row.Hash {
			row.ID, inUse[id] = id, true
		} else {
			fresh = append(fresh, row)
		}
	}
	made := setOf(own)
	for i := len(fresh) - 1; i >= 0; i-- {
		row := fresh[i]
		// A known hash is here if its marker went away again, as with git switch.
		id, known := ids.ids[row.Hash]
		if !known {
			id, known = ids.ids[row.Was]
		}
		if !known {
			id = s.undeletedID(sv, row)
			if id == 0 && !made[row.Identity()] {
				sv.arrived = append(sv.arrived, row.Identity())
			}
		}
		if id == 0 && ids.free(row.ID) {
			id = row.ID
		}
		if id == 0 || inUse[id] {
			displaced = append(displaced, row)
			continue
		}
		row.ID, inUse[id] = id, true
		ids.giveRow(row)
	}
	for h := range sv.deleted {
		if _, known := ids.ids[h]; !known {
			if id := s.marker(h).ID; id <= maxForeignID {
				ids.next = max(ids.next, id+1)
			}
		}
	}
	for _, row := range displaced {
		if row.ID != 0 { // an imported row may ask for none
			sv.renumbered = append(sv.renumbered, renumbering{row.ID, ids.next})
		}
		row.ID = ids.next
		ids.giveRow(row)
	}
}

// undeletedID returns this machine's ID for the snapshot that row undeletes, or
// 0. Only an undeleted object has the same own ID as its parent.
func (s *Store) undeletedID(sv *survey, row *format.Row) format.ID {
	if !sv.deleted[row.Parent] {
		return 0
	}
	object, err := readRow(s.objects, row.Hash)
	if err != nil {
		object = *row
	}
	return s.formerID(object, sv.ids, func(h format.Hash) bool { return sv.deleted[h] })
}

// formerID is undeletedID for the row of an object, with the ID that it was made with.
func (s *Store) formerID(object format.Row, ids *idFile, deleted func(format.Hash) bool) format.ID {
	seen := map[format.Hash]bool{}
	for h := object.Parent; deleted(h) && !seen[h]; {
		seen[h] = true
		m := s.marker(h)
		if m.ID != object.ID {
			break
		}
		if id, known := ids.ids[h]; known {
			return id
		}
		h = m.Parent
	}
	return 0
}

// announce tells the user in one line what mending did.
func (s *Store) announce(sv *survey) {
	var did []string
	if n := len(sv.arrived); n > 0 {
		did = append(did, phrase.Count(n, "snapshot")+" arrived"+sv.renumberings())
	}
	if n := len(sv.toTrash); n > 0 {
		did = append(did, phrase.Count(n, "snapshot")+" deleted elsewhere went to the trash")
	}
	if n := len(sv.unreadable); n > 0 {
		count := phrase.Count(n, "snapshot")
		did = append(did, fmt.Sprintf("%s unreadable (%v; see bach check)", count, sv.unreadable[0]))
	}
	switch {
	case len(did) == 0 && (!sv.rewritten || len(sv.rows) == 0):
		return
	case s.persistErr != nil:
		did = append(did, "mended the index in memory only")
	case len(did) == 0:
		did = append(did, "mended the index")
	}
	s.opts.Noticef("%s; %d in all", strings.Join(did, "; "), s.Count())
}

// renumberings names the first few snapshots whose IDs were taken here.
func (sv *survey) renumberings() string {
	const shown = 5
	var moves []string
	for _, r := range sv.renumbered[:min(len(sv.renumbered), shown)] {
		moves = append(moves, fmt.Sprintf("%d is now %d", r.from, r.to))
	}
	if more := len(sv.renumbered) - shown; more > 0 {
		moves = append(moves, fmt.Sprintf("and %d more", more))
	}
	if len(moves) == 0 {
		return ""
	}
	return " (renumbered, as the ID was taken here: " + strings.Join(moves, ", ") + ")"
}
