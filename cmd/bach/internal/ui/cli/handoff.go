package cli

import (
	"fmt"
	"slices"

	"bach/cmd/bach/internal/app/resume"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var handoffCommands = []command{{
	name: "handoff", summary: "Write one piece of work to a file, for a colleague", guesses: "share",
	detail: "It has the piece's briefing, tasks, trail, edits and unpushed commits, and no other work's words.\n" +
		"bach resume FILE takes it in, and tar opens it. It is not encrypted.",
	example: "bach handoff -o login.tar.zst", grammar: of[handOff], own: true,
}}

type handOff struct {
	ID     nonEmpty `arg:"" optional:"" complete:"session" help:"A piece's ID or its start; by default the one that leads."`
	Output nonEmpty `short:"o" placeholder:"FILE" help:"The file to write. It must not exist."`
	dryRun
}

func (c *handOff) run(a *call, p *project.Project) error {
	path := p.Abs(string(c.Output))
	switch {
	case c.Output == "" && !c.DryRun:
		return usagef("name the file to write, as in -o work.tar.zst")
	case c.Output != "" && project.Exists(path):
		return fmt.Errorf("%s exists; name another file", c.Output)
	}
	data, in, err := resume.HandOff(p, string(c.ID))
	if err == nil && !c.DryRun {
		err = p.Disk().WriteFile(path, data)
	}
	if err == nil && !c.DryRun {
		if err := p.NoteHandOff(path); err != nil {
			a.warnf("a later redaction will not know of this file: %v", err)
		}
	}
	if err != nil {
		return err
	}
	return result(a, in, func(page *render.Page) {
		page.Linef("%s \"%s\": %s, %s and %s.", render.Did(c.DryRun, "Handed off", "hand off"), phrase.Safe(in.Title),
			phrase.Count(in.Sessions, "session"), phrase.Count(in.Tasks, "open task"), phrase.Count(in.Notes, "note"))
		for _, file := range in.Files {
			if slices.Contains(in.Others, file) {
				file += " (not known to be this work's edit)"
			} else if slices.Contains(in.Shared, file) {
				file += " (with edits of other work too)"
			}
			page.Linef("  file    %s", phrase.Safe(file))
		}
		for _, commit := range in.Commits {
			page.Linef("  commit  %.8s %s", commit.Hash, phrase.Safe(commit.Subject))
		}
	})
}
