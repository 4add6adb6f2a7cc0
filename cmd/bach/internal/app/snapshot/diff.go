package snapshot

import (
	"slices"

	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/model/trail"
	"bach/cmd/bach/internal/txn"
	"bach/cmd/bach/internal/txn/project"
	"bach/format"
)

// A Diff is what differs between two states, and what the user has said since the first.
type Diff struct {
	session.Diff
	Prompts []Prompt `json:"prompts"`
}

// A Prompt is something that the user said in a session.
type Prompt struct {
	Session string `json:"session_id"`
	format.Entry
}

// Compare compares two snapshots. An empty to is the live state as a save would store
// it now, and an empty from is what that was last saved as or loaded from.
func Compare(p *project.Project, from, to string) (d Diff, err error) {
	if parent := p.Home.PeekParent(); from == "" && p.Folder().IsIntact(parent) {
		from = parent.String()
	}
	earlier, err := p.Get(from)
	if err != nil {
		return d, err
	}
	before := session.Of(earlier.Row.Identity(), earlier.Snapshot)
	compare := func(after *session.State, trails session.TrailFunc) {
		d = Diff{session.Compare(before, after), newPrompts(p, before, after, trails, earlier.Row.CreatedAt)}
	}
	if to != "" {
		later, err := p.Get(to)
		if err == nil {
			compare(session.Of(later.Row.Identity(), later.Snapshot), p.StoredTrail)
		}
		return d, err
	}
	err = txn.View(p, txn.Options{KeepTranscripts: true}, func(t *txn.Tx) error {
		refreshFiles(t, false)
		compare(t.State, t.Trails.Whole)
		return nil
	})
	return d, err
}

// newPrompts returns the prompts that after has and before lacks, oldest first. A snapshot holds only some
// sessions, and may have trimmed their trails, so what is older than before's records does not count as new.
func newPrompts(
	p *project.Project, before, after *session.State, trails session.TrailFunc, saved format.Time,
) (all []Prompt) {
	for _, x := range slices.Backward(after.Sessions) {
		known, since := map[string]int{}, format.Time(0)
		if old := before.Session(x.ID); old != nil {
			entries := p.StoredTrail(*old)
			for _, e := range entries {
				known[e.Text]++
			}
			since = trail.LastAt(entries)
		} else if x.UpdatedAt <= saved && len(before.Sessions) > 0 && x.UpdatedAt <= before.Sessions[0].UpdatedAt {
			continue
		}
		for _, e := range trails(x) {
			known[e.Text]--
			if trail.FromUser(e) && e.Text != "" && known[e.Text] < 0 && (e.At == 0 || e.At >= since) {
				all = append(all, Prompt{x.ID, e})
			}
		}
	}
	return all
}
