package cli

import (
	"cmp"
	"os/exec"

	"bach/cmd/bach/internal/app"
	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/hosts"
	"bach/cmd/bach/internal/phrase"
	"bach/cmd/bach/internal/render"
	"bach/format/durable"
)

var hookCommands = []command{
	{
		name: "hooks install", summary: "Let an agent save and resume by itself",
		detail:  "It adds bach to the host's hooks file in this project and keeps all else in it.",
		example: "bach hooks install claude", grammar: of[hooksInstall], own: true,
	},
	{name: "hooks uninstall", summary: "Take bach out of an agent's hooks", guesses: "remove", example: "bach hooks uninstall claude", grammar: of[hooksUninstall], own: true},
	{
		name: "hook", summary: "Record one event of an agent (hosts call this)",
		detail:  "It reads the event from standard input, prints one JSON object and always exits\nwith 0. Problems show in bach status. BACH_OFF=1 turns it off.",
		example: "bach hook claude < event.json", grammar: of[hook],
	},
}

type hostName struct {
	Host string `arg:"" enum:"claude,codex,gemini" help:"claude, codex or gemini."`
}

// hook is the grammar of bach hook. Main calls runHook without it, since not even
// a usage error may make a hook fail.
type hook struct{ hostName }

func (c *hook) run(*call, *app.Project) error {
	runHook([]string{c.Host})
	return nil
}

type hooksEdit struct {
	hostName
	dryRun
}

// apply edits the host's settings, and reports by way of text unless --json is given.
func (c *hooksEdit) apply(a *call, p *app.Project, edit func(*host.Settings) error, text func(*host.Host, *host.Settings)) error {
	h, err := hosts.Named(c.Host)
	if err != nil {
		return err
	}
	settings, err := h.Settings(p.Root)
	if err == nil {
		err = edit(settings)
	}
	if err == nil && !c.DryRun {
		err = settings.Save(durable.Disk{})
	}
	if err != nil {
		return err
	}
	outcome := struct {
		Host    string `json:"host"`
		File    string `json:"file"`
		Changed bool   `json:"changed"`
	}{h.Name, settings.Path, settings.Changed()}
	return result(a, outcome, func(*render.Page) { text(h, settings) })
}

type hooksInstall struct{ hooksEdit }

func (c *hooksInstall) run(a *call, p *app.Project) error {
	if _, err := exec.LookPath("bach"); err != nil {
		a.warnf("bach is not on PATH, and the hooks do nothing until it is")
	}
	upgrade := false
	install := func(s *host.Settings) error {
		upgrade = s.Started()
		if err := s.Install(); err != nil || c.DryRun {
			return err
		}
		return p.Home.Create()
	}
	return c.apply(a, p, install, func(h *host.Host, s *host.Settings) {
		if s.Changed() {
			a.page.Linef("%s bach's hooks in %s.", render.Did(c.DryRun, "Installed", "install"), phrase.Safe(s.Path))
		} else {
			a.page.Linef("bach's hooks are already in %s.", phrase.Safe(s.Path))
		}
		approval := h.Approval
		if upgrade && s.Changed() {
			approval = cmp.Or(h.Reapproval, approval)
		}
		a.page.Linef("%s\nbach status shows when they last fired.", approval)
	})
}

type hooksUninstall struct{ hooksEdit }

func (c *hooksUninstall) run(a *call, p *app.Project) error {
	return c.apply(a, p, (*host.Settings).Uninstall, func(h *host.Host, s *host.Settings) {
		if s.Changed() {
			a.page.Linef("%s bach's hooks from %s. Snapshots stay.", render.Did(c.DryRun, "Removed", "remove"), phrase.Safe(s.Path))
		} else {
			a.page.Linef("%s has no hooks of bach's in this project.", h.Title)
		}
	})
}
