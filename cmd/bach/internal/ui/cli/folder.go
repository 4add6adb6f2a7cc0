package cli

import (
	"errors"

	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/app/snapshot"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var folderCommands = []command{
	{
		name: "sync", summary: "Exchange snapshots with a folder, another project or a git remote",
		guesses: "push pull",
		detail: "Both sides end up with all snapshots and deletions, and damaged ones are healed.\n" +
			"It is safe to interrupt. PATH is made if absent, and remembered on this machine.",
		example: "bach sync ~/Dropbox/bach/parser --auto --with-changes", grammar: of[syncFolder],
	},
	{
		name: "check", summary: "Verify every snapshot, the index and the state", guesses: "fsck verify repair",
		detail:  "It exits with 1 if something is damaged or missing.",
		example: "bach check --repair", grammar: of[check],
	},
	{
		name: "redact", summary: "Take back a secret, wherever bach keeps it", guesses: "scrub mask forget",
		detail: "The rule stands, holds no copy of the text, and travels with the snapshots.\n" +
			"It cannot be undone; --dry-run shows each place.",
		example: "bach redact - < leaked-key.txt", grammar: of[redactText],
	},
	{
		name: "init", summary: "Make the .bach folder (optional), or let git carry snapshots",
		example: "bach init --git", grammar: of[initFolder], own: true,
	},
}

type check struct {
	Repair bool `help:"Set damaged files aside in .bach/damaged, and drop missing snapshots from the list."`
	dryRun
}

func (c *check) run(a *call, p *project.Project) error {
	report, err := snapshot.Check(p, c.Repair && !c.DryRun)
	if err != nil {
		return err
	}
	if err := result(a, report, func(page *render.Page) { page.Check(report) }); err != nil || report.OK {
		return err
	}
	return errors.New("there is damage; a sync with a good copy heals snapshots, " +
		"and bach check --repair sets damaged files aside")
}

type initFolder struct {
	Git bool `help:"Let git track the snapshots, so that they travel with the repository."`
}

func (c *initFolder) run(a *call, p *project.Project) error {
	if err := setup.Init(p, c.Git); err != nil {
		return err
	}
	if c.Git {
		a.warnf("snapshots hold prompts, replies and notes; once committed, everyone with the repository can read them")
	}
	made := struct {
		Folder string `json:"folder"`
		Git    bool   `json:"git"`
	}{p.Home.Path, c.Git}
	return result(a, made, func(page *render.Page) {
		page.Linef("%s is ready.", phrase.Safe(p.Home.Path))
		if c.Git {
			page.Linef("After saving, commit the snapshots with: git add .bach && git commit")
		}
	})
}
