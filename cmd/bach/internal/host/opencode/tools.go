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
		command = c.Input.Get("command").Str
	}
	about := cmp.Or(command, strings.TrimSpace(c.Name+" "+c.Input.Get("filePath").Str))
	switch status, why := c.Response.Get("status").Str, c.Response.Get("error").Str; {
	case status == "completed":
		tool(f, c)
	case status != "error":
		f.Begin(c, host.Running(command))
	case strings.Contains(why, "The user rejected permission"), strings.Contains(why, "The user dismissed"):
		_, comment, _ := strings.Cut(why, "with the following feedback: ")
		f.Note(format.Entry{Kind: format.RejectionEntry, About: about, Text: comment})
	case c.Response.Get("metadata.interrupted").Bool(), why == "Tool execution aborted":
		f.Interrupt(about)
	default:
		f.Ran(c.ID, command, format.Failed, 0, why)
	}
}

func tool(f *host.Feed, c host.Call) {
	switch c.Name {
	case "read":
		if c.Response.Get("metadata.display.type").Str != "directory" {
			f.Viewed(c.ID, c.Input.Get("filePath").Str)
		}
	case "bash":
		shell(f, c)
	case "todowrite":
		f.List(c.Input.Get("todos"), "content")
	case "question":
		for i, q := range c.Input.Get("questions").Array() {
			f.Answer(q.Get("question").Str, strings.Join(host.Keys(c.Response.Get("metadata.answers."+strconv.Itoa(i))), "; "))
		}
	default:
		edit(f, c)
	}
}

func edit(f *host.Feed, c host.Call) {
	switch c.Name {
	case "write", "edit", "multiedit":
		f.Edited(c.ID, c.Input.Get("filePath").Str)
	case "apply_patch", "patch":
		f.Edited(c.ID, host.PatchedPaths(c.Input.Get("patchText").Str)...)
	}
}

// shell finds no exit code for a command that was stopped, or that the user ran.
func shell(f *host.Feed, c host.Call) {
	command, output, exit := c.Input.Get("command").Str, c.Response.Get("output").Str, c.Response.Get("metadata.exit")
	switch {
	case exit.Type == gjson.Number:
		f.Ran(c.ID, command, host.Exited(int(exit.Int())), int(exit.Int()), output)
	case strings.Contains(output, "\nUser aborted the command\n</"):
		f.Interrupt(command)
	case exit.Exists(): // it timed out or was killed
		f.Ran(c.ID, command, format.Failed, 0, output)
	default:
		f.Ran(c.ID, command, format.Unknown, 0, output)
	}
}
