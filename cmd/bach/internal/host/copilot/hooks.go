package copilot

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
)

// claims recognizes Copilot's payloads when it runs Claude Code's hook files. Another host that was started
// from Copilot's shell inherits COPILOT_CLI, but not COPILOT_PROJECT_DIR, which only hooks are given.
func claims(p *host.Payload) bool {
	fromShell := os.Getenv("COPILOT_AGENT_SESSION_ID") != "" && os.Getenv("COPILOT_PROJECT_DIR") == ""
	if os.Getenv("COPILOT_CLI") != "1" || fromShell || p.Raw.Get("timestamp").Str == "" {
		return false
	}
	return !p.Raw.Get("transcript_path").Exists() || filepath.Base(p.Transcript) == transcriptName
}

func parse(p *host.Payload) {
	if p.Agent != "" { // a subagent sends its own ID as the session's
		p.Session = cmp.Or(p.Raw.Get("parent_agent_id").Str, p.Session)
	}
	p.Transcript = cmp.Or(p.Transcript, sessionFile(p.Session, transcriptName))
	p.Call.Output = cmp.Or(p.Raw.Get("tool_result.text_result_for_llm").Str, p.Raw.Get("error").Str)
	p.Call.Failed = p.Event == "PostToolUseFailure" ||
		cmp.Or(p.Raw.Get("tool_result.result_type").Str, "success") != "success"
}

func hear(p *host.Payload, e *session.Event, f *host.Feed) bool {
	if strings.HasPrefix(p.Prompt, "You have not yet marked the task as complete") { // autopilot's words
		return false
	}
	f.Identify(p.Session, "", "")
	p.Prompt = typed(p.Prompt)
	e.Late = e.Kind == session.Compact // no start follows a compaction
	if p.Agent == "" && e.Kind.ReadsTranscript() && e.Kind != session.Prompt {
		awaitRows(p.Transcript, p.Raw.Get("timestamp").Time())
	}
	// A subagent's parent may be another subagent, which has no transcript and is no session. Such an event is
	// dropped, as the session's transcript has the edits.
	return p.Agent == "" || e.Kind.IsPrelude() || host.Exists(p.Transcript)
}

// awaitRows gives Copilot time to write the rows from before an event. It holds them
// back for a tenth of a second, and a snapshot would lack the last reply.
func awaitRows(transcript string, event time.Time) {
	const timeout, pause = 300 * time.Millisecond, 10 * time.Millisecond
	for time.Since(event).Abs() < timeout {
		if info, err := os.Stat(transcript); err == nil && info.ModTime().After(event) {
			return
		}
		time.Sleep(pause)
	}
}

// typed takes the user's words out of what plan mode makes of them.
func typed(prompt string) string {
	prompt, planning := strings.CutPrefix(prompt, "[[PLAN]] ")
	if _, request, found := strings.Cut(prompt, "\n\nMy request: "); planning && found {
		return request
	}
	return prompt
}
