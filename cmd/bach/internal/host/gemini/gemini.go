// Package gemini speaks to Gemini CLI.
package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/session"
	"bach/format"
)

// Host describes Gemini CLI.
func Host() *host.Host {
	const milliseconds = 10_000
	return &host.Host{
		Name: "gemini", Title: "Gemini CLI",
		Folder: folder, Launch: host.Interactive,
		Setup: host.Setup{
			File: ".gemini/settings.json", GlobalFile: "settings.json", Comments: true, Off: "hooksConfig.enabled=false",
			Approval: "Gemini CLI runs them once you trust this folder, after a warning the first time.\n" +
				"It loads a project's hooks only when it is started there, not in a subfolder.",
			Sandbox: "--include-directories",
		},
		ProjectVar:  "GEMINI_PROJECT_DIR",
		SessionVars: []string{"GEMINI_SESSION_ID"},
		Hooks: []host.Hook{
			{Event: "SessionStart", Kind: session.Start, Timeout: milliseconds},
			{Event: "BeforeAgent", Kind: session.Prompt, Timeout: milliseconds},
			{Event: "BeforeTool", Kind: session.Shell, Timeout: milliseconds, Matcher: "^run_shell_command$"},
			{Event: "AfterTool", Kind: session.Tool, Timeout: milliseconds, Matcher: "^(write_file|replace|write_todos|tracker_create_task|tracker_update_task)$"},
			{Event: "AfterAgent", Kind: session.Reply, Timeout: milliseconds},
			{Event: "PreCompress", Kind: session.Compact, Timeout: milliseconds, Matcher: "manual"},
			{Event: "SessionEnd", Kind: session.End, Timeout: milliseconds},
		},
		Hear: hear, Tool: tool, Transcripts: transcripts,
		Owns:      func(row gjson.Result) bool { return row.Get("projectHash").Exists() || row.Get("type").Str == "gemini" },
		NewReader: func() host.Reader { return new(reader) },
	}
}

func folder() string { return filepath.Join(host.FolderOf("GEMINI_CLI_HOME"), ".gemini") }

// transcripts says the working directory too, since the rows have only its hash.
func transcripts(root string) (found []host.Found, where string) {
	where = filepath.Join(folder(), "tmp")
	dirs := map[string]string{format.Sum([]byte(root)).String(): root} // as older versions name it
	list, _ := os.ReadFile(filepath.Join(folder(), "projects.json"))
	for dir, name := range gjson.GetBytes(list, "projects").Map() {
		dirs[name.Str] = dir
	}
	sandboxed := filepath.Join(host.FolderOf("GEMINI_CLI_HOME"), ".cache", ".gemini", "tmp")
	for _, project := range append(host.Dirs(where), host.Dirs(sandboxed)...) {
		own, _ := os.ReadFile(filepath.Join(project, ".project_root"))
		dir := cmp.Or(strings.TrimSpace(string(own)), dirs[filepath.Base(project)])
		if dir == "" {
			continue
		}
		for _, f := range host.Files(filepath.Join(project, "chats"), "session-", ".jsonl", ".json") {
			found = append(found, host.Found{Path: f.Path, Dir: dir})
		}
	}
	return found, where
}

// hear defers briefings: Gemini drops what a hook says at /clear, and has no event
// after a compression.
func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	switch e.Kind {
	case session.Tool: // the hook for its approval will not have the text
		if p.Call.Name == "write_file" && isPlanFile(p.Call.Input.Get("file_path").Str) {
			f.Plan(p.Call.Input.Get("content").Str, format.Proposed)
		}
	case session.Prompt:
		p.Prompt = typed(p.Prompt)
	case session.Start:
		e.Late = e.Occasion == session.Cleared
	case session.Reply:
		e.Late = true
		if filler(p.Reply) { // as after a usage limit
			e.Kind = session.Halt
		}
	case session.Compact:
		e.Late = true
		return p.Trigger == "manual" // "auto" fires before every request
	}
	return true
}

// filler reports words that Gemini CLI puts in the model's mouth.
func filler(text string) bool {
	return text == "[no response text]" || strings.HasPrefix(text, "[The previous response was interrupted") ||
		text == "Got it. Thanks for the additional context!" || text == "Got it. Thanks for the context!"
}

