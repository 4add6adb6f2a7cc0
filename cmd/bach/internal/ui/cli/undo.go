package cli

import (
	"fmt"
	"os"
	"runtime/debug"

	"golang.org/x/term"

	"bach/cmd/bach/internal/app/undo"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

var backCommands = []command{
	{
		name: "undo", summary: "Bring back lost work, or take back one step or one turn", guesses: "recover",
		detail: "Work is lost when git reset, rm, a dropped stash or the like leaves it nowhere. Run undo again\n" +
			"for the loss before. It merges, so later work stays.",
		example: "bach undo --turn --diff", grammar: of[undoCall],
	},
	{
		name: "rewind", summary: "List what each turn did to the files, or make them as they were",
		guesses: "checkpoint checkpoints rollback revert",
		detail:  "HEAD, the index, the stash and ignored files stay as they are. A checkpoint is taken first.",
		example: "bach rewind c12 --file parser.go", grammar: of[rewindCall],
	},
}

// preview is the flags that keep an undo or a rewind from changing anything.
type preview struct {
	Diff bool `help:"Print the patch, and change nothing."`
	dryRun
}

func (v preview) leavesPending() bool { return v.isDryRun() }
func (v preview) isDryRun() bool      { return v.DryRun || v.Diff }

type undoCall struct {
	Point     nonEmpty `arg:"" optional:"" help:"A row of bach rewind, such as c12: a step, or a prompt with its turn."`
	Turn      bool     `help:"Take back the latest turn that changed files."`
	File      []string `sep:"none" placeholder:"PATH" help:"Only this file or folder; may be repeated."`
	Conflicts bool     `help:"Write git's markers into the files that conflict."`
	preview
}

func (c *undoCall) run(a *call, p *project.Project) error {
	if c.Turn && c.Point != "" {
		return usagef("give either a checkpoint or --turn")
	}
	limitMemory()
	req := undo.Request{Point: string(c.Point), Turn: c.Turn, Files: c.File, Conflicts: c.Conflicts, Diff: c.Diff}
	r, err := undo.Undo(p, req)
	if err != nil {
		return err
	}
	return c.report(a, r, (*render.Page).Undone)
}

// limitMemory has the garbage of large files collected before it piles up. Only a few are in use at once.
func limitMemory() { debug.SetMemoryLimit(100 << 20) }

// report prints a result, and fails if anything that should have come back has not.
func (v preview) report(a *call, r undo.Result, describe func(*render.Page, undo.Result, bool)) error {
	err := result(a, r, func(page *render.Page) {
		if !v.Diff {
			describe(page, r, v.DryRun)
			return
		}
		page.Patch(*r.Patch, term.IsTerminal(int(os.Stdout.Fd())))
		for _, path := range r.Withheld {
			a.footnotes = append(a.footnotes, path+" would change too; as it is private, only --file shows how")
		}
		for _, left := range r.Left {
			a.footnotes = append(a.footnotes, left.Path+" would be left: "+left.Reason)
		}
		if r.Top != "" {
			a.footnotes = append(a.footnotes, "some files lie outside this folder, so git apply takes the patch only in "+r.Top)
		}
		if len(r.Files) == 0 {
			a.footnotes = append(a.footnotes, "no file would change")
		}
	})
	if err == nil && len(r.Missing) > 0 {
		return fmt.Errorf("%s cannot come back", phrase.Count(len(r.Missing), "file"))
	}
	return err
}

type rewindCall struct {
	Point nonEmpty `arg:"" optional:"" complete:"snapshot" help:"A checkpoint such as c12, or a snapshot, which is then loaded too."`
	File  []string `sep:"none" placeholder:"PATH" help:"Only this file or folder; may be repeated."`
	All   bool     `help:"List all checkpoints, not only the newest 30."`
	preview
}

func (c *rewindCall) run(a *call, p *project.Project) error {
	if c.Point == "" && c.Diff {
		return usagef("--diff needs a checkpoint; bach rewind lists them")
	}
	if limitMemory(); c.Point == "" {
		return c.list(a, p)
	}
	r, err := undo.Rewind(p, undo.Request{Point: string(c.Point), Files: c.File, Diff: c.Diff})
	if err != nil {
		return err
	}
	return c.report(a, r, (*render.Page).Rewound)
}

func (c *rewindCall) list(a *call, p *project.Project) error {
	shown := 30
	if c.All || a.JSON {
		shown = 0
	}
	rows, err := undo.List(p, c.File, shown)
	if err != nil {
		return err
	}
	return result(a, rows, func(page *render.Page) {
		switch more := len(rows) - shown; {
		case len(rows) == 0 && len(c.File) > 0:
			a.notef("no checkpoint has a change to that")
		case len(rows) == 0:
			a.notef("there are no checkpoints yet; hooks take them, and so does bach snapshot create")
		case shown > 0 && more > 0:
			a.footnotes = append(a.footnotes, phrase.Count(more, "older checkpoint")+"; --all shows them")
		}
		page.Journal(rows, shown)
	})
}
