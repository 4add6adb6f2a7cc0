package cli

import (
	"github.com/tidwall/sjson"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

type snapshotList struct {
	Number *count `short:"n" placeholder:"N" xor:"n" help:"Show the newest N; by default 20."`
	All    bool   `xor:"n" help:"Show all."`
	Type   string `enum:",manual,auto" default:"" placeholder:"TYPE" help:"Only manual or only auto snapshots."`
	From   string `placeholder:"SESSION" complete:"session" help:"Only those of the session whose ID starts so."`
	Since  moment `placeholder:"WHEN" help:"Only those since an age (2h, 3d) or a date."`
	Grep   string `placeholder:"TEXT" help:"Only those with TEXT in the name, notes, tasks, memory or prompts."`
}

func (c *snapshotList) run(a *call, p *project.Project) error {
	filter := snapshot.Filter{Type: format.Type(c.Type), Session: c.From, Since: format.Time(c.Since), Grep: c.Grep}
	narrowed := filter != snapshot.Filter{}
	switch {
	case c.All:
	case c.Number == nil:
		filter.Limit = 20
	case *c.Number == 0:
		return usagef("-n must be at least 1; --all shows all")
	default:
		filter.Limit = int(*c.Number)
	}
	listing, err := snapshot.List(p, filter)
	if err != nil {
		return err
	}
	if listing.More > 0 {
		a.footnotes = append(a.footnotes, phrase.Count(listing.More, "more snapshot")+"; --all shows them")
	}
	return result(a, listing.Rows, func(page *render.Page) {
		switch {
		case len(listing.Rows) > 0:
			page.Snapshots(listing.Rows, listing.Current)
		case narrowed:
			a.notef("no snapshot matches")
		default:
			a.notef("there are no snapshots yet; bach snapshot create saves one")
		}
	})
}

type snapshotShow struct {
	Ref nonEmpty `arg:"" optional:"" complete:"snapshot" help:"By default the latest."`
}

func (c *snapshotShow) run(a *call, p *project.Project) error {
	entry, err := p.Get(string(c.Ref))
	if err != nil {
		return err
	}
	const incomplete = "snapshot %d is incomplete: some of its blobs have not arrived; finish the copy or the sync"
	if !a.JSON {
		if !p.Folder().InlineEdits(entry.Snapshot) {
			p.Options.Warnf(incomplete, entry.Row.ID)
		}
		a.page.Snapshot(entry.Row, entry.Snapshot)
		return nil
	}
	entry = p.Folder().Inline(entry)
	if entry.Snapshot.Blobs {
		p.Options.Warnf(incomplete, entry.Row.ID)
	}
	// The stored bytes are edited, not encoded again, to keep unknown keys.
	data, err := sjson.SetBytes(entry.Data, "id", int64(entry.Row.ID))
	if err == nil {
		data, err = sjson.SetBytes(data, "context_hash", entry.Row.Hash.String())
	}
	if err != nil {
		return err
	}
	return a.page.RawJSON(data)
}

type snapshotDiff struct {
	From nonEmpty `arg:"" name:"ref" optional:"" complete:"snapshot" help:"The earlier side; by default what the live state was last saved as."`
	To   nonEmpty `arg:"" name:"other" optional:"" complete:"snapshot" help:"The later side; by default the live state."`
}

func (c *snapshotDiff) run(a *call, p *project.Project) error {
	diff, err := snapshot.Compare(p, string(c.From), string(c.To))
	if err != nil {
		return err
	}
	return result(a, diff, func(page *render.Page) {
		page.Prompts(diff.Prompts)
		page.Diff(diff.Diff, 0)
		if diff.Empty() && len(diff.Prompts) == 0 {
			a.notef("no differences in tasks, notes or active files, and no new prompts")
		}
	})
}
