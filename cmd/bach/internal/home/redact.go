package home

import (
	"cmp"
	"io/fs"
	"path/filepath"

	"bach/cmd/bach/internal/store"
	"bach/cmd/bach/internal/trail"
)

// Redact applies the rules to all files but the snapshots. The caller has the lock.
func (h *Home) Redact(dryRun bool) (places []store.Place, err error) {
	keep := func(place store.Place, problem error) {
		if err = cmp.Or(err, problem); place.File != "" {
			places = append(places, place)
		}
	}
	for _, line := range append(h.OtherLines(), h.Line) {
		keep(h.In(line).redactState(dryRun))
		for _, e := range h.In(line).Spooled() {
			if h.Rules.Silences(e.Session) && !dryRun {
				keep(store.Place{}, h.In(line).Spool(e, true))
			}
		}
	}
	for _, r := range h.Rules {
		if r.Session != "" && len(trail.Tell(h.Trail(r.Session))) > 0 {
			if keep(store.Place{File: h.trailPath(r.Session), Within: []string{"all of it"}}, nil); !dryRun {
				keep(store.Place{}, h.AddToTrail(r.Session, nil, true))
			}
		}
	}
	for _, name := range []string{"trails", "pending", "damaged", problemName, unknownName} {
		filepath.WalkDir(h.file(name), func(path string, _ fs.DirEntry, _ error) error {
			keep(store.RedactFile(path, h.Rules, h.Disk, dryRun))
			return nil
		})
	}
	return places, err
}

// redactState goes by way of the state where it can, which keeps what was saved so.
func (h *Home) redactState(dryRun bool) (store.Place, error) {
	s, stored, damage := h.ReadState()
	place, err := store.RedactFile(h.StatePath(), h.Rules, h.Disk, dryRun || damage == nil)
	if err == nil && place.File != "" && damage == nil && !dryRun {
		_, err = h.WriteState(s, stored)
	}
	return place, err
}
