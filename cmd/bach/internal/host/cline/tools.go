package cline

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// placeholder returns the entry to show for a call that has no result yet.
func placeholder(call host.Call) format.Entry {
	if job := assignment(call); job != "" {
		return host.Delegating(job)
	}
	return host.Running(strings.Join(commands(call), "; "))
}

// assignment returns the job that a call gives to a subagent or teammate, or "".
func assignment(call host.Call) string {
	if call.Name == "spawn_agent" || call.Name == "team_run_task" || call.Name == "ux_verifier" {
		return call.Arg("task")
	}
	return ""
}

// subject names a call that did not run to its end.
func subject(call host.Call) string {
	return cmp.Or(strings.Join(commands(call), "; "), strings.TrimSpace(call.Name+" "+call.Arg("path")))
}

// result records a call that has ended.
func (c *conversation) result(part gjson.Result) {
	call, ok := c.End(part.Get("tool_use_id").Str)
	if !ok {
		return
	}
	call.Response = part.Get("content")
	call.Output = host.TextOf(call.Response)
	if strings.HasPrefix(call.Output, "{") { // a list is stored as it is, and an object as JSON in a string
		call.Response = gjson.Parse(call.Output)
	}
	call.Failed = part.Get("is_error").Bool() || call.Response.Get("success").Type == gjson.False
	if call.Output == "" && c.WantsOutput() {
		call.Output = strings.Join(host.Keys(call.Response.Get("#.result")), "\n")
	}
	defer c.WithinCall(call)()
	if part.Get("is_error").Bool() {
		c.failed(call, cmp.Or(call.Response.Get("error").Str, call.Output))
	} else if call.Response.Get("success").Type != gjson.False {
		c.succeeded(call)
	}
}

func (c *conversation) failed(call host.Call, why string) {
	switch {
	case strings.Contains(why, "rejected by the user"):
		c.Note(format.Entry{Kind: format.RejectionEntry, About: subject(call)})
	case assignment(call) != "":
		c.Report(call.ID, assignment(call), why)
	}
}

// lineRange follows the path of a file that was read in part.
var lineRange = phrase.Pattern(`:\d+-(\d+|EOF)$`)

func (c *conversation) succeeded(call host.Call) {
	switch call.Name {
	case "read_files":
		for _, query := range host.Keys(call.Response.Get("#(success==true)#.query")) {
			c.Viewed(call.ID, lineRange().ReplaceAllString(query, ""))
		}
	case "editor":
		c.Edited(call.ID, call.Arg("path"))
	case "apply_patch":
		c.Edited(call.ID, host.PatchedPaths(cmp.Or(call.Arg("input"), call.Input.Str))...)
	case "run_commands":
		c.ran(call)
	case "ask_question":
		c.Answer(call.Arg("question"), call.Output)
	case "skills":
		c.Skill(call.Arg("skill"))
	case "switch_to_act_mode":
		c.Plan(c.plan, format.Approved)
	case "submit_and_exit":
		c.Say(call.Arg("summary"), "")
		c.finish()
	default:
		c.other(call)
	}
}

// other records the call of a subagent, or of an MCP tool, which is named SERVER__TOOL.
func (c *conversation) other(call host.Call) {
	job := assignment(call)
	server, tool, isMCP := strings.Cut(call.Name, "__")
	switch {
	case job != "" && call.Arg("runMode") == "async":
		c.Note(host.Delegating(job))
	case job != "":
		c.Report(call.ID, job, cmp.Or(call.Response.Get("text").Str, call.Output))
	case isMCP && !call.Response.Get("isError").Bool():
		c.External(call.ID, server, tool, call.Input, cmp.Or(host.TextOf(call.Response.Get("content")), call.Output))
	}
}
