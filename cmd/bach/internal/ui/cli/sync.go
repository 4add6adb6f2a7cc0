package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"bach/cmd/bach/internal/app/status"
	"bach/cmd/bach/internal/app/travel"
	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/base/parallel"
	"bach/cmd/bach/internal/model/phrase"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
)

type syncFolder struct {
	Path        nonEmpty `arg:"" optional:"" help:"Another project, or any folder; by default that of --auto, or else the last one."`
	Remote      nonEmpty `placeholder:"NAME|URL" help:"Sync through a git remote instead, encrypted with your key."`
	Save        bool     `xor:"save" help:"First save what is unsaved."`
	WithChanges bool     `xor:"changes" help:"Save with the uncommitted edits."`
	Auto        bool     `xor:"auto" help:"From now on, hooks receive at a session's start, and save and send after each turn."`
	NoAuto      bool     `xor:"save,changes,auto" help:"Stop that."`
	Force       bool     `help:"Take a folder of another repository, make one anew whose drive seems gone, or replace what a remote holds."`
	dryRun
}

func (c *syncFolder) run(a *call, p *project.Project) error {
	if c.NoAuto {
		return c.stop(a, p)
	}
	if c.Path != "" && c.Remote != "" {
		return usagef("give either a PATH or --remote")
	}
	s, err := travel.Sync(p, travel.SyncRequest{
		Path: string(c.Path), Remote: string(c.Remote), Save: c.Save, WithChanges: c.WithChanges, Auto: c.Auto,
		Force: c.Force,
	})
	if errors.Is(err, travel.ErrNoFolder) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	err = result(a, s, func(page *render.Page) {
		if s.Saved != nil {
			page.Linef("Saved snapshot %s.", phrase.Label(*s.Saved))
		} else if s.WouldSave {
			page.Linef("Would save a snapshot.")
		}
		page.Linef("%s with %s: %d sent, %d received, %d deleted.",
			render.Did(c.DryRun, "Synced", "sync"), phrase.Safe(s.Folder), s.Sent, s.Received, s.Deleted)
		if c.Auto && !c.DryRun {
			edits := "without uncommitted edits (--with-changes adds them)"
			if c.WithChanges {
				edits = "with the uncommitted edits"
			}
			page.Linef("From now on hooks receive at a session's start, and save and send after each turn,\n"+
				"%s. bach sync --no-auto stops that.", edits)
		}
	})
	a.footnotes = append(a.footnotes, leftBehindNotes(s.Behind, c.again())...)
	if s.FromBackup && !c.DryRun {
		a.footnotes = append(a.footnotes, takeUpNotes(p)...)
	}
	for _, problem := range s.Unreadable {
		a.warnf("%v", problem)
	}
	if n := len(s.Unreadable); n > 0 {
		return fmt.Errorf("neither side has a good copy of %s; all else is synced, and bach check --repair sets that aside",
			phrase.Count(n, "snapshot"))
	}
	return err
}

// takeUpNotes says how the tasks and notes that the backup has brought get into the live state.
func takeUpNotes(p *project.Project) []string {
	report, _ := status.Glance(p) // without it there is only a hint less
	if row := cmp.Or(report.Fork, report.Ahead); row != nil {
		return []string{fmt.Sprintf("to have its tasks and notes at once: bach snapshot load %d --merge", row.ID)}
	}
	return nil
}

// again returns the command that syncs with the same place. A dry run has not remembered it.
func (c *syncFolder) again() string {
	switch {
	case c.DryRun && c.Path != "":
		return "bach sync " + phrase.Quoted(string(c.Path))
	case c.DryRun && c.Remote != "":
		return "bach sync --remote " + phrase.Quoted(secret.Mask(string(c.Remote)))
	}
	return "bach sync"
}

// leftBehindNotes says what did not travel, and how to send it.
func leftBehindNotes(b travel.LeftBehind, sync string) (notes []string) {
	if b.Unsaved {
		notes = append(notes, "the open session or other unsaved changes did not travel; "+sync+" --save sends them")
	}
	for _, root := range b.Elsewhere {
		notes = append(notes, "the unsaved work in "+root+" did not travel; "+sync+" --save there sends it")
	}
	if b.Unhooked {
		notes = append(notes, "no hooks record the sessions here; "+
			"bach resume takes the last one in, and bach hooks install all records the next")
	}
	if n := len(b.Files); n > 0 {
		what := phrase.Count(n, "uncommitted file")
		if b.SentBefore {
			what = "the latest changes among " + what
		}
		notes = append(notes, fmt.Sprintf("%s did not travel (%s); %s --with-changes sends them",
			what, phrase.Shorten(strings.Join(b.Files, ", "), 160), sync))
	}
	for _, f := range b.LeftOut {
		notes = append(notes, f.Path+" did not travel: "+f.Reason)
	}
	if n := len(b.Unpushed); n > 0 {
		notes = append(notes, fmt.Sprintf("%s did not travel (the newest is %.8s %s); "+
			"git push or %s --with-changes sends them",
			phrase.Count(n, "unpushed commit"), b.Unpushed[0].Hash, phrase.Shorten(b.Unpushed[0].Subject, 60), sync))
	}
	return notes
}

func (c *syncFolder) stop(a *call, p *project.Project) error {
	was, err := travel.StopAutoSync(p)
	if err != nil {
		return err
	}
	return result(a, travel.Synced{}, func(page *render.Page) {
		if was == "" {
			page.Linef("Automatic sync is already off.")
		} else {
			page.Linef("%s automatic sync with %s.",
				render.Did(c.DryRun, "Stopped", "stop"), phrase.Safe(secret.Mask(was)))
		}
	})
}

// exchange is the child that does a hook's sync, perhaps after a delay. It gives up on a folder that hangs.
func (a *call) exchange(dir string, delay []string) error {
	parallel.After(8*time.Minute, func() { disk.Exit(exitFailed) })
	a.Dir = dir
	p, err := a.project(true)
	if wait, _ := time.ParseDuration(strings.Join(delay, "")); err == nil && wait > 0 {
		travel.ExchangeAfter(p, wait)
	} else if err == nil {
		travel.Exchange(p)
	}
	return err
}
