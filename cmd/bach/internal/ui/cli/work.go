package cli

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/pieces"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var workCommands = []command{
	{
		name: "work list", summary: "List the open pieces of work, and how each stands", aliases: "ls",
		isDefault: true, example: "bach work list --all", grammar: of[workList], bare: true, own: true,
	},
	{
		name: "work done", summary: "End pieces of work, with their agents' tasks", aliases: "finish close",
		example: "bach work done 6919af17", grammar: of[workDone], own: true,
	},
	{
		name: "work new", summary: "Make this session a piece of its own, from its latest prompt on",
		detail: "Outside the agent, name its session: bach work new TITLE --session ID. To move one to\n" +
			"other work: bach resume WORK --session ID. bach sessions lists both kinds of ID.",
		example: "bach work new Fix the login", grammar: of[workNew], own: true,
	},
}

type workList struct {
	All bool `help:"Also the finished and older ones."`
}

func (*workList) leavesPending() bool { return true }

func (c *workList) run(a *call, p *project.Project) error {
	pieces, err := pieces.List(p, c.All)
	if err != nil {
		return err
	}
	return result(a, pieces, func(page *render.Page) {
		if len(pieces) == 0 {
			a.notef("no work is open here; bach work --all lists what is finished")
		}
		page.Work(pieces)
	})
}

type workDone struct {
	IDs []string `arg:"" name:"id" optional:"" complete:"session" help:"By default the piece that leads."`
	dryRun
}

func (c *workDone) run(a *call, p *project.Project) error {
	if slices.Contains(c.IDs, "") { // as a prefix it would match any piece
		return usagef("an ID is empty")
	}
	done, err := pieces.Finish(p, c.IDs)
	if err != nil {
		return err
	}
	return result(a, done, func(page *render.Page) {
		for _, s := range done {
			page.Linef("%s %s: %s",
				render.Did(c.DryRun, "Finished", "finish"), phrase.ShortSession(s.ID), phrase.Safe(s.Title))
		}
	})
}

type workNew struct {
	Words []string `arg:"" name:"title" text:"" sep:"none" optional:"" help:"By default the latest prompt."`
}

func (c *workNew) run(a *call, p *project.Project) error {
	title := strings.Join(c.Words, " ")
	a.maskKeys(&title)
	piece, err := pieces.Begin(p, title)
	if err != nil {
		return err
	}
	return result(a, piece, func(page *render.Page) {
		page.Linef("Began %s: %s", phrase.ShortSession(piece.ID), phrase.Safe(piece.Title))
	})
}
