package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

// A Call is a tool call, with its result once it has one.
type Call struct {
	ID, Name        string
	Input, Response gjson.Result
	Failed          bool
	Dir             string    // the agent's working directory when it made the call
	Output          string    // what the model was told, where Response does not have it
	Polls           string    // the command whose output it fetches, if that is known
	Stat            *DiffStat // of an edit, if the host has its own diff
}

// Arg returns the text of an argument.
func (c Call) Arg(name string) string { return c.Input.Get(name).Str }

// Path returns the file that a call is about, under any name that hosts have for that argument.
func (c Call) Path() string {
	for _, name := range []string{"file_path", "path", "notebook_path", "target_notebook", "absolute_path"} {
		if path := c.Arg(name); path != "" {
			return path
		}
	}
	return ""
}

// Written returns the files that a call of an edit tool names.
func (c Call) Written() []string {
	if path := cmp.Or(c.Path(), c.Arg("filePath")); path != "" {
		return []string{path}
	}
	return PatchedPaths(c.patch())
}

// patch returns the argument that is a patch in OpenAI's format, or "".
func (c Call) patch() string {
	text := cmp.Or(c.Input.Str, c.Arg("patchText"), c.Arg("patch"), c.Arg("input"), c.Arg("command"))
	if !strings.HasPrefix(strings.TrimSpace(text), "*** ") {
		return ""
	}
	return text
}

// replacesWhole reports whether an edit tool writes its files without regard to what they hold.
func (c Call) replacesWhole() bool {
	name := strings.ToLower(c.Name)
	return strings.HasPrefix(name, "write") || name == "create" || strings.Contains(c.patch(), "*** Add File: ")
}

// Tools has a host's names for the tools that all hosts have in much the same form.
type Tools struct {
	Shell, Edit, Read, Skill []string
	Delegate, Plan, Ask      []string
}

// Record takes a successful edit, read, skill or call to an MCP server. The other
// tools report their results in ways that differ from host to host.
func (t Tools) Record(f *Feed, c Call) {
	switch rest, isMCP := strings.CutPrefix(c.Name, "mcp__"); {
	case slices.Contains(t.Edit, c.Name):
		f.Edited(c.ID, c.Path())
	case slices.Contains(t.Read, c.Name):
		f.Viewed(c.ID, c.Path())
	case slices.Contains(t.Skill, c.Name):
		f.Skill(cmp.Or(c.Arg("skill"), c.Arg("name"), c.Arg("command")))
	case isMCP:
		server, name, _ := strings.Cut(rest, "__")
		f.External(c.ID, server, name, c.Input, c.Output)
	}
}

// Meanwhile returns the placeholder for a call that has no result yet.
func (t Tools) Meanwhile(c Call) format.Entry {
	switch {
	case slices.Contains(t.Shell, c.Name):
		return Running(c.Arg("command"))
	case slices.Contains(t.Delegate, c.Name):
		return Delegating(c.Job())
	case slices.Contains(t.Plan, c.Name) && c.Arg("plan") != "":
		return format.Entry{Kind: format.PlanEntry, Text: c.Arg("plan"), Outcome: format.Proposed}
	case slices.Contains(t.Ask, c.Name):
		questions := append(Keys(c.Input.Get("questions.#.question")), Keys(c.Input.Get("questions.#.prompt"))...)
		return format.Entry{Kind: format.ReplyEntry, Text: strings.Join(questions, "\n")}
	case slices.Contains(t.Read, c.Name), slices.Contains(t.Edit, c.Name), strings.HasPrefix(c.Name, "mcp_"):
		return format.Entry{Kind: format.CallEntry, About: c.Name, Text: c.Path(), Outcome: format.Unfinished}
	}
	return format.Entry{}
}

// Describe names a call that the user stopped.
func (t Tools) Describe(c Call) string {
	if slices.Contains(t.Plan, c.Name) {
		return "the plan"
	}
	return cmp.Or(c.Arg("command"), strings.TrimSpace(c.Name+" "+c.Path()))
}

// Job names what a subagent was asked for: by its title, or else by the start of its prompt.
func (c Call) Job() string {
	first, _, _ := strings.Cut(strings.TrimSpace(c.Arg("prompt")), "\n")
	return cmp.Or(c.Arg("description"), first, c.Arg("agent_name"))
}

// TaskUpdate reads the arguments of Claude Code's tool of that name, which others have copied.
func TaskUpdate(c Call) session.Item {
	it := Task(c.Input.Get("taskId").String(), c.Input, "subject")
	it.WaitsFor, it.Blocks = Keys(c.Input.Get("addBlockedBy")), Keys(c.Input.Get("addBlocks"))
	return it
}
