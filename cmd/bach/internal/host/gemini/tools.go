package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

var tools = host.Tools{
	Shell:    []string{"run_shell_command"},
	Read:     []string{"read_file"},
	Skill:    []string{"activate_skill"},
	Delegate: []string{"invoke_agent"},
}

func tool(f *host.Feed, c host.Call) {
	if c.Response.Get("error").Type != gjson.Null {
		return
	}
	output := func() string { return cmp.Or(c.Response.Get("llmContent").String(), c.Response.Get("output").Str) }
	const planKey = "plan"
	switch c.Name {
	case "write_file", "replace":
		if path := c.Arg("file_path"); !isPlanFile(path) {
			f.Edited(c.ID, path)
		} else if c.Name == "write_file" {
			c.ID = planKey
			f.Keep(c, format.Entry{})
		} else if plan, held := f.End(planKey); held {
			text := cmp.Or(plan.Output, plan.Arg("content"))
			plan.Output = strings.Replace(text, c.Arg("old_string"), c.Arg("new_string"), 1)
			f.Keep(plan, format.Entry{})
		}
	case "exit_plan_mode":
		if !strings.HasPrefix(output(), "Plan approved") {
			_, comment, _ := strings.Cut(output(), "User feedback:")
			comment, _, _ = strings.Cut(comment, "\n\nThe plan is stored")
			f.Note(format.Entry{Kind: format.RejectionEntry, About: "the plan", Text: comment})
		} else if plan, held := f.End(planKey); held {
			f.Plan(cmp.Or(plan.Output, plan.Arg("content")), format.Approved)
		}
	case "read_file", "activate_skill":
		tools.Record(f, c)
	case "run_shell_command":
		shell(f, c, output())
	case "list_background_processes":
		listed(f, output())
	case "invoke_agent":
		f.Report(c.ID, c.Job(), report(output()))
	case "ask_user":
		for i, q := range c.Input.Get("questions").Array() {
			f.Answer(q.Get("question").Str, gjson.Get(output(), "answers."+strconv.Itoa(i)).String())
		}
	case "write_todos":
		f.List(c.Input.Get("todos"), "description")
	case "tracker_create_task":
		// The key is only in the sentence "Created task KEY: TITLE".
		_, rest, _ := strings.Cut(output(), "Created task ")
		key, _, _ := strings.Cut(rest, ":")
		f.Change(session.CreateTask, tracked(key, c.Input))
	case "tracker_update_task":
		f.Change(session.UpdateTask, tracked(c.Input.Get("id").String(), c.Input))
	case "tracker_add_dependency":
		it := session.Item{Key: c.Input.Get("taskId").String(), WaitsFor: host.Keys(c.Input.Get("dependencyId"))}
		f.Change(session.UpdateTask, it)
	default:
		if name, ok := strings.CutPrefix(c.Name, "mcp_"); ok {
			server, name, _ := strings.Cut(name, "_")
			f.External(c.ID, server, name, c.Input, output())
		}
	}
}

// report takes a subagent's words out of the lines on how it ended.
func report(told string) string {
	told = cmp.Or(host.Between(told, "untrusted_context"), told)
	if _, words, found := strings.Cut(told, "\nResult:\n"); found && strings.HasPrefix(told, "Subagent '") {
		return words
	}
	return told
}

func tracked(key string, fields gjson.Result) session.Item {
	it := host.Task(key, fields, "title")
	it.WaitsFor = host.Keys(fields.Get("dependencies"))
	return it
}

func isPlanFile(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return strings.Contains(path, "/.gemini/tmp/") && strings.Contains(path, "/plans/")
}

// directory knows the argument by its older name too.
func directory(c host.Call) string {
	return cmp.Or(c.Arg("dir_path"), c.Arg("directory"))
}

// shell reads the exit code from the lines that follow a command's output. One
// that failed still has the status "success".
func shell(f *host.Feed, c host.Call, told string) {
	command := c.Arg("command")
	output := strings.TrimPrefix(cmp.Or(host.Between(told, "untrusted_context"), told), "Output: ")
	if strings.HasPrefix(output, "Command was cancelled") {
		f.Interrupt(command)
		return
	}
	f.SetCommandDir(directory(c))
	if c.Input.Get("is_background").Bool() || strings.HasPrefix(output, "Command moved to background") {
		background(f, c, output)
		return
	}
	outcome, exit := format.Succeeded, 0
	for {
		cut := strings.LastIndexByte(output, '\n')
		label, value, _ := strings.Cut(output[cut+1:], ": ")
		if cut < 0 || label != "Exit Code" && label != "Signal" &&
			label != "Background PIDs" && label != "Process Group PGID" {
			break
		}
		if code, _ := strconv.Atoi(value); code != 0 && label == "Exit Code" { // "(none)" counts as 0
			outcome, exit = format.Failed, code
		} else if label == "Signal" && value != "(none)" && value != "0" {
			outcome = format.Failed
		}
		output = output[:cut]
	}
	f.Ran(c.ID, command, outcome, exit, output)
}
