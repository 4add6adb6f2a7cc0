package pi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

func tool(f *host.Feed, c host.Call) {
	switch {
	case command(c) != "":
		shell(f, c)
	case c.Failed:
	case assignment(c) != "":
		if !c.Response.Get("asyncId").Exists() { // or it has only been started
			f.Report(c.ID, assignment(c), c.Output)
		}
	// Extensions name MCP tools as they like.
	case c.Response.Get("server").Str != "" && c.Response.Get("tool").Str != "":
		f.External(c.ID, c.Response.Get("server").Str, c.Response.Get("tool").Str, c.Input, c.Output)
	case c.Name == "write", c.Name == "edit":
		f.Edited(c.ID, path(f, c))
	case c.Name == "read":
		file := path(f, c)
		f.Viewed(c.ID, file)
		f.Skill(skillIn(file))
	case strings.HasPrefix(c.Name, "mcp__"):
		server, name, _ := strings.Cut(strings.TrimPrefix(c.Name, "mcp__"), "__")
		f.External(c.ID, server, name, c.Input, c.Output)
	default:
		answers(f, c)
	}
}

// placeholder returns the entry to show for a call that has no result yet.
func placeholder(c host.Call) format.Entry {
	if job := assignment(c); job != "" {
		return host.Delegating(job)
	}
	return host.Running(command(c))
}

// path returns a call's file. pi drops a leading @ before version 1.11 and keeps it since. A session does not
// record its version, so the file that exists decides. If neither does, the @ is kept for a folder such as
// @types and dropped for a file.
func path(f *host.Feed, c host.Call) string {
	given := c.Arg("path")
	bare, marked := strings.CutPrefix(given, "@")
	inFolder := strings.IndexByte(bare, '/') > 0 && bare[0] != '~' && bare[0] != '.'
	if marked && (f.Exists(given) || inFolder && !f.Exists(bare)) {
		return given
	}
	return expand(bare)
}

// skillIn returns the name of the skill that a file is. Reading it is how pi's agent takes one up.
func skillIn(file string) string {
	dir, isSkill := strings.CutSuffix(strings.ReplaceAll(file, `\`, "/"), "/SKILL.md")
	if !isSkill {
		return ""
	}
	return dir[strings.LastIndexByte(dir, '/')+1:]
}

// assignment names the one or several jobs of a call to pi's subagent extension.
// A call that only manages subagents has none.
func assignment(c host.Call) string {
	if c.Name != "subagent" {
		return ""
	}
	jobs := slices.Concat(host.Keys(c.Input.Get("tasks.#.task")), host.Keys(c.Input.Get("chain.#.task")))
	return cmp.Or(c.Arg("task"), strings.Join(jobs, "; "))
}

// answers goes by the shape of a call and its result. Only extensions ask
// questions, and each has its own name for the tool.
func answers(f *host.Feed, c host.Call) {
	if question := c.Arg("question"); question != "" && strings.HasPrefix(c.Output, "User ") {
		_, said, _ := strings.Cut(c.Output, ": ")
		f.Answer(question, cmp.Or(c.Response.Get("answer").Str, said))
		return
	}
	questions := c.Input.Get("questions").Array()
	if len(questions) == 0 || c.Response.Get("cancelled").Bool() {
		return
	}
	for _, a := range c.Response.Get("answers").Array() {
		question := a.Get("question").Str
		i := slices.IndexFunc(questions, func(q gjson.Result) bool { return q.Get("id").Str == a.Get("id").Str })
		if question == "" && i >= 0 {
			question = questions[i].Get("prompt").Str
		}
		f.Answer(question, cmp.Or(a.Get("answer").Str, a.Get("label").Str))
	}
}

func command(c host.Call) string {
	if c.Name != "bash" && c.Name != "powershell" {
		return ""
	}
	return c.Arg("command")
}

// shell reads how a command failed from the line that follows its output.
func shell(f *host.Feed, c host.Call) {
	cut := strings.LastIndexByte(c.Output, '\n') + 1
	output, status := c.Output[:cut], c.Output[cut:]
	switch code, exited := strings.CutPrefix(status, "Command exited with code "); {
	case !c.Failed:
		f.Ran(c.ID, command(c), format.Succeeded, 0, c.Output)
	case exited:
		exit, _ := strconv.Atoi(code) // without a number it has still failed
		f.Ran(c.ID, command(c), format.Failed, exit, output)
	case status == "Command aborted", status == "Operation aborted":
		f.Interrupt(command(c))
	default:
		f.Ran(c.ID, command(c), format.Failed, 0, c.Output)
	}
}

// nested records the calls that a tool made itself, as a script in code mode does.
func nested(f *host.Feed, calls gjson.Result) {
	for _, made := range calls.Array() {
		c := host.Call{
			ID: made.Get("id").Str, Name: made.Get("name").Str,
			Input: made.Get("arguments"), Output: made.Get("error").Str,
		}
		if status := made.Get("status").Str; status == "unfinished" {
			f.Ran(c.ID, command(c), format.Unfinished, 0, "")
		} else {
			c.Failed = status != "ok"
			tool(f, c)
		}
	}
}
