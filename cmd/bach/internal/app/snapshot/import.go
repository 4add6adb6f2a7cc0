package snapshot

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/storage/rows"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
	"bach/index"
)

// Imported counts the rows of an import.
type Imported struct {
	Imported int `json:"imported"`
	Existing int `json:"existing"`
	Skipped  int `json:"skipped"`
}

// Import stores the snapshots that are new among the rows in a file, or in stdin if
// that is "-". One bad row leaves nothing behind.
func Import(p *project.Project, file string, stdin io.Reader) (n Imported, err error) {
	var staged store.Staging
	defer staged.Close()
	opts := rows.Options{
		Zone: time.Local, Keep: staged.Add, HoldsShifted: zoneShiftedDuplicates(p),
		Progress: p.Options.Progress,
	}
	opts.Holds = func(h format.Hash, snap format.Snapshot) bool { return holds(p, h, snap) }
	var batch rows.Batch
	if file == "-" {
		batch, err = rows.ReadStream(stdin, opts)
	} else {
		batch, err = rows.ReadFile(p.Abs(file), opts)
	}
	if err != nil {
		return n, fmt.Errorf("nothing was imported: %w", err)
	}
	if staged.Len() > 0 {
		err = p.Home.Create()
	}
	if err == nil && staged.Len() > 0 {
		p.Register()
		n.Imported, err = project.Query(p, func(st *store.Store) (int, error) { return st.Import(&staged) })
	}
	if err != nil {
		return n, fmt.Errorf("the import stopped, and can be run again: %w", err)
	}
	if batch.Skipped > 0 {
		p.Options.Noticef("only manual and auto rows are snapshots; skipped the types %q", batch.Others)
	}
	return Imported{n.Imported, batch.Held + staged.Len() - n.Imported, batch.Skipped}, nil
}

// zoneShiftedDuplicates returns the function that reports whether a snapshot has been imported
// before, with its times read in another zone.
func zoneShiftedDuplicates(p *project.Project) func(*format.Snapshot) bool {
	const step, span = 15 * 60_000, 26 * 3_600_000 // in ms: zones differ by multiples of step, up to span
	type key struct {
		session, name string
		within        format.Time
	}
	type twin struct {
		at   format.Time
		hash format.Hash
	}
	imported := sync.OnceValue(func() map[key][]twin {
		all := map[key][]twin{}
		note := func(row format.Row) bool {
			if k := (key{row.SessionID, row.Name, row.CreatedAt % step}); row.Trigger == format.OnImport {
				all[k] = append(all[k], twin{row.CreatedAt, row.Hash})
			}
			return false
		}
		p.WithStore(func(st *store.Store) error { // if it cannot be opened, the import says so
			trash, _ := st.Trash()
			for _, row := range trash {
				note(row)
			}
			_, err := st.Find(index.Query{Match: note})
			return err
		})
		return all
	})
	return func(snap *format.Snapshot) bool {
		candidates := imported()[key{snap.SessionID, snap.Name, snap.CreatedAt % step}]
		return slices.ContainsFunc(candidates, func(t twin) bool {
			if apart := max(t.at-snap.CreatedAt, snap.CreatedAt-t.at); apart == 0 || apart > span {
				return false
			}
			stored := p.Folder().Lookup(t.hash)
			if stored == nil || stored.ID != snap.ID || stored.Notes != snap.Notes || stored.Type != snap.Type {
				return false
			}
			_, err := snap.Encode() // Encode completes its tasks, as it did the stored ones
			return err == nil && session.Compare(session.Of(t.hash, stored), session.Of(t.hash, snap)).Empty()
		})
	}
}

// holds reports whether snap is the snapshot h of this project, unchanged but
// for what an import sets.
func holds(p *project.Project, h format.Hash, snap format.Snapshot) bool {
	stored := p.Folder().Lookup(h)
	if stored == nil {
		return false
	}
	stored = p.Folder().Inline(store.Fetched{Snapshot: stored, Data: []byte("{}")}).Snapshot
	snap.Summary.Replayed, snap.Blobs = stored.Summary.Replayed, stored.Blobs
	snap.ID, snap.Trigger, snap.Order, snap.Was = stored.ID, stored.Trigger, stored.Order, stored.Was
	a, errA := stored.Encode()
	b, errB := snap.Encode()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
