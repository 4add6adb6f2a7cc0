package cli

import (
	"fmt"

	"bach/cmd/bach/internal/app/files"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

var backCommands = []command{
	{
		name: "undo", summary: "Bring back the changes that were last discarded", guesses: "recover",
		detail: "A discard is when changed files went back to HEAD or vanished, as by git reset --hard.\n" +
			"Later edits stay. Run it again for the discard before.",
		example: "bach undo", grammar: of[undo],
	},
	{
		name: "rewind", summary: "List the checkpoints, or make the files as they were at one",
		guesses: "checkpoint checkpoints rollback revert",
		detail:  "HEAD, the index, the stash and ignored files stay as they are. A checkpoint is taken first.",
		example: "bach rewind c12 --file parser.go", grammar: of[rewind],
	},
}

type undo struct{ dryRun }

func (c *undo) run(a *call, p *project.Project) error {
	r, err := files.Undo(p)
	if err == nil {
		err = result(a, r, func(page *render.Page) { page.Restored(r, c.DryRun) })
	}
	if err == nil && len(r.Left) > 0 {
		return fmt.Errorf("%s cannot come back", phrase.Count(len(r.Left), "file"))
	}
	return err
}

type rewind struct {
	Point nonEmpty `arg:"" optional:"" complete:"snapshot" help:"A checkpoint such as c12, or a snapshot, which is then loaded too."`
	File  []string `sep:"none" placeholder:"PATH" help:"Only this file or folder; may be repeated."`
	All   bool     `help:"List all checkpoints, not only the newest 30."`
	dryRun
}

func (c *rewind) run(a *call, p *project.Project) error {
	if c.Point == "" && len(c.File) > 0 {
		return usagef("--file needs a checkpoint; bach rewind lists them")
	}
	if c.Point == "" {
		return c.list(a, p)
	}
	load := func(row format.Row) error {
		_, err := snapshot.Load(p, snapshot.LoadRequest{Ref: row.Hash.String()})
		return err
	}
	r, err := files.Rewind(p, files.RewindRequest{Point: string(c.Point), Files: c.File, Load: load})
	if err != nil {
		return err
	}
	return result(a, r, func(page *render.Page) { page.Restored(r, c.DryRun) })
}

func (c *rewind) list(a *call, p *project.Project) error {
	const shown = 30
	points, err := files.Points(p)
	if err != nil {
		return err
	}
	return result(a, points, func(page *render.Page) {
		if len(points) == 0 {
			a.notef("there are no checkpoints yet; hooks take them, and so does bach snapshot create")
		}
		if more := len(points) - shown; more > 0 && !c.All {
			points = points[:shown]
			a.footnotes = append(a.footnotes, phrase.Count(more, "older checkpoint")+"; --all shows them")
		}
		page.Points(points)
	})
}
