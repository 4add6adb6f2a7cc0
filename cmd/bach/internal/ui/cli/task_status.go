package cli

import (
	"fmt"

	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

type taskIDs struct {
	IDs []int `arg:"" name:"id" complete:"task" help:"If any is unknown, none is changed."`
}

type taskStart struct{ taskIDs }

func (c *taskStart) run(a *call, p *project.Project) error {
	return taskBulk{IDs: c.IDs}.move(a, p, "Started", format.InProgress, "")
}

type taskBlock struct {
	taskIDs
	Reason string `short:"r" placeholder:"TEXT" help:"What it is waiting for."`
}

func (c *taskBlock) run(a *call, p *project.Project) error {
	a.maskKeys(&c.Reason)
	return taskBulk{IDs: c.IDs}.move(a, p, "Blocked", format.Blocked, c.Reason)
}

type taskUnblock struct{ taskIDs }

func (c *taskUnblock) run(a *call, p *project.Project) error {
	unblock := func(s *session.State, tasks []format.Task, now format.Time) error {
		for _, t := range tasks {
			if !t.Open() {
				return fmt.Errorf("task %d is done, not blocked; bach task reopen %[1]d opens it again", t.ID)
			}
		}
		return s.Move(tasks, format.Pending, "", now)
	}
	return taskBulk{IDs: c.IDs}.apply(a, p, "Unblocked", true, unblock)
}

type taskReopen struct{ taskIDs }

func (c *taskReopen) run(a *call, p *project.Project) error {
	return taskBulk{IDs: c.IDs}.move(a, p, "Reopened", format.Pending, "")
}

// taskBulk picks tasks for the commands that can take many at once.
type taskBulk struct {
	IDs       []int  `arg:"" name:"id" optional:"" complete:"task" help:"If any is unknown, none is changed."`
	From      string `placeholder:"SESSION" complete:"session" help:"The tasks mirrored from the session whose ID starts so."`
	OlderThan moment `placeholder:"AGE" help:"The tasks unchanged for an age (12h, 14d) or since a date."`
	dryRun
}

type taskDone struct{ taskBulk }

func (c *taskDone) run(a *call, p *project.Project) error {
	return c.move(a, p, render.Did(c.DryRun, "Finished", "finish"), format.Done, "")
}

type taskDelete struct{ taskBulk }

func (c *taskDelete) run(a *call, p *project.Project) error {
	did := render.Did(c.DryRun, "Deleted", "delete")
	return c.apply(a, p, did, false, func(s *session.State, tasks []format.Task, now format.Time) error {
		s.DeleteTasks(tasks, now)
		return nil
	})
}

func (c taskBulk) move(a *call, p *project.Project, did string, status format.Status, reason string) error {
	return c.apply(a, p, did, true, func(s *session.State, tasks []format.Task, now format.Time) error {
		return s.Move(tasks, status, reason, now)
	})
}

func (c taskBulk) apply(
	a *call, p *project.Project, did string, open bool,
	change func(*session.State, []format.Task, format.Time) error,
) error {
	if len(c.IDs) == 0 && c.From == "" && c.OlderThan == 0 {
		return usagef("say which tasks: by ID, with --from SESSION or with --older-than AGE")
	}
	sel := session.Selection{IDs: c.IDs, Session: c.From, Before: format.Time(c.OlderThan), Open: open}
	tasks, err := items.ChangeTasks(p, sel, change)
	if err != nil {
		return err
	}
	return result(a, tasks, func(page *render.Page) {
		for _, t := range tasks {
			page.TaskLine(did, t)
		}
		if len(tasks) == 0 {
			a.notef("no task matches")
		}
	})
}
