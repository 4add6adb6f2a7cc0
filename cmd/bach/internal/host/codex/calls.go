package codex

import (
	"slices"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// copySuffix ends the ID of a held copy of a call that may leave something running. The copy has no
// placeholder and stays held after the call's output, so that a later poll finds the command.
const copySuffix = "+"

func begin(f *host.Feed, call host.Call) {
	if delegates(call) {
		f.Keep(call, host.Delegating(jobOf(call)))
		return
	}
	if call.Name == "exec_command" || call.Name == "exec" {
		f.Keep(host.Call{ID: call.ID + copySuffix, Name: call.Name, Input: call.Input}, format.Entry{})
	}
	var commands []string
	for _, step := range steps(call) {
		if command := shellCommand(step); command != "" {
			commands = append(commands, command)
		}
	}
	f.Begin(call, host.Running(strings.Join(commands, "\n")))
}

// peek returns a held call and goes on holding it.
func peek(f *host.Feed, id string) (call host.Call, held bool) {
	f.EndFirst(func(c host.Call) bool {
		if c.ID == id {
			call, held = c, true
		}
		return false
	})
	return call, held
}

// awaited reports whether a command's result has yet to be recorded.
func awaited(f *host.Feed, id string) bool {
	call, held := peek(f, id)
	_, running := peek(f, id+copySuffix)
	return running || held && shellCommand(call) != ""
}

// end reads a call's output. In newer versions an item_completed event has reported most calls before it.
func (c *reader) end(f *host.Feed, call host.Call) {
	output := host.TextOf(call.Response)
	if delegates(call) {
		c.delegated(f, call, output)
		return
	}
	f.End(call.ID)
	notStarted := shellCommand(call) != "" && resultOf(output).outcome == "" && !strings.Contains(output, "by user")
	if call.Name != "exec" && shellCommand(call) == "" || notStarted {
		call.Failed = notStarted || call.Name == "apply_patch" && !strings.Contains(output, "Success. Updated")
		call.Polls = c.polledCommand(f, call)
		defer f.WithinCall(call)()
	}
	switch command := shellCommand(call); {
	case command != "" && strings.Contains(output[:min(len(output), 80)], "aborted by user"):
		c.Aborted, c.stopped = append(c.Aborted[max(0, len(c.Aborted)-8):], strings.Clone(call.ID)), command
	case command != "", call.Name == "write_stdin":
		c.result(f, call, job{Call: call.ID}, resultOf(output))
	case call.Name == "exec":
		c.script(f, call)
	case call.Name == "wait" && call.Input.Get("cell_id").Exists():
		c.waited(f, call)
	case call.Name == "wait", call.Name == "wait_agent", call.Name == "close_agent":
		c.asked(f, call, output)
	case call.Name == "request_user_input",
		strings.Contains(output, "Plan updated"), strings.Contains(output, "Success. Updated"):
		tool(f, call)
	}
	c.release(f, call.ID)
}

// release drops the held copy of a call once none of its jobs is running.
func (c *reader) release(f *host.Feed, id string) {
	if !c.runs(id) {
		f.End(id + copySuffix)
	}
}

func (c *reader) runs(id string) bool {
	return slices.ContainsFunc(c.Jobs, func(j job) bool { return j.Call == id })
}

// dropUnanswered gives up on the calls that have no output at the end of their turn,
// which would otherwise make it look cut off.
func (c *reader) dropUnanswered(f *host.Feed) {
	over := func(call host.Call) bool {
		id, isCopy := strings.CutSuffix(call.ID, copySuffix)
		return !delegates(call) && !(isCopy && c.runs(id))
	}
	for more := true; more; {
		_, more = f.EndFirst(over)
	}
}
