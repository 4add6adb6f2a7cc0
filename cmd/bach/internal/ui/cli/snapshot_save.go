package cli

import (
	"fmt"
	"os"
	"strings"

	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

type snapshotCreate struct {
	Words          []string `arg:"" name:"name" text:"" sep:"none" optional:"" help:"Any text; by default the date and time."`
	Notes          string   `placeholder:"TEXT" help:"A remark to keep with the snapshot."`
	File           []string `sep:"none" placeholder:"PATH" help:"Make this file active; may be repeated."`
	Forget         []string `sep:"none" placeholder:"PATH" xor:"forget" help:"Make this file no longer active; may be repeated."`
	Tokens         *count   `placeholder:"N" help:"The number of tokens in the model's context."`
	Auto           bool     `xor:"auto" help:"Save an auto snapshot, and only if something changed."`
	WithChanges    bool     `xor:"changes" help:"Also store the uncommitted edits, for bach snapshot apply."`
	FromTranscript nonEmpty `placeholder:"FILE" xor:"auto,forget,changes" help:"Save the session in an agent's transcript instead."`
}

func (c *snapshotCreate) run(a *call, p *project.Project) error {
	req := snapshot.SaveRequest{
		Name: strings.Join(c.Words, " "), Notes: c.Notes, Tokens: (*int64)(c.Tokens), Files: c.File,
		Forget: c.Forget, Auto: c.Auto, WithChanges: c.WithChanges,
	}
	a.maskKeys(&req.Name, &req.Notes)
	if c.FromTranscript != "" {
		return c.fromTranscript(a, p, req)
	}
	row, saved, err := snapshot.Save(p, req)
	if err != nil {
		return err
	}
	if !saved {
		a.notef("nothing has changed, so no snapshot was saved")
		return result(a, row, func(*render.Page) {})
	}
	return reportSaved(a, row, "")
}

func (c *snapshotCreate) fromTranscript(a *call, p *project.Project, req snapshot.SaveRequest) error {
	row, outside, err := snapshot.SaveTranscript(p, string(c.FromTranscript), req)
	if err != nil {
		return err
	}
	if outside > 0 {
		a.notef("left out %s outside the project", phrase.Count(outside, "edit"))
	}
	return reportSaved(a, row, fmt.Sprintf(" To go on from it: bach snapshot load %d --merge", row.ID))
}

func reportSaved(a *call, row *format.Row, next string) error {
	return result(a, row, func(page *render.Page) {
		page.Linef("Saved snapshot %s (%s).%s", phrase.Label(*row), row.Hash.Short(), next)
	})
}

type snapshotImport struct {
	File string `arg:"" help:"A JSON or SQLite file, or - for standard input."`
}

func (c *snapshotImport) run(a *call, p *project.Project) error {
	n, err := snapshot.Import(p, c.File, os.Stdin)
	if err != nil {
		return err
	}
	return result(a, n, func(page *render.Page) {
		page.Linef("Imported %s; %d already here; skipped %s of other types.",
			phrase.Count(n.Imported, "snapshot"), n.Existing, phrase.Count(n.Skipped, "row"))
	})
}

type snapshotLoad struct {
	Ref   nonEmpty `arg:"" optional:"" complete:"snapshot" help:"By default the latest."`
	Merge bool     `help:"Keep what both sides added, instead of replacing the state."`
	dryRun
}

func (c *snapshotLoad) run(a *call, p *project.Project) error {
	req := snapshot.LoadRequest{Ref: string(c.Ref), Merge: c.Merge}
	if c.Merge && c.Ref == "" { // the latest may be this machine's own, while another's waits to be merged
		if report, err := status.Glance(p); err != nil {
			return err
		} else if report.Fork != nil {
			req.Ref = report.Fork.Hash.String()
		}
	}
	loaded, err := snapshot.Load(p, req)
	if err != nil {
		return err
	}
	return result(a, loaded, func(page *render.Page) { page.Loaded(loaded, req, p.DryRun()) })
}

type snapshotApply struct {
	Ref       nonEmpty `arg:"" optional:"" complete:"snapshot" help:"By default this branch's newest edits that were neither made nor applied here."`
	Conflicts bool     `help:"Write git's markers where both sides have changed the same lines."`
	dryRun
}

func (c *snapshotApply) run(a *call, p *project.Project) error {
	applied, err := travel.Apply(p, travel.ApplyRequest{Ref: string(c.Ref), Conflicts: c.Conflicts})
	if err != nil {
		return err
	}
	return result(a, applied, func(page *render.Page) { page.Applied(applied, c.DryRun) })
}
