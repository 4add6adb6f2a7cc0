package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// callOf reads a part of a message. Its state has a result in the shape that a hook gets.
func callOf(part gjson.Result) host.Call {
	state := part.Get("state")
	return host.Call{ID: part.Get("callID").Str, Name: part.Get("tool").Str, Input: state.Get("input"), Response: state}
}

// call records a tool call, however far it has got.
func call(f *host.Feed, c host.Call) {
	command := ""
	if c.Name == "bash" {
		command = c.Arg("command")
	}
	about := cmp.Or(command, strings.TrimSpace(c.Name+" "+c.Arg("filePath")))
	status, why := c.Response.Get("status").Str, c.Response.Get("error").Str
	if c.Failed = status == "error"; c.Failed {
		defer f.WithinCall(c)()
	}
	switch {
	case status == "completed":
		tool(f, c)
	case status != "error" && c.Name == "task":
		f.Begin(c, host.Delegating(c.Arg("description")))
	case status != "error":
		f.Begin(c, host.Running(command))
	case strings.Contains(why, "The user rejected permission"), strings.Contains(why, "The user dismissed"):
		_, comment, _ := strings.Cut(why, "with the following feedback: ")
		f.Note(format.Entry{Kind: format.RejectionEntry, About: about, Text: comment})
	case c.Response.Get("metadata.interrupted").Bool(), why == "Tool execution aborted":
		f.Interrupt(about)
	case c.Name == "task":
		f.Report(c.ID, c.Arg("description"), why)
	case command != "":
		f.SetCommandDir(c.Arg("workdir"))
		f.Ran(c.ID, command, format.Failed, 0, why)
	}
}

func tool(f *host.Feed, c host.Call) {
	defer f.WithinCall(c)()
	switch c.Name {
	case "read":
		if c.Response.Get("metadata.display.type").Str != "directory" {
			f.Viewed(c.ID, c.Arg("filePath"))
		}
	case "bash":
		shell(f, c)
	case "todowrite":
		f.List(c.Input.Get("todos"), "content")
	case "question":
		for i, q := range c.Input.Get("questions").Array() {
			chosen := host.Keys(c.Response.Get("metadata.answers." + strconv.Itoa(i)))
			f.Answer(q.Get("question").Str, strings.Join(chosen, "; "))
		}
	case "skill":
		f.Skill(c.Arg("name"))
	case "task":
		if job := c.Arg("description"); c.Response.Get("metadata.background").Bool() {
			f.Note(host.Delegating(job))
		} else {
			f.Report(c.ID, job, report(c.Response.Get("output").Str))
		}
	case "background_process": // Kilo's
		if c.Arg("action") == "start" && c.Response.Get("metadata.processID").Exists() {
			f.SetCommandDir(c.Arg("workdir"))
			f.Background(c.ID, c.Arg("command"))
		}
	case "board_post": // Kilo's agents talk to each other by it, and it is named like an MCP tool
	default:
		edit(f, c)
		// An MCP tool is named SERVER_TOOL. A hook has its result as the server gave it.
		if server, name, found := strings.Cut(c.Name, "_"); found {
			output := cmp.Or(c.Response.Get("output").Str, host.TextOf(c.Response.Get("content")))
			f.External(c.ID, server, name, c.Input, output)
		}
	}
}

// report takes a subagent's words out of what OpenCode puts around them.
func report(output string) string {
	if strings.Contains(output, "<task_result>") || strings.Contains(output, "<task_error>") {
		return cmp.Or(host.Between(output, "task_result"), host.Between(output, "task_error"))
	}
	words, _, _ := strings.Cut(output, "<task_metadata>")
	return words
}

func edit(f *host.Feed, c host.Call) {
	switch c.Name {
	case "write", "edit", "multiedit":
		f.Edited(c.ID, c.Arg("filePath"))
	case "apply_patch", "patch":
		f.Edited(c.ID, host.PatchedPaths(c.Arg("patchText"))...)
	}
}

// shell records a command. One that was stopped, or that the user ran, has no exit code.
func shell(f *host.Feed, c host.Call) {
	command, output, exit := c.Arg("command"), c.Response.Get("output").Str, c.Response.Get("metadata.exit")
	outcome := format.Unknown
	switch {
	case exit.Type == gjson.Number:
		outcome = host.Exited(int(exit.Int()))
	case strings.Contains(output, "\nUser aborted the command\n</"):
		f.Interrupt(command)
		return
	case exit.Exists(): // it timed out or was killed
		outcome = format.Failed
	}
	f.SetCommandDir(c.Arg("workdir"))
	f.Ran(c.ID, command, outcome, int(exit.Int()), output)
}
