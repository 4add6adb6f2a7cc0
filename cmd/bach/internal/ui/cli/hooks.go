package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/setup"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var hookCommands = []command{
	{
		name: "hooks install", summary: "Let agents save and resume by themselves",
		detail:  "It adds bach to each agent's hooks, or brings its entries up to date, and keeps all else.",
		aliases: "add", example: "bach hooks install all --global", grammar: of[hooksInstall], own: true,
	},
	{
		name: "hooks uninstall", summary: "Take bach out of agents' hooks", aliases: "remove rm",
		example: "bach hooks uninstall claude", grammar: of[hooksUninstall], own: true,
	},
	{
		name: "hook", summary: "Record one event of an agent (agents call this)",
		detail: "It reads the event from standard input, prints one JSON object and always exits\n" +
			"with 0. Problems show in bach status. BACH_OFF=1 turns it off.",
		example: "bach hook claude < event.json", grammar: of[hookCall],
	},
}

// hookCall is the grammar of bach hook. Main calls runHook before any other parsing, since not even
// a usage error may make a hook fail.
type hookCall struct {
	Host   string `arg:"" name:"agent" complete:"host" help:"One of ${hosts}."`
	Global bool   `help:"The call comes from the user's own settings."`
}

// run is never called: the grammar is in the table of commands only for the help and the completion.
func (*hookCall) run(*call, *project.Project) error { return errors.ErrUnsupported }

type hooksEdit struct {
	Hosts  []string `arg:"" name:"agent" complete:"hosts" help:"Any of ${hosts}; or all, for those that are present."`
	Global bool     `help:"In your own settings, for every git repository."`
	dryRun
}

func (c *hooksEdit) chosen(remove bool) (all []*host.Host, err error) {
	for _, name := range c.Hosts {
		if name == "all" {
			continue
		}
		h, err := hosts.Named(name)
		if err != nil {
			return nil, usageError(err.Error())
		}
		if h.File == "" {
			return nil, fmt.Errorf("%s takes no hooks of bach's; "+
				"bach resume reads its sessions without them, and bach mcp lets it ask for a briefing", h.Title)
		}
	}
	for _, h := range hosts.Hooked() {
		if slices.Contains(c.Hosts, h.Name) || slices.Contains(c.Hosts, "all") && (remove || setup.Present(h)) {
			all = append(all, h)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no agent is on PATH or has been used here; name one of %s",
			strings.Join(hosts.Names(), ", "))
	}
	return all, nil
}

// apply edits the hosts' settings, and reports by way of text unless --json is given.
func (c *hooksEdit) apply(a *call, p *project.Project, remove bool, text func(*host.Host, setup.HookResult)) error {
	all, err := c.chosen(remove)
	if err != nil {
		return err
	}
	results, err := setup.Hooks(p, all, setup.HooksRequest{Remove: remove, Global: c.Global})
	if err != nil {
		return err
	}
	for _, w := range results {
		if w.NotOnPath {
			a.warnf("bach is not on PATH, and the hooks of %s do nothing until it is", w.Host)
		}
		if w.Off != "" {
			a.warnf("the hooks cannot run, as all are switched off by %s", w.Off)
		}
	}
	describe := func(*render.Page) {
		for i, w := range results {
			text(all[i], w)
		}
	}
	if len(c.Hosts) == 1 && c.Hosts[0] != "all" {
		return result(a, results[0], describe)
	}
	return result(a, results, describe)
}

type hooksInstall struct{ hooksEdit }

func (c *hooksInstall) run(a *call, p *project.Project) error {
	err := c.apply(a, p, false, func(h *host.Host, w setup.HookResult) {
		approval := h.Approval
		switch {
		case !w.Changed:
			a.page.Linef("bach's hooks are already in %s.", phrase.Safe(w.File))
		case w.Upgraded:
			approval = cmp.Or(h.Reapproval, approval)
			a.page.Linef("%s bach's hooks in %s.", render.Did(c.DryRun, "Updated", "update"), phrase.Safe(w.File))
		default:
			a.page.Linef("%s bach's hooks in %s.", render.Did(c.DryRun, "Installed", "install"), phrase.Safe(w.File))
		}
		if approval != "" && (!c.Global || h.Reapproval != "") {
			a.page.Linef("  %s", strings.ReplaceAll(approval, "\n", "\n  "))
		}
	})
	if err == nil && !a.JSON {
		if c.Global {
			a.page.Linef("They record every git repository from its first prompt on; " +
				"git config bach.enabled false keeps them out of one.")
		}
		a.page.Linef("bach status shows when they last fired.")
	}
	return err
}

type hooksUninstall struct{ hooksEdit }

func (c *hooksUninstall) run(a *call, p *project.Project) error {
	err := c.apply(a, p, true, func(h *host.Host, w setup.HookResult) {
		if w.Changed {
			a.page.Linef("%s bach's hooks from %s. Snapshots stay.",
				render.Did(c.DryRun, "Removed", "remove"), phrase.Safe(w.File))
		} else if slices.Contains(c.Hosts, h.Name) {
			a.page.Linef("%s has no hooks of bach's in %s.", h.Title, phrase.Safe(w.File))
		}
	})
	if err == nil && a.page.Len() == 0 {
		a.page.Linef("No agent has hooks of bach's there.")
	}
	return err
}
