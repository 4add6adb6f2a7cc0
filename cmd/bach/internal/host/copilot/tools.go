package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

// An action is what a tool does. Hooks have Claude Code's names for most tools, and
// transcripts have Copilot's own.
type action int

const (
	other action = iota
	runs
	readsShell
	edits
	views
	queries
	asks
	plans
	delegates
	readsAgent
	stopsShell
	callsServer
)

// serverMark stands between an MCP server's name and its tool's. Copilot joins them
// with a hyphen, which either may have too.
const serverMark = "::"

func actionOf(c host.Call) action {
	switch c.Name {
	case "Bash", "bash", "powershell":
		return runs
	case "read_bash", "read_powershell", "write_bash", "write_powershell":
		return readsShell
	case "Write", "Edit", "create", "edit", "apply_patch", "str_replace_editor":
		if c.Arg("command") == "view" {
			return views
		}
		return edits
	case "Read", "view":
		return views
	case "sql":
		return queries
	case "AskUserQuestion", "ask_user":
		return asks
	case "exit_plan_mode":
		return plans
	case "task":
		return delegates
	case "read_agent":
		return readsAgent
	case "stop_bash", "stop_powershell":
		return stopsShell
	}
	if strings.Contains(c.Name, serverMark) {
		return callsServer
	}
	return other
}

// autopilotAnswer is how autopilot answers a question for an absent user.
const autopilotAnswer = "The user is not available to respond"

func tool(f *host.Feed, c host.Call) {
	switch does := actionOf(c); {
	case does == queries:
		todos(f, c)
	case c.Failed:
	case does == delegates:
		f.Report(c.ID, assignment(c), c.Output)
	case does == callsServer:
		server, name, _ := strings.Cut(c.Name, serverMark)
		f.External(c.ID, server, name, c.Input, c.Output)
	case does == runs:
		ran(f, c)
	case does == edits:
		f.Edited(c.ID, paths(c)...)
	case does == views:
		f.Viewed(c.ID, c.Arg("path"))
	case does == asks:
		for _, lead := range []string{"User responded:", "User selected:"} {
			given, ok := strings.CutPrefix(c.Output, lead)
			if ok && !strings.HasPrefix(strings.TrimSpace(given), autopilotAnswer) {
				f.Answer(question(c), given)
			}
		}
	case does == plans && strings.HasPrefix(c.Output, "Plan approved"):
		f.Plan(c.Arg("summary"), format.Approved)
	}
}

func paths(c host.Call) []string {
	if path := c.Arg("path"); path != "" {
		return []string{path}
	}
	return host.PatchedPaths(cmp.Or(c.Input.Str, c.Arg("input"), c.Arg("patch"), c.Arg("command")))
}

func assignment(c host.Call) string {
	return cmp.Or(c.Arg("description"), c.Arg("name"))
}

func question(c host.Call) string {
	return cmp.Or(c.Arg("message"), c.Arg("question"))
}

// A shell is what the last line of a command's output says of it.
type shell struct {
	id      string
	exited  bool
	code    int
	printed string
}

// shellOf reads lines such as "<shellId: 0 completed with exit code 3>".
func shellOf(output string) shell {
	output = strings.TrimSpace(output)
	at := strings.LastIndexByte(output, '\n') + 1
	line := output[at:]
	if !strings.HasPrefix(line, "<") || !strings.HasSuffix(line, ">") {
		return shell{printed: output}
	}
	s := shell{printed: output[:at]}
	if _, rest, found := strings.Cut(line, "shellId: "); found {
		s.id = strings.Clone(strings.TrimSuffix(rest[:strings.IndexAny(rest, " ,>")], "."))
	}
	if _, rest, found := strings.Cut(line, "with exit code "); found {
		code, err := strconv.Atoi(strings.TrimSuffix(rest, ">"))
		s.code, s.exited = code, err == nil
	}
	return s
}

// ran goes by the output, as Copilot calls a command a success whatever its exit code.
func ran(f *host.Feed, c host.Call) {
	s, outcome := shellOf(c.Output), format.Unknown
	if code := c.Response.Get("exitCode"); code.Exists() {
		s.code, s.exited = int(code.Int()), true
	}
	if s.exited {
		outcome = host.Exited(s.code)
	}
	f.Ran(c.ID, c.Arg("command"), outcome, s.code, s.printed)
}

// describe names a call that the user stopped.
func describe(c host.Call) string {
	if actionOf(c) == runs {
		return c.Arg("command")
	}
	return strings.TrimSpace(strings.Replace(c.Name, serverMark, " ", 1) + " " + strings.Join(paths(c), " "))
}

// placeholder returns the entry to show for a call that has no result yet.
func placeholder(c host.Call) format.Entry {
	switch does, plan := actionOf(c), c.Arg("summary"); {
	case does == runs:
		return host.Running(c.Arg("command"))
	case does == delegates:
		return host.Delegating(assignment(c))
	case does == plans && plan != "":
		return format.Entry{Kind: format.PlanEntry, Text: plan, Outcome: format.Proposed}
	case does == asks && question(c) != "":
		return format.Entry{Kind: format.ReplyEntry, Text: question(c)}
	}
	return format.Entry{}
}
