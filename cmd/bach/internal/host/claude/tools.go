package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

var tools = host.Tools{
	Shell:    []string{"Bash", "PowerShell"},
	Edit:     []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
	Read:     []string{"Read"},
	Skill:    []string{"Skill"},
	Delegate: []string{"Task", "Agent"},
	Plan:     []string{"ExitPlanMode"},
	Ask:      []string{"AskUserQuestion"},
}

func tool(f *host.Feed, c host.Call) {
	if isShell(c.Name) {
		bash(f, c)
	}
	if c.Failed {
		return
	}
	switch c.Name {
	case "ExitPlanMode":
		f.Plan(cmp.Or(c.Response.Get("plan").Str, c.Arg("plan")), format.Approved)
	case "Task", "Agent":
		delegated(f, c)
	case "TaskOutput", "BashOutput":
		polled(f, c)
	case "TaskStop", "KillShell", "KillBash":
		ended(f, cmp.Or(c.Arg("task_id"), c.Arg("shell_id")), "killed", "", "")
	case "TodoWrite":
		f.List(c.Input.Get("todos"), "content")
	case "TaskCreate":
		f.Change(session.CreateTask, host.Task(c.Response.Get("task.id").String(), c.Input, "subject"))
	case "TaskUpdate":
		if c.Response.Get("success").Type != gjson.False {
			it := host.TaskUpdate(c)
			it.From = host.StatusOf(c.Response.Get("statusChange.from").Str)
			f.Change(session.UpdateTask, it)
		}
	default:
		if strings.HasSuffix(c.Name, "AskUserQuestion") { // apps that wrap Claude Code bring their own
			answers(f, c)
		} else {
			tools.Record(f, c)
		}
	}
}

// needsOutput reports whether tool reads what a successful call printed.
func needsOutput(name string) bool {
	return name != "Read" && name != "Edit" && name != "Write" && name != "Grep" && name != "Glob"
}

func isShell(name string) bool { return slices.Contains(tools.Shell, name) }

func bash(f *host.Feed, c host.Call) {
	command, outcome, exit := c.Arg("command"), format.Succeeded, 0
	output := cmp.Or(c.Output, c.Response.Get("stdout").Str+"\n"+c.Response.Get("stderr").Str)
	switch rest, coded := strings.CutPrefix(output, "Exit code "); {
	case c.Failed && coded:
		code, after, _ := strings.Cut(rest, "\n")
		exit, _ = strconv.Atoi(strings.TrimSpace(code)) // without a number it has still failed
		outcome, output = format.Failed, after
	case c.Failed && strings.HasPrefix(output, "<tool_use_error>"): // it never ran
		return
	case c.Failed:
		outcome = format.Failed
	case c.Input.Get("run_in_background").Bool(),
		strings.HasPrefix(output, "Command ") && strings.Contains(firstLine(output), "background"):
		f.Background(c.ID, command)
		f.Linger(cmp.Or(c.Response.Get("backgroundTaskId").Str, wordAfter(output, "ID: ")))
		return
	case strings.HasPrefix(output, "(") && strings.HasSuffix(output, "completed with no output)"):
		output = ""
	}
	if at := strings.LastIndex("\n"+output, "\nShell cwd was reset to "); at >= 0 { // Claude Code's own notice
		output = output[:at]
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
			label, meaning := option.Get("label").Str, option.Get("description").Str
			if label != "" && meaning != "" && strings.Contains(answer, label) {
				meanings = append(meanings, meaning)
			}
		}
		f.Choice(question, answer+"\n"+notes[question].Get("notes").Str, strings.Join(meanings, "; "))
	}
}

// diffStatOf reads the result of an edit.
func diffStatOf(result gjson.Result) host.DiffStat {
	if result.Get("type").Str == "create" {
		return host.DiffStat{Added: host.CountLines(result.Get("content").Str)}
	}
	return host.DiffStatOf(strings.Join(host.Keys(result.Get("structuredPatch.#.lines|@flatten")), "\n"))
}

// withoutSkillFolder takes off the line that Claude Code puts before the body of a skill.
func withoutSkillFolder(body string) string {
	if strings.HasPrefix(body, "Base directory for this skill") {
		_, body, _ = strings.Cut(body, "\n")
	}
	return body
}
