package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"bach/cmd/bach/internal/app/handoff"
	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/brief"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

var resumeCommands = []command{
	{
		name: "resume", summary: "Carry on from the last session here, in any agent, with no set-up",
		guesses: "continue",
		detail: "It finds this work tree's sessions in the agents' own folders, takes in the latest\n" +
			"and prints the briefing. What follows -- goes to the agent.",
		example: "bach resume --in codex", grammar: of[resumeWork], own: true,
	},
	{
		name: "projects", summary: "Show where each project on this machine stands", example: "bach projects",
		grammar: of[projects], bare: true,
	},
	{
		name: "search", summary: "Find words, a commit or a day in sessions, tasks and notes", guesses: "grep find",
		detail:  "With a time and no words, it lists that time's prompts and commits.",
		example: `bach search rate limit --since tuesday`, grammar: of[search],
	},
}

type resumeWork struct {
	ID          nonEmpty `arg:"" name:"session" optional:"" complete:"session" help:"A session's ID or its start, or a hand-off's file; by default the work that leads."`
	In          string   `placeholder:"AGENT" xor:"in" complete:"host" help:"Then become this agent, with the briefing: ${hosts}."`
	List        bool     `xor:"in" help:"Only list the sessions that were found."`
	WithChanges bool     `help:"First check out the branch of work from another machine or a hand-off, and apply its edits."`
	dryRun

	args []string // for the host
}

func (c *resumeWork) leavesPending() bool { return c.List || c.DryRun }

func (c *resumeWork) passOn(args []string) { c.args = args }

// resumed is what resume prints for --json.
type resumed struct {
	Briefing string          `json:"briefing"`
	Session  string          `json:"session_id"`
	Host     string          `json:"host"`
	Command  []string        `json:"command,omitempty"`
	Applied  *travel.Applied `json:"applied"`
}

func (c *resumeWork) run(a *call, p *project.Project) error {
	if len(c.args) > 0 && c.In == "" {
		return usagef("what follows -- is for an agent; name one with --in")
	}
	if c.ID == "latest" {
		c.ID = ""
	}
	if c.List && c.ID != "" {
		return usagef("--list takes no session")
	}
	if c.List && c.WithChanges {
		return usagef("--list changes nothing, so it takes no --with-changes")
	}
	if c.List {
		all, err := resume.Candidates(p)
		if err != nil {
			return err
		}
		return result(a, all, func(page *render.Page) { page.Candidates(all) })
	}
	req := resume.Request{Session: string(c.ID)}
	if info, err := os.Stat(p.Abs(req.Session)); err == nil && !info.IsDir() || strings.Contains(req.Session, ".zst") {
		if req.Handed, err = handoff.Read(p.Abs(req.Session)); err != nil {
			return err
		}
		req.Session = ""
	}
	var h *host.Host
	var program string
	var missing error
	if c.In != "" {
		var err error
		if h, err = hosts.Named(c.In); err != nil {
			return usageError(err.Error())
		}
		program, missing = exec.LookPath(h.Program())
		if missing == nil && !isScript(program) {
			req.In = c.In
		}
	}
	facts, applied, err := c.resume(a, p, req)
	if err != nil {
		return err
	}
	lead := cmp.Or(facts.Story.Lead(), new(format.Session))
	for _, note := range facts.HandOver {
		a.notef("%s", note)
	}
	facts.AsPrompt = true
	r := resumed{Briefing: brief.Write(*facts, brief.FullBudget), Session: lead.ID, Host: lead.Host, Applied: applied}
	if c.In == "" || missing != nil {
		if err := result(a, r, func(page *render.Page) { page.Briefing(r.Briefing) }); err != nil || c.In == "" {
			return err
		}
		return notInstalled(h)
	}
	prompt := phrase.CarryOn + "\n\n" + r.Briefing
	if isScript(program) || setup.Works(p, facts.State, h) {
		// The briefing stays out of the arguments, which other users can read.
		prompt = phrase.AskFirst + phrase.CarryOn
	}
	r.Command = append([]string{h.Program()}, h.Launch(prompt, c.args)...)
	if c.DryRun {
		return result(a, r, func(page *render.Page) {
			var words []string
			for _, word := range r.Command {
				words = append(words, strings.Join(phrase.Lines(phrase.Quoted(word)), "\n"))
			}
			page.Linef("%s", strings.Join(words, " "))
		})
	}
	a.notef("handing the work over to %s", h.Title)
	if err := os.Chdir(p.Dir); err != nil {
		return err
	}
	return execProgram(program, r.Command)
}

// resume says on standard error what has arrived, so that the output is the briefing alone.
func (c *resumeWork) resume(a *call, p *project.Project, req resume.Request) (*brief.Facts, *travel.Applied, error) {
	if !c.WithChanges {
		facts, err := resume.Resume(p, req)
		return facts, nil, err
	}
	file := ""
	if req.Handed != nil {
		file = string(c.ID)
	}
	facts, applied, err := resume.WithChanges(p, req, file)
	if applied != nil && (!a.JSON || err != nil) {
		page := render.Page{Now: a.page.Now, Color: a.page.Color && term.IsTerminal(int(os.Stderr.Fd()))}
		page.Applied(*applied, c.DryRun)
		page.WriteTo(os.Stderr)
	}
	return facts, applied, err
}

// isScript reports whether Windows runs a program through cmd, which would interpret stored text in its
// arguments.
func isScript(program string) bool {
	ext := strings.ToLower(filepath.Ext(program))
	return ext == ".cmd" || ext == ".bat"
}

func notInstalled(h *host.Host) error {
	var installed []string
	for _, other := range hosts.All() {
		if _, err := exec.LookPath(other.Program()); err == nil {
			installed = append(installed, other.Name)
		}
	}
	others := "nor is any other agent"
	if len(installed) > 0 {
		others = "installed: " + strings.Join(installed, ", ")
	}
	return fmt.Errorf("%s is not on PATH (%s); bach resume prints the briefing, to be pasted anywhere",
		h.Program(), others)
}

type projects struct{}

func (*projects) run(a *call, p *project.Project) error {
	all := status.Projects(p)
	return result(a, all, func(page *render.Page) {
		if len(all) == 0 {
			a.notef("no project is known yet; one is listed once bach has written to it")
		} else {
			page.Projects(all)
		}
	})
}
