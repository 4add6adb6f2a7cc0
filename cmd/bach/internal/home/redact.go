package home

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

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
	for _, r := range h.Rules {
		if r.Session != "" && len(trail.Tell(readRecords(h.trailPath(r.Session), nil))) > 0 {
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
	for _, line := range append(h.OtherLines(), h.Line) {
		keep(h.In(line).redactState(dryRun))
		for _, e := range h.In(line).Spooled() {
			if h.Rules.Silences(e.Session) && !dryRun {
				keep(store.Place{}, h.In(line).Spool(e, true))
			}
		}
	}
	return places, err
}

// Tainted reports whether the state has redacted text, as a copy or an older bach may leave.
func (h *Home) Tainted() bool {
	if len(h.Rules) == 0 {
		return false
	}
	place, _ := store.RedactFile(h.StatePath(), h.Rules, h.Disk, true)
	return place.File != ""
}

// redactState goes by way of the state where it can, which keeps what was saved so.
// It comes after the trails: a session's goal is cut from one, perhaps within the text.
func (h *Home) redactState(dryRun bool) (store.Place, error) {
	s, stored, damage := h.ReadState()
	place, err := store.RedactFile(h.StatePath(), h.Rules, h.Disk, dryRun || damage == nil)
	if err != nil || damage != nil || dryRun || stored == nil {
		return place, err
	}
	changed := place.File != ""
	for i, x := range s.Sessions {
		if texts := slices.Concat([]string{x.Goal, x.Reply}, x.Prompts); slices.ContainsFunc(texts, func(text string) bool { return strings.HasSuffix(text, "…") }) {
			s.Sessions[i].Summarise(trail.Tell(h.Trail(x.ID)))
			changed = true
		}
	}
	if changed {
		_, err = h.WriteState(s, stored, func() error { return nil })
	}
	return place, err
}
