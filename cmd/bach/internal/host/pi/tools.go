package pi

import (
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
	case c.Name == "write", c.Name == "edit":
		f.Edited(c.ID, path(c))
	case c.Name == "read":
		f.Viewed(c.ID, path(c))
	}
}

// path drops the @ that a model may copy from a prompt, as pi does.
func path(c host.Call) string { return expand(strings.TrimPrefix(c.Input.Get("path").Str, "@")) }

func command(c host.Call) string {
	if c.Name != "bash" && c.Name != "powershell" {
		return ""
	}
	return c.Input.Get("command").Str
}

// shell reads how a command failed from the line that follows its output.
func shell(f *host.Feed, c host.Call) {
	cut := strings.LastIndexByte(c.Output, '\n') + 1
	output, status := c.Output[:cut], c.Output[cut:]
	switch code, exited := strings.CutPrefix(status, "Command exited with code "); {
	case !c.Failed:
		f.Ran(c.ID, command(c), format.Succeeded, 0, c.Output)
	case exited:
		exit, _ := strconv.Atoi(code)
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
		c := host.Call{ID: made.Get("id").Str, Name: made.Get("name").Str, Input: made.Get("arguments"), Output: made.Get("error").Str}
		if status := made.Get("status").Str; status == "unfinished" {
			f.Ran(c.ID, command(c), format.Unfinished, 0, "")
		} else {
			c.Failed = status != "ok"
			tool(f, c)
		}
	}
}