func tool(f *host.Feed, c host.Call) {
	if c.Response.Get("error").Type != gjson.Null {
		return
	}
	output := func() string { return cmp.Or(c.Response.Get("llmContent").String(), c.Response.Get("output").Str) }
	const planKey = "plan"
	switch c.Name {
	case "write_file", "replace":
		if path := c.Input.Get("file_path").Str; !isPlanFile(path) {
			f.Edited(c.ID, path)
		} else if c.Name == "write_file" {
			c.ID = planKey
			f.Keep(c, format.Entry{})
		} else if plan, held := f.End(planKey); held {
			plan.Output = strings.Replace(cmp.Or(plan.Output, plan.Input.Get("content").Str), c.Input.Get("old_string").Str, c.Input.Get("new_string").Str, 1)
			f.Keep(plan, format.Entry{})
		}
	case "exit_plan_mode":
		if !strings.HasPrefix(output(), "Plan approved") {
			_, comment, _ := strings.Cut(output(), "User feedback:")
			comment, _, _ = strings.Cut(comment, "\n\nThe plan is stored")
			f.Note(format.Entry{Kind: format.RejectionEntry, About: "the plan", Text: comment})
		} else if plan, held := f.End(planKey); held {
			f.Plan(cmp.Or(plan.Output, plan.Input.Get("content").Str), format.Approved)
		}
	case "read_file":
		f.Viewed(c.ID, cmp.Or(c.Input.Get("file_path").Str, c.Input.Get("absolute_path").Str))
	case "run_shell_command":
		shell(f, c, output())
	case "list_background_processes":
		listed(f, output())
	case "activate_skill":
		f.Skill(c.Input.Get("name").Str)
	case "invoke_agent":
		f.Report(c.ID, assignment(c), report(output()))
	case "ask_user":
		for i, q := range c.Input.Get("questions").Array() {
			f.Answer(q.Get("question").Str, gjson.Get(output(), "answers."+strconv.Itoa(i)).String())
		}
	case "write_todos":
		f.List(c.Input.Get("todos"), "description")
	case "tracker_create_task":
		// The key is only in the sentence "Created task KEY: TITLE".
		_, rest, _ := strings.Cut(output(), "Created task ")
		key, _, _ := strings.Cut(rest, ":")
		f.Change(session.CreateTask, tracked(key, c.Input))
	case "tracker_update_task":
		f.Change(session.UpdateTask, tracked(c.Input.Get("id").String(), c.Input))
	case "tracker_add_dependency":
		f.Change(session.UpdateTask, session.Item{Key: c.Input.Get("taskId").String(), WaitsFor: host.Keys(c.Input.Get("dependencyId"))})
	default:
		if name, ok := strings.CutPrefix(c.Name, "mcp_"); ok {
			server, name, _ := strings.Cut(name, "_")
			f.External(c.ID, server, name, c.Input, output())
		}
	}
}

// assignment names a subagent's job by the start of its prompt, as the call has no title.
func assignment(c host.Call) string {
	first, _, _ := strings.Cut(strings.TrimSpace(c.Input.Get("prompt").Str), "\n")
	return cmp.Or(first, c.Input.Get("agent_name").Str)
}

// report takes a subagent's words out of the lines on how it ended.
func report(told string) string {
	told = cmp.Or(host.Between(told, "untrusted_context"), told)
	if _, words, found := strings.Cut(told, "\nResult:\n"); found && strings.HasPrefix(told, "Subagent '") {
		return words
	}
	return told
}

func tracked(key string, fields gjson.Result) session.Item {
	it := host.Task(key, fields, "title")
	it.WaitsFor = host.Keys(fields.Get("dependencies"))
	return it
}

func isPlanFile(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return strings.Contains(path, "/.gemini/tmp/") && strings.Contains(path, "/plans/")
}

// directory knows the argument by its older name too.
func directory(c host.Call) string {
	return cmp.Or(c.Input.Get("dir_path").Str, c.Input.Get("directory").Str)
}

// shell reads the exit code from the lines that follow a command's output. One
// that failed still has the status "success".
func shell(f *host.Feed, c host.Call, told string) {
	command := c.Input.Get("command").Str
	output := strings.TrimPrefix(cmp.Or(host.Between(told, "untrusted_context"), told), "Output: ")
	if strings.HasPrefix(output, "Command was cancelled") {
		f.Interrupt(command)
		return
	}
	f.In(directory(c))
	if c.Input.Get("is_background").Bool() || strings.HasPrefix(output, "Command moved to background") {
		background(f, c, output)
		return
	}
	outcome, exit := format.Succeeded, 0
	for {
		cut := strings.LastIndexByte(output, '\n')
		label, value, _ := strings.Cut(output[cut+1:], ": ")
		if cut < 0 || label != "Exit Code" && label != "Signal" && label != "Background PIDs" && label != "Process Group PGID" {
			break
		}
		if code, _ := strconv.Atoi(value); code != 0 && label == "Exit Code" {
			outcome, exit = format.Failed, code
		} else if label == "Signal" && value != "(none)" && value != "0" {
			outcome = format.Failed
		}
		output = output[:cut]
	}
	f.Ran(c.ID, command, outcome, exit, output)
}
