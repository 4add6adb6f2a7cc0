package qwen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

var tools = host.Tools{
	Shell:    []string{"run_shell_command"},
	Edit:     []string{"write_file", "edit", "notebook_edit"},
	Read:     []string{"read_file"},
	Skill:    []string{"skill"},
	Delegate: []string{"agent", "task"},
	Plan:     []string{"exit_plan_mode"},
	Ask:      []string{"ask_user_question"},
}

// tool takes a call whose Output is what the model was told, and whose Response is
// what the user was shown.
func tool(f *host.Feed, c host.Call) {
	switch delegates := slices.Contains(tools.Delegate, c.Name); {
	case c.Name == "run_shell_command":
		shell(f, c)
	case delegates && strings.HasPrefix(c.Output, "Background agent launched"):
		f.Note(host.Delegating(c.Job()))
	case delegates && !c.Failed:
		f.Report(c.ID, c.Job(), c.Output)
	}
	if c.Failed {
		return
	}
	switch c.Name {
	case "todo_write":
		f.List(c.Input.Get("todos"), "content")
	case "task_create":
		// The key is only in the sentence "Task #KEY created".
		_, rest, _ := strings.Cut(c.Output, "#")
		key, _, _ := strings.Cut(rest, " ")
		f.Change(session.CreateTask, host.Task(key, c.Input, "subject"))
	case "task_update":
		f.Change(session.UpdateTask, host.TaskUpdate(c))
	case "exit_plan_mode":
		outcome := format.Proposed
		if strings.HasPrefix(c.Output, "User approved") {
			outcome = format.Approved
		}
		f.Plan(cmp.Or(c.Response.Get("plan").Str, c.Arg("plan")), outcome)
	case "ask_user_question":
		answers(f, c)
	default:
		tools.Record(f, c)
	}
}

func shell(f *host.Feed, c host.Call) {
	command := c.Arg("command")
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
	f.SetCommandDir(c.Arg("directory"))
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
	exit, _ = strconv.Atoi(code) // "(none)" counts as 0
	return strings.TrimPrefix(strings.TrimSuffix(rest[:end], "\nError: (none)"), "(empty)"), exit
}

// answers records the user's answers. They are parsed from the text where a hook or an older version has no list.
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
