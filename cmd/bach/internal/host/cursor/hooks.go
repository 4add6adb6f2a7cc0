package cursor

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format"
)

func parse(p *host.Payload) {
	p.Session = cmp.Or(p.Raw.Get("parent_conversation_id").Str, p.Raw.Get("conversation_id").Str, p.Session)
	p.Call.Dir = cmp.Or(p.Call.Arg("cwd"), p.Call.Arg("working_directory"), p.Dir)
	folders := workspace(p)
	p.Dir, p.Folders = folders[0], folders[1:]
	// The CLI names no transcript, and the editor none before it has written one.
	if p.Transcript == "" || p.Event == "subagentStop" {
		p.Transcript = transcriptOf(p.Dir, p.Session)
	}
	if parent := parentOf(p.Transcript, p.Session); parent != "" {
		p.Agent, p.Session = p.Session, parent
	}
	switch p.Event {
	case "afterFileEdit":
		p.Call = host.Call{Name: "Write", Input: p.Raw}
	case "beforeShellExecution":
		p.Call = host.Call{Name: "Shell", Input: p.Raw}
	case "afterAgentResponse":
		p.Reply = p.Raw.Get("text").Str
	case "subagentStop":
		p.Call.ID = p.Raw.Get("subagent_id").Str
	}
	p.Call.Response = gjson.Parse(p.Raw.Get("tool_output").Str)
	p.Call.Failed, p.Call.Output = p.Event == "postToolUseFailure", p.Raw.Get("error_message").Str
}

// workspace returns the folders that Cursor has open. There is at least one, which may be "".
func workspace(p *host.Payload) []string {
	folders := host.Keys(p.Raw.Get("workspace_roots"))
	if len(folders) == 0 {
		folders = []string{os.Getenv("CURSOR_PROJECT_DIR")}
	}
	for i, root := range folders {
		if len(root) > 2 && root[0] == '/' && root[2] == ':' { // the editor writes /c:/app
			folders[i] = root[1:]
		}
	}
	return folders
}

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	// Without a folder a global hook would take Cursor's own for the project. A subagent
	// that has no transcript yet cannot be told from a session, and its file has its edits.
	unknownSubagent := p.Raw.Get("parent_tool_call_id").Str != "" && p.Agent == "" && !e.Kind.IsPrelude()
	if p.Dir == "" || unknownSubagent {
		return false
	}
	switch p.Event {
	case "sessionStart": // the editor does not wait for the answer, as it does at a prompt
		e.Late = p.Raw.Get("composer_mode").Exists()
	case "preCompact": // no start follows
		e.Late = true
	case "beforeSubmitPrompt":
		p.Prompt = ofUser(p.Prompt)
	case "afterAgentResponse":
		f.Say(withoutThinking(p.Reply), "")
	case "subagentStop":
		f.Report("", host.Call{Input: p.Raw}.Job(), cmp.Or(p.Raw.Get("summary").Str, p.Call.Output))
	case "postToolUseFailure":
		stopped(p, f)
	case "stop":
		if status := p.Raw.Get("status").Str; status == "aborted" || status == "error" {
			e.Kind = session.Halt
			turnEnded(f, status, "")
		}
	}
	return true
}

// stopped records a call that was interrupted or denied, and clears p.Call so that it is not recorded as a
// failure too.
func stopped(p *host.Payload, f *host.Feed) {
	denied := p.Raw.Get("failure_type").Str == "permission_denied"
	switch {
	case p.Raw.Get("is_interrupt").Bool():
		f.Interrupt(tools.Describe(p.Call))
	case denied && strings.Contains(strings.ToLower(p.Call.Output), "user"):
		f.Note(format.Entry{Kind: format.RejectionEntry, About: tools.Describe(p.Call)})
	case denied: // by a rule or by another hook
		f.SetCommandDir(p.Call.Dir)
		f.RanUnknown(p.Call.ID, p.Call.Arg("command"), p.Call.Output)
	default:
		return
	}
	p.Call = host.Call{}
}

// finished records a call that a hook has the result of.
func finished(f *host.Feed, c host.Call) {
	if !slices.Contains(tools.Shell, c.Name) {
		if !c.Failed {
			tools.Record(f, c)
		}
		return
	}
	f.SetCommandDir(c.Dir)
	command, exit := c.Arg("command"), c.Response.Get("exitCode")
	switch {
	case c.Failed: // the hook does not have the exit code
		f.Ran(c.ID, command, format.Failed, 0, c.Output)
	case c.Response.Get("shell_id").Exists():
		f.Background(c.ID, command)
	case exit.Type == gjson.Number:
		output := cmp.Or(c.Response.Get("output").Str, c.Response.Get("stdout").Str)
		f.Ran(c.ID, command, host.Exited(int(exit.Int())), int(exit.Int()), output)
	default:
		f.RanUnknown(c.ID, command, "")
	}
}
