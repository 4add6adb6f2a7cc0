package copilot

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/format"
)

type reader struct {
	Session string `json:"session,omitempty"`
	Jobs    []job  `json:"jobs,omitempty"`

	readDB bool // the database already has the effect of later rows on the tasks
}

func (r *reader) Row(f *host.Feed, row gjson.Result) {
	kind := row.Get("type").Str
	if strings.HasPrefix(kind, "hook.") || strings.HasPrefix(kind, "model.") { // they repeat other rows at length
		return
	}
	fields := host.Fields(row, "timestamp", "data", "agentId")
	f.Clock(fields[0].Str)
	data := fields[1]
	own := fields[2].Str == "" &&
		(!strings.Contains(data.Raw, `"parentToolCallId"`) || data.Get("parentToolCallId").Str == "")
	switch {
	case kind == "tool.execution_start":
		r.begin(f, data, own)
	case kind == "tool.execution_complete":
		r.finish(f, data, own)
	case own:
		r.conversation(f, kind, data)
	}
}

func (r *reader) conversation(f *host.Feed, kind string, data gjson.Result) {
	switch kind {
	case "session.start", "session.resume":
		r.Session = cmp.Or(strings.Clone(data.Get("sessionId").Str), r.Session)
		f.Identify(r.Session, data.Get("context.cwd").Str, data.Get("context.branch").Str)
	case "session.context_changed":
		f.Identify("", "", data.Get("branch").Str)
	case "system.message": // nothing else tells a run with -p
		opening, _, _ := strings.Cut(data.Get("content").Str, "\n")
		f.Scripted = f.Scripted || strings.Contains(opening, "running in non-interactive mode")
	case "session.usage_record":
		usage := data.Get("usage")
		if cmp.Or(usage.Get("interactionType").Str, "conversation-agent") == "conversation-agent" {
			f.SetTokens(usage.Get("inputTokens").Int())
		}
	case "user.message":
		r.prompt(f, data)
	case "assistant.message":
		text, last := data.Get("content").Str, !data.Get("toolRequests.0").Exists()
		if last && text != "" {
			r.end(f, text)
		} else {
			f.Say(text, "")
		}
	case "session.task_complete":
		if data.Get("success").Type != gjson.False {
			r.end(f, data.Get("summary").Str)
		}
	case "system.notification":
		r.notice(data.Get("kind"))
	case "skill.invoked":
		f.Skill(data.Get("name").Str)
	case "human_response.recorded":
		reviewed(f, data)
	case "tool.user_requested":
		if command := data.Get("arguments.command").Str; command != "" {
			f.Note(format.Entry{Kind: format.HostEntry, Text: "! " + command})
		}
	case "session.info":
		if data.Get("infoType").Str == "rewind" { // the rows that it undid are gone from the file
			f.Note(format.Entry{Kind: format.HostEntry, Text: "/rewind"})
		}
	case "session.compaction_complete":
		if data.Get("success").Bool() {
			f.Note(format.Entry{Kind: format.CompactionEntry, Text: data.Get("summaryContent").Str})
			f.SetTokens(data.Get("postCompactionTokens").Int())
		}
	case "session.error":
		r.flushJobs(f)
		f.Fail(data.Get("message").Str, strings.TrimSpace(data.Get("errorType").Str+" "+data.Get("errorCode").Str))
	case "abort":
		r.abort(f, data.Get("reason").Str)
	}
}

func (r *reader) prompt(f *host.Feed, data gjson.Result) {
	if cmp.Or(data.Get("source").Str, "user") != "user" || data.Get("isAutopilotContinuation").Bool() {
		return
	}
	midTurn := data.Get("delivery").Str == "steering"
	if !midTurn {
		r.flushJobs(f)
	}
	f.Prompt(typed(data.Get("content").Str), host.Mark{MidTurn: midTurn})
	for _, attached := range data.Get("attachments").Array() {
		file := attached.Get("path").Str
		if strings.HasPrefix(attached.Get("mimeType").Str, "image/") || isPicture(file) {
			f.Picture(file)
		}
	}
}

func isPicture(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(file)))
}

func (r *reader) end(f *host.Feed, reply string) {
	r.flushJobs(f)
	f.Say(reply, "")
	f.Stop(format.Finished, "")
}

// abort ends the calls in flight, which get no row of their own.
func (r *reader) abort(f *host.Feed, reason string) {
	r.flushJobs(f)
	about := ""
	for {
		call, ok := f.EndFirst(func(c host.Call) bool { return !r.isJob(c) })
		if !ok {
			break
		}
		about = cmp.Or(about, describe(call))
	}
	if strings.HasSuffix(reason, "_limit") {
		f.Stop(format.UsageLimit, reason)
	} else {
		f.Interrupt(about)
	}
}

// reviewed records what the user made of a plan. Only this row has all of the plan.
func reviewed(f *host.Feed, data gjson.Result) {
	response := data.Get("response")
	if response.Get("responseKind").Str != "exit_plan_mode" {
		return
	}
	f.End(data.Get("toolCallId").Str)
	if plan := cmp.Or(response.Get("planContent").Str, response.Get("summary").Str); response.Get("approved").Bool() {
		f.Plan(plan, format.Approved)
	} else {
		f.Plan(plan, format.Proposed)
		f.Note(format.Entry{Kind: format.RejectionEntry, About: "exit_plan_mode", Text: response.Get("feedback").Str})
	}
}

// begin holds only the edits of a subagent, and its queries: the todos are shared.
func (r *reader) begin(f *host.Feed, data gjson.Result, own bool) {
	fields := host.Fields(data, "toolCallId", "toolName", "arguments", "mcpServerName", "mcpToolName")
	call := host.Call{ID: fields[0].Str, Name: fields[1].Str, Input: fields[2]}
	if server := fields[3].Str; server != "" {
		call.Name = server + serverMark + cmp.Or(fields[4].Str, call.Name)
	}
	does := actionOf(call)
	if own && (does == runs || does == delegates) {
		r.flushCommands(f) // their results come before this one's
		keepCopy(f, call)
	}
	if own || does == edits || does == queries {
		f.Begin(call, placeholder(call))
	}
}

func (r *reader) finish(f *host.Feed, data gjson.Result, own bool) {
	fields := host.Fields(data, "toolCallId", "success", "result", "error", "shellExecution")
	call, ok := f.End(fields[0].Str)
	if !ok {
		return
	}
	failed, output := !fields[1].Bool(), cmp.Or(fields[2].Get("content").Str, fields[3].Get("message").Str)
	call.Response, call.Failed, call.Output = fields[4], failed, output
	if r.startJob(f, call) {
		return
	}
	f.End(copyPrefix + call.ID)
	if own {
		defer f.WithinCall(call)()
	}
	switch does := actionOf(call); {
	case failed && own && strings.HasPrefix(output, "The user rejected"):
		_, comment, _ := strings.Cut(output, "User feedback:")
		f.Note(format.Entry{Kind: format.RejectionEntry, About: describe(call), Text: comment})
	case does == readsShell, does == stopsShell:
		r.poll(f, call)
	case does == readsAgent:
		r.readAgent(f, call)
	case does == queries:
		f.Identify(r.Session, "", "")
		if !r.readDB {
			r.readDB = todos(f, call)
		}
	default:
		tool(f, call)
	}
}

func dirOf(row gjson.Result) string {
	switch row.Get("type").Str {
	case "session.resume":
		return row.Get("data.context.cwd").Str
	case "session.context_changed":
		return row.Get("data.cwd").Str
	}
	return ""
}
