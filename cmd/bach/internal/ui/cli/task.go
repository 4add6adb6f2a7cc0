package cli

import (
	"cmp"
	"slices"
	"strings"

	"bach/cmd/bach/internal/app/items"
	"bach/cmd/bach/internal/model/secret"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/txn/project"
	"bach/cmd/bach/internal/ui/render"
	"bach/format"
)

var taskCommands = []command{
	{
		name: "task add", summary: "Add a task", aliases: "new create",
		example: `bach task add "Split the parser" -p P1`, grammar: of[taskAdd],
	},
	{
		name: "task list", summary: "List the open tasks, or others", aliases: "ls", isDefault: true,
		example: "bach task list all", grammar: of[taskList],
	},
	{name: "task show", summary: "Show a task in full", example: "bach task show 3", grammar: of[taskShow]},
	{
		name: "task edit", summary: "Change a task's title, description or priority", guesses: "rename",
		example: `bach task edit 3 --title "Split the lexer"`, grammar: of[taskEdit],
	},
	{
		name: "task priority", summary: "Change a task's priority", example: "bach task priority 3 P1",
		grammar: of[taskPriority],
	},
	{name: "task start", summary: "Mark tasks as in progress", example: "bach task start 3", grammar: of[taskStart]},
	{
		name: "task done", summary: "Finish tasks, by ID or in bulk", aliases: "close finish complete",
		example: "bach task done --older-than 14d --dry-run", grammar: of[taskDone],
	},
	{
		name: "task block", summary: "Mark tasks as blocked",
		example: `bach task block 3 --reason "Waiting for the schema"`, grammar: of[taskBlock],
	},
	{
		name: "task unblock", summary: "Make blocked tasks pending again", example: "bach task unblock 3",
		grammar: of[taskUnblock],
	},
	{name: "task reopen", summary: "Make tasks pending again", example: "bach task reopen 3", grammar: of[taskReopen]},
	{
		name: "task delete", summary: "Delete tasks, by ID or in bulk", aliases: "rm remove",
		example: "bach task delete 3 4", grammar: of[taskDelete],
	},
}

// maskKeys masks what is unmistakably a secret key in typed texts, and warns of what may be one.
func (a *call) maskKeys(texts ...*string) {
	for _, text := range texts {
		if text == nil {
			continue
		}
		if masked := secret.MaskKeys(*text); masked != *text {
			*text = masked
			a.warnf("a secret key in this text is stored as %s", secret.Masked)
		} else if secret.Mask(*text) != *text {
			a.warnf("this looks like it holds a secret; it is stored as typed and will be in snapshots")
		}
	}
}

type taskAdd struct {
	Words       []string `arg:"" name:"title" text:"" sep:"none" help:"What is to be done."`
	Priority    priority `short:"p" placeholder:"P1..P4" complete:"priority" help:"P1 is the most urgent; by default P3."`
	Description string   `short:"d" placeholder:"TEXT" help:"More about it."`
}

func (c *taskAdd) run(a *call, p *project.Project) error {
	title := strings.Join(c.Words, " ")
	a.maskKeys(&title, &c.Description)
	task, err := items.AddTask(p, format.Task{
		Title: title, Priority: format.Priority(c.Priority), Description: c.Description,
	})
	if err != nil {
		return err
	}
	return result(a, task, func(page *render.Page) { page.TaskLine("Added", task) })
}

type taskList struct {
	Status string `arg:"" optional:"" enum:"open,pending,in_progress,blocked,done,all" default:"open" help:"open (the default), pending, in_progress, blocked, done or all."`
	All    bool   `short:"a" hidden:""`
}

func (c *taskList) run(a *call, p *project.Project) error {
	if c.All {
		c.Status = "all"
	}
	all, err := items.Tasks(p)
	if err != nil {
		return err
	}
	tasks := slices.DeleteFunc(all, func(t items.Task) bool {
		return c.Status != "all" && c.Status != string(t.Status) && (c.Status != "open" || !t.Open())
	})
	return result(a, tasks, func(page *render.Page) {
		switch {
		case len(tasks) > 0:
			page.Tasks(tasks)
		case len(all) > 0:
			a.notef("no task is %s; bach task list all shows the others", c.Status)
		default:
			a.notef("there are no tasks; bach task add TITLE adds one")
		}
	})
}

type taskID struct {
	ID int `arg:"" complete:"task" help:"The task's number."`
}

type taskShow struct{ taskID }

func (c *taskShow) run(a *call, p *project.Project) error {
	tasks, err := items.Tasks(p)
	i := slices.IndexFunc(tasks, func(t items.Task) bool { return t.ID == c.ID })
	if i < 0 {
		return cmp.Or(err, session.NoTask(c.ID))
	}
	return result(a, tasks[i], func(page *render.Page) { page.Task(tasks[i]) })
}

type taskEdit struct {
	taskID
	Words       []string `arg:"" name:"title" optional:"" sep:"none" help:"The new title."`
	Title       *string  `short:"t" placeholder:"TEXT" help:"The same."`
	Description *string  `short:"d" placeholder:"TEXT" help:"The new description."`
	Priority    priority `short:"p" placeholder:"P1..P4" complete:"priority" help:"The new priority."`
	dryRun
}

func (c *taskEdit) run(a *call, p *project.Project) error {
	if len(c.Words) > 0 && (c.Title != nil || c.Description != nil) {
		return usagef("it is not clear which words are the title; put each text in quotes")
	} else if len(c.Words) > 0 {
		c.Title = new(strings.Join(c.Words, " "))
	}
	if c.Title == nil && c.Description == nil && c.Priority == "" {
		return usagef("say what to change, with --title, --description or --priority")
	}
	a.maskKeys(c.Title, c.Description)
	var task format.Task
	sel := session.Selection{IDs: []int{c.ID}}
	_, err := items.ChangeTasks(p, sel, func(s *session.State, _ []format.Task, now format.Time) (err error) {
		task, err = s.EditTask(c.ID, now, c.edit)
		return err
	})
	if err != nil {
		return err
	}
	return result(a, task, func(page *render.Page) { page.TaskLine(render.Did(c.DryRun, "Changed", "change"), task) })
}

func (c *taskEdit) edit(t *format.Task) {
	if c.Title != nil {
		t.Title = *c.Title
	}
	if c.Description != nil {
		t.Description = *c.Description
	}
	if c.Priority != "" {
		t.Priority = format.Priority(c.Priority)
	}
}

type taskPriority struct {
	taskID
	Priority priority `arg:"" complete:"priority" help:"P1, P2, P3 or P4."`
	dryRun
}

func (c *taskPriority) run(a *call, p *project.Project) error {
	return (&taskEdit{taskID: c.taskID, Priority: c.Priority, dryRun: c.dryRun}).run(a, p)
}
