package cli

import (
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/storage/store"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

type snapshotDelete struct {
	Refs []string `arg:"" name:"ref" sep:"none" complete:"snapshot" help:"If any is unknown or ambiguous, none is deleted."`
	dryRun
}

func (c *snapshotDelete) run(a *call, p *project.Project) error {
	rows, err := snapshot.Delete(p, c.Refs)
	if err != nil {
		return err
	}
	return result(a, rows, func(page *render.Page) {
		for _, row := range rows {
			if c.DryRun {
				page.Linef("Would delete snapshot %s.", phrase.Label(row))
			} else {
				page.Linef("Deleted snapshot %s. To get it back from the trash: bach snapshot undelete %d",
					phrase.Label(row), row.ID)
			}
		}
	})
}

type snapshotUndelete struct {
	Ref string `arg:"" complete:"trash" help:"A snapshot in the trash."`
}

func (c *snapshotUndelete) run(a *call, p *project.Project) error {
	row, err := snapshot.Undelete(p, c.Ref)
	if err != nil {
		return err
	}
	return result(a, []format.Row{row}, func(page *render.Page) {
		page.Linef("Snapshot %s is back.", phrase.Label(row))
	})
}

type snapshotTrash struct {
	Empty bool `help:"Remove what is in the trash for good."`
	dryRun
}

func (c *snapshotTrash) run(a *call, p *project.Project) error {
	list := func() ([]format.Row, error) { return snapshot.Trash(p) }
	if c.Empty {
		list = func() ([]format.Row, error) { return snapshot.EmptyTrash(p) }
	}
	rows, err := list()
	if err != nil {
		return err
	}
	return result(a, rows, func(page *render.Page) {
		if len(rows) == 0 {
			a.notef("the trash is empty")
			return
		}
		page.Rows(rows)
		if c.Empty {
			page.Linef("%s %s for good.", render.Did(c.DryRun, "Removed", "remove"),
				phrase.Count(len(rows), "snapshot"))
		}
	})
}

type snapshotPrune struct {
	KeepLast  *count `placeholder:"N" help:"Keep the newest N auto snapshots."`
	OlderThan moment `placeholder:"AGE" help:"Keep those newer than an age (12h, 30d) or a date."`
	dryRun
}

func (c *snapshotPrune) run(a *call, p *project.Project) error {
	keep := store.Retention{Since: format.Time(c.OlderThan)}
	if c.KeepLast != nil {
		keep.Last = int(*c.KeepLast)
	} else if c.OlderThan == 0 {
		return usagef("say what to keep, with --keep-last N or --older-than AGE")
	}
	rows, err := snapshot.Prune(p, keep)
	if err != nil {
		return err
	}
	return result(a, rows, func(page *render.Page) {
		if len(rows) > 0 {
			page.Rows(rows)
		}
		page.Linef("%s %s to the trash.", render.Did(c.DryRun, "Moved", "move"),
			phrase.Count(len(rows), "auto snapshot"))
	})
}
