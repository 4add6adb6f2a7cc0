package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// tool takes a call whose Output is what the model was told, and whose Response is
// what the user was shown.
func tool(f *host.Feed, c host.Call) {
	switch {
	case c.Name == "run_shell_command":
		shell(f, c)
	case delegates(c) && strings.HasPrefix(c.Output, "Background agent launched"):
		f.Note(host.Delegating(c.Input.Get("description").Str))
	case delegates(c) && !c.Failed:
		f.Report(c.ID, c.Input.Get("description").Str, c.Output)
	}
	if c.Failed {
		return
	}
	if name, ok := strings.CutPrefix(c.Name, "mcp__"); ok {
		server, name, _ := strings.Cut(name, "__")
		f.External(c.ID, server, name, c.Input, c.Output)
	}
	switch c.Name {
	case "write_file", "edit", "notebook_edit":
		f.Edited(c.ID, path(c))
	case "read_file":
		f.Viewed(c.ID, path(c))
	case "todo_write":
		f.List(c.Input.Get("todos"), "content")
	case "task_create":
		// The key is only in the sentence "Task #KEY created".
		_, rest, _ := strings.Cut(c.Output, "#")
		key, _, _ := strings.Cut(rest, " ")
		f.Change(session.CreateTask, host.Task(key, c.Input, "subject"))
	case "task_update":
		it := host.Task(c.Input.Get("taskId").String(), c.Input, "subject")
		it.WaitsFor, it.Blocks = host.Keys(c.Input.Get("addBlockedBy")), host.Keys(c.Input.Get("addBlocks"))
		f.Change(session.UpdateTask, it)
	case "exit_plan_mode":
		outcome := format.Proposed
		if strings.HasPrefix(c.Output, "User approved") {
			outcome = format.Approved
		}
		f.Plan(cmp.Or(c.Response.Get("plan").Str, c.Input.Get("plan").Str), outcome)
	case "ask_user_question":
		answers(f, c)
	case "skill":
		f.Skill(c.Input.Get("skill").Str)
	}
}

// delegates knows the tool by its older name too.
func delegates(c host.Call) bool { return c.Name == "agent" || c.Name == "task" }

func path(c host.Call) string {
	return cmp.Or(c.Input.Get("file_path").Str, c.Input.Get("notebook_path").Str, c.Input.Get("absolute_path").Str)
}

func shell(f *host.Feed, c host.Call) {
	command := c.Input.Get("command").Str
	output, exit := report(strings.TrimPrefix(c.Output, "Command: "+command+"\n"))
	if c.Response.Get("type").Str == "shell_result" { // the model may get only a part of a long report
		output, exit = cmp.Or(c.Response.Get("output").Str, output), int(c.Response.Get("exitCode").Int())
	}
	outcome := host.Exited(exit)
	switch {
	case c.Failed:
		outcome = format.Failed
	case strings.HasPrefix(c.Output, "Command was cancelled"):
		f.Interrupt(command)
		return
	}
	f.In(c.Input.Get("directory").Str)
	if inBackground(c) {
		f.Background(c.ID, command)
		return
	}
	f.Ran(c.ID, command, outcome, exit, output)
}

// inBackground reports whether the agent or the user has left a command to run.
func inBackground(c host.Call) bool {
	return !c.Failed && (c.Input.Get("is_background").Bool() || strings.HasPrefix(c.Output, "Foreground command "))
}

// report reads a command's output and exit code from among the labelled lines around them.
func report(told string) (output string, exit int) {
	_, rest, found := strings.Cut(told, "\nOutput: ")
	end := strings.LastIndex(rest, "\nExit Code: ")
	if !found || end < 0 {
		return told, 0
	}
	code, _, _ := strings.Cut(strings.TrimPrefix(rest[end:], "\nExit Code: "), "\n")
	exit, _ = strconv.Atoi(code)
	return strings.TrimPrefix(strings.TrimSuffix(rest[:end], "\nError: (none)"), "(empty)"), exit
}

// answers reads them from the text, where a hook or an older version has no list.
func answers(f *host.Feed, c host.Call) {
	if given := c.Response.Get("answers"); given.IsArray() {
		for _, a := range given.Array() {
			f.Answer(a.Get("question").Str, a.Get("answer").Str)
		}
		return
	}
	for _, q := range c.Input.Get("questions").Array() {
		_, rest, _ := strings.Cut(c.Output, "\n**"+q.Get("header").Str+"**: ")
		answer, _, _ := strings.Cut(rest, "\n**")
		f.Answer(q.Get("question").Str, answer)
	}
}

// describe names a call that the user stopped.
func describe(c host.Call) string {
	if c.Name == "exit_plan_mode" {
		return "the plan"
	}
	return cmp.Or(c.Input.Get("command").Str, strings.TrimSpace(c.Name+" "+path(c)))
}

// meanwhile returns what a call shows as while it has no result.
func meanwhile(c host.Call) format.Entry {
	if delegates(c) {
		return host.Delegating(c.Input.Get("description").Str)
	}
	switch c.Name {
	case "run_shell_command":
		return host.Running(c.Input.Get("command").Str)
	case "exit_plan_mode":
		if plan := c.Input.Get("plan").Str; plan != "" {
			return format.Entry{Kind: format.PlanEntry, Text: plan, Outcome: format.Proposed}
		}
	case "ask_user_question":
		return format.Entry{Kind: format.ReplyEntry, Text: strings.Join(host.Keys(c.Input.Get("questions.#.question")), "\n")}
	}
	return format.Entry{}
}
