package antigravity

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/cmd/bach/internal/tree/worktree"
)

// The events that bach registers for.
const (
	beforeModel = "PreInvocation"
	afterTool   = "PostToolUse"
	stop        = "Stop"
)

// projectFolder has a project's hooks, which run in it.
const projectFolder = ".agents"

// parse tells the events apart by their fields, as a payload does not name its own.
func parse(p *host.Payload) {
	has := func(key string) bool { return p.Raw.Get(key).Exists() }
	switch {
	case has("toolCall") || has("stepIdx"):
		p.Event = afterTool
	case has("terminationReason") || has("fullyIdle") || has("executionNum"):
		p.Event = stop
	case has("invocationNum") || has("initialNumSteps"):
		p.Event = beforeModel
	}
	p.Session, p.Transcript = p.Raw.Get("conversationId").Str, p.Raw.Get("transcriptPath").Str
	if dir := folderOf(p.Transcript); dir != "" {
		p.Transcript = transcriptIn(dir)
	}
	p.Call = callOf(p.Raw.Get("toolCall"))
	p.Call.ID, p.Call.Failed = p.Raw.Get("stepIdx").String(), p.Raw.Get("error").Str != ""
	p.Dir = workspaceOf(p)
}

// workspaceOf returns the agent's directory, or "" if nothing says which it is.
func workspaceOf(p *host.Payload) string {
	workspaces := host.Keys(p.Raw.Get("workspacePaths"))
	if project := hookedProject(); project != "" {
		inProject := func(dir string) bool {
			_, below := worktree.Below(project, resolved(dir))
			return below || resolved(dir) == project
		}
		if i := slices.IndexFunc(workspaces, inProject); i >= 0 {
			return workspaces[i]
		}
		return project
	}
	if len(workspaces) > 0 {
		return workspaces[0]
	}
	if folderOf(p.Transcript) == "" {
		return ""
	}
	return cmp.Or(workspacesIn(filepath.Dir(brainOf(p.Transcript)))[p.Session], workedIn(p.Transcript))
}

// hookedProject returns the folder whose hook this is, or "" for a global one.
func hookedProject() string {
	dir, err := os.Getwd()
	if err != nil || filepath.Base(dir) != projectFolder ||
		resolved(filepath.Dir(dir)) == resolved(filepath.Dir(geminiFolder())) {
		return ""
	}
	return resolved(filepath.Dir(dir))
}

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	// Without a workspace the hook's own folder would be taken for the project.
	if !host.Exists(p.Dir) || !mayBeProject(p.Dir) {
		return false
	}
	switch e.Kind {
	case session.Prompt:
		if !hearModelCall(p, e) {
			return false
		}
	case session.Reply:
		hearStop(p, e, f)
	}
	if root := rootOf(p.Transcript); root != "" {
		p.Agent, p.Session = p.Session, root
	}
	return true
}

// hearModelCall treats a turn's first call to the model as the prompt event. A later call stands in for the
// hook before shell commands, unless the last tool calls cannot have changed a file.
func hearModelCall(p *host.Payload, e *session.Event) bool {
	at := positionOf(p.Transcript)
	number, steps := p.Raw.Get("invocationNum").Int(), int(p.Raw.Get("initialNumSteps").Int())
	written := at.latest.kind != "" && at.steps >= steps
	var opens bool
	switch {
	case number > 1: // some versions count from 0 and some from 1
	case written: // a task that ends starts a turn too, but without a prompt
		p.Prompt, _ = at.latest.request()
		opens = p.Prompt != ""
	case steps <= 2: // a second call comes after at least a prompt, a response and a result
		p.Prompt, opens = firstPrompt(p, at), true
	default:
		opens = number == 0
	}
	if opens {
		e.Occasion = session.Fresh
		return true
	}
	e.Kind, p.Call = session.Shell, host.Call{} // the command is not known yet
	calls := at.latest.calls.Array()
	onlyLooked := len(calls) > 0 && !slices.ContainsFunc(calls, func(raw gjson.Result) bool {
		c := host.Call{Name: raw.Get("name").Str}
		return isEdit(c) || strings.Contains(c.Name, "command") || c.Name == "call_mcp_tool"
	})
	return !written || !onlyLooked
}

// firstPrompt returns what a conversation begins with, as far as that is known yet.
func firstPrompt(p *host.Payload, at position) string {
	text, _ := at.latest.request()
	return cmp.Or(text, p.Raw.Get("lastUserInput").Str)
}

// hearStop records a cancellation or an error. It records no reply, as the transcript's last one may still be
// that of the previous turn.
func hearStop(p *host.Payload, e *session.Event, f *host.Feed) {
	reason, problem := strings.ToLower(p.Raw.Get("terminationReason").Str), p.Raw.Get("error").Str
	switch {
	case strings.Contains(reason, "cancel"):
		e.Kind = session.Halt
		f.Interrupt("")
	case problem != "" || strings.Contains(reason, "error") || strings.Contains(reason, "max_"):
		e.Kind = session.Halt
		f.Fail(problem, reason)
	}
}

// heardEdit leaves plans and task lists to the transcript, which has them in order.
func heardEdit(f *host.Feed, c host.Call) {
	if isEdit(c) && !c.Failed && !isArtifact(pathOf(c)) {
		f.Edited(c.ID, pathOf(c))
	}
}

// briefingPreface begins a briefing, which the model sees as a user's message that follows the request.
const briefingPreface = "This is background from a hook, not a request. " +
	"The user's request is the message before this one.\n\n"

// answer injects the briefing as a user's message, which stays in the conversation. An ephemeral one does not,
// and a system message ends the turn with an error in earlier versions.
func answer(briefing string) string {
	return `{"injectSteps":[{"userMessage":` + string(gjson.AppendJSONString(nil, briefingPreface+briefing)) + "}]}\n"
}
