package claude

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

func tool(f *host.Feed, c host.Call) {
	if isShell(c.Name) {
		bash(f, c)
	}
	if c.Failed {
		return
	}
	switch c.Name {
	case "Write", "Edit", "MultiEdit":
		f.Edited(c.ID, c.Input.Get("file_path").Str)
	case "NotebookEdit":
		f.Edited(c.ID, c.Input.Get("notebook_path").Str)
	case "Read":
		f.Viewed(c.ID, c.Input.Get("file_path").Str)
	case "ExitPlanMode":
		f.Plan(cmp.Or(c.Response.Get("plan").Str, c.Input.Get("plan").Str), format.Approved)
	case "Task", "Agent":
		delegated(f, c)
	case "TaskOutput", "BashOutput":
		polled(f, c)
	case "TaskStop", "KillShell", "KillBash":
		ended(f, cmp.Or(c.Input.Get("task_id").Str, c.Input.Get("shell_id").Str), "killed", "", "")
	case "Skill":
		f.Skill(cmp.Or(c.Input.Get("skill").Str, c.Input.Get("command").Str))
	case "TodoWrite":
		f.List(c.Input.Get("todos"), "content")
	case "TaskCreate":
		f.Change(session.CreateTask, host.Task(c.Response.Get("task.id").String(), c.Input, "subject"))
	case "TaskUpdate":
		if c.Response.Get("success").Type != gjson.False {
			it := host.Task(c.Input.Get("taskId").String(), c.Input, "subject")
			it.From = host.StatusOf(c.Response.Get("statusChange.from").Str)
			it.WaitsFor, it.Blocks = host.Keys(c.Input.Get("addBlockedBy")), host.Keys(c.Input.Get("addBlocks"))
			f.Change(session.UpdateTask, it)
		}
	default:
		if strings.HasSuffix(c.Name, "AskUserQuestion") { // apps that wrap Claude Code bring their own
			answers(f, c)
		} else if rest, ok := strings.CutPrefix(c.Name, "mcp__"); ok {
			server, name, _ := strings.Cut(rest, "__")
			f.External(c.ID, server, name, c.Input, c.Output)
		}
	}
}

// needsOutput reports whether tool reads what a successful call printed.
func needsOutput(name string) bool {
	return name != "Read" && name != "Edit" && name != "Write" && name != "Grep" && name != "Glob"
}

func isShell(name string) bool { return name == "Bash" || name == "PowerShell" }

func bash(f *host.Feed, c host.Call) {
	command, outcome, exit := c.Input.Get("command").Str, format.Succeeded, 0
	output := cmp.Or(c.Output, c.Response.Get("stdout").Str+"\n"+c.Response.Get("stderr").Str)
	switch rest, coded := strings.CutPrefix(output, "Exit code "); {
	case c.Failed && coded:
		code, after, _ := strings.Cut(rest, "\n")
		exit, _ = strconv.Atoi(strings.TrimSpace(code))
		outcome, output = format.Failed, after
	case c.Failed && strings.HasPrefix(output, "<tool_use_error>"): // it never ran
		return
	case c.Failed:
		outcome = format.Failed
	case c.Input.Get("run_in_background").Bool(), strings.HasPrefix(output, "Command ") && strings.Contains(firstLine(output), "background"):
		f.Background(c.ID, command)
		f.Linger(cmp.Or(c.Response.Get("backgroundTaskId").Str, wordAfter(output, "ID: ")))
		return
	case strings.HasPrefix(output, "(") && strings.HasSuffix(output, "completed with no output)"):
		output = ""
	}
	f.Ran(c.ID, command, outcome, exit, output)
}

func answers(f *host.Feed, c host.Call) {
	given, notes := c.Response.Get("answers").Map(), c.Response.Get("annotations").Map()
	for i, q := range c.Input.Get("questions").Array() {
		question := q.Get("question").Str
		answer := given[question].Str
		if _, rest, found := strings.Cut(c.Output, `"`+question+`"="`); answer == "" && found {
			answer, _, _ = strings.Cut(rest, `", "`)
			answer, _, _ = strings.Cut(answer, `". You can`)
		} else if _, rest, found := strings.Cut(c.Output, "\n"+strconv.Itoa(i+1)+". "); answer == "" && found {
			answer, _, _ = strings.Cut(rest, "\n"+strconv.Itoa(i+2)+". ")
		}
		var meanings []string
		for _, option := range q.Get("options").Array() { // a label alone may say nothing
			if label, meaning := option.Get("label").Str, option.Get("description").Str; label != "" && meaning != "" && strings.Contains(answer, label) {
				meanings = append(meanings, meaning)
			}
		}
		f.Choice(question, answer+"\n"+notes[question].Get("notes").Str, strings.Join(meanings, "; "))
	}
}

// describe names a call that the user stopped.
func describe(c host.Call) string {
	if command := c.Input.Get("command").Str; command != "" {
		return command
	}
	return strings.TrimSpace(c.Name + " " + c.Input.Get("file_path").Str)
}

// meanwhile returns what a call shows as while it has no result.
func meanwhile(c host.Call) format.Entry {
	switch c.Name {
	case "Bash", "PowerShell":
		return host.Running(c.Input.Get("command").Str)
	case "Task", "Agent":
		return host.Delegating(c.Input.Get("description").Str)
	case "ExitPlanMode":
		if plan := c.Input.Get("plan").Str; plan != "" {
			return format.Entry{Kind: format.PlanEntry, Text: plan, Outcome: format.Proposed}
		}
	case "AskUserQuestion":
		return format.Entry{Kind: format.ReplyEntry, Text: strings.Join(host.Keys(c.Input.Get("questions.#.question")), "\n")}
	}
	return format.Entry{}
}
