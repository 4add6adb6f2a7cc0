package cli

import (
	"cmp"
	"strings"

	"bach/cmd/bach/internal/app/briefing"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

var sessionCommands = []command{
	{
		name: "startup", summary: "Start a session and print the briefing",
		detail: "With no live state it loads the latest snapshot. It takes up work that came from\n" +
			"another machine where nothing would be lost, and saves what a crash left unsaved.",
		example: "bach startup", grammar: of[startup],
	},
	{
		name: "shutdown", summary: "Save an auto snapshot and end the session",
		example: `bach shutdown "Lexer fixed; parser is next"`, grammar: of[shutdown],
	},
	{
		name: "status", summary: "Show what is in hand, and whether it is saved and sent",
		example: "bach status", grammar: of[showStatus],
	},
	{
		name: "brief", summary: "Print the briefing that an agent gets", detail: refDetail,
		example: "bach brief --budget 2000", grammar: of[showBriefing],
	},
	{
		name: "trail", summary: "Print the steps of a session, or one with its output",
		detail: "The user's words, the agent's replies and every tool call, numbered. A step's output is\n" +
			"read from the agent's own transcript, if that is on this machine.",
		example: "bach trail 6919af17 --step 12", grammar: of[showTrail],
	},
	{
		name: "sessions", summary: "List the recent sessions, each with its piece of work",
		detail: "To move a session to other work: bach resume WORK --session ID. To make it a piece of\n" +
			"its own: bach work new --session ID. Both count from its latest prompt on.",
		example: "bach sessions", grammar: of[sessions],
	},
}

// briefingResult is what startup and brief print for --json.
type briefingResult struct {
	Briefing  string       `json:"briefing"`
	Session   string       `json:"session_id"`
	Loaded    *format.Row  `json:"loaded"`
	Recovered *format.Row  `json:"recovered"`
	Fork      *format.Row  `json:"fork"` // the newest of Forks
	Forks     []format.Row `json:"forks"`
}

func reportBriefing(a *call, b *brief.Facts, budget int) error {
	text := brief.Write(*b, budget)
	r := briefingResult{text, b.Viewer, b.Loaded, b.Recovered, nil, b.Forks}
	if len(b.Forks) > 0 {
		r.Fork = &b.Forks[0]
	}
	return result(a, r, func(page *render.Page) { page.Briefing(text) })
}

type startup struct {
	Mode string `arg:"" optional:"" enum:",quick,emergency" default:"" help:"The Python BACH's quick or emergency; ignored."`
}

func (c *startup) run(a *call, p *project.Project) error {
	b, err := resume.Startup(p)
	if err != nil {
		return err
	}
	if b.Loaded != nil {
		a.notef("loaded snapshot %s", phrase.Label(*b.Loaded))
	}
	if b.Recovered != nil {
		a.notef("saved the unsaved changes as recovery snapshot %d", b.Recovered.ID)
	}
	return reportBriefing(a, b, brief.DefaultBudget)
}

type shutdown struct {
	Summary []string `arg:"" optional:"" sep:"none" help:"Kept as the snapshot's notes. A leading quick or emergency is ignored."`
}

func (c *shutdown) run(a *call, p *project.Project) error {
	if len(c.Summary) > 0 && (c.Summary[0] == "quick" || c.Summary[0] == "emergency") {
		c.Summary = c.Summary[1:]
	}
	summary := strings.Join(c.Summary, " ")
	a.maskKeys(&summary)
	row, err := resume.Shutdown(p, summary)
	if err != nil {
		return err
	}
	return reportSaved(a, row, " The session has ended.")
}

type showBriefing struct {
	Ref    nonEmpty `arg:"" optional:"" complete:"snapshot" help:"Describe this snapshot instead of the live state."`
	Budget int      `default:"4000" placeholder:"BYTES" help:"The most to print; by default 4000."`
}

func (c *showBriefing) run(a *call, p *project.Project) error {
	if c.Budget < brief.MinBudget {
		return usagef("--budget must be at least %d bytes", brief.MinBudget)
	}
	b, err := briefing.Brief(p, string(c.Ref))
	if err != nil {
		return err
	}
	return reportBriefing(a, b, c.Budget)
}

type showStatus struct{}

func (c *showStatus) run(a *call, p *project.Project) error {
	s, err := status.Of(p)
	if err != nil {
		return err
	}
	return result(a, s, func(page *render.Page) { page.Status(s) })
}

type sessions struct{}

func (c *sessions) run(a *call, p *project.Project) error {
	records, current, err := status.Sessions(p)
	if err != nil {
		return err
	}
	return result(a, records, func(page *render.Page) {
		if len(records) == 0 {
			a.notef("there are no sessions yet; bach startup starts one")
		} else {
			page.Sessions(records, current)
		}
	})
}

type showTrail struct {
	ID   string   `arg:"" name:"session" optional:"" complete:"session" help:"An ID or its start; by default the session that the briefing leads with."`
	Step *count   `placeholder:"N" xor:"last,grep" help:"Only this step, whole, with its output."`
	Last *count   `placeholder:"N" xor:"last" help:"Only the last N steps."`
	Grep nonEmpty `placeholder:"TEXT" xor:"grep" help:"Only the steps that have this text, in any case."`
}

func (c *showTrail) run(a *call, p *project.Project) error {
	if c.Step != nil && *c.Step == 0 || c.Last != nil && *c.Last == 0 {
		return usagef("--step and --last count from 1")
	}
	none := new(count)
	record, err := status.Trail(p, status.TrailQuery{
		Session: c.ID, Step: int(*cmp.Or(c.Step, none)), Last: int(*cmp.Or(c.Last, none)), Grep: string(c.Grep),
	})
	if err != nil {
		return err
	}
	return result(a, record, func(page *render.Page) {
		if page.Trail(record); len(record.Trail) == 0 && c.Grep != "" {
			a.notef("no step has that; bach search --output looks in the tools' output too")
		}
	})
}
