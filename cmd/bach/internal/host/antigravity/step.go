package antigravity

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
)

// The types of step that are not a tool's result.
const (
	userInput     = "USER_INPUT"
	modelResponse = "PLANNER_RESPONSE"
	systemMessage = "SYSTEM_MESSAGE"
	errorMessage  = "ERROR_MESSAGE"
	checkpoint    = "CHECKPOINT"
)

// A step is a row of a transcript.
type step struct {
	index                         int
	source, kind, status, created string
	content, problem              string
	calls                         gjson.Result
}

func stepOf(row gjson.Result) step {
	v := host.Fields(row, "step_index", "source", "type", "status", "created_at", "content", "error", "tool_calls")
	return step{int(v[0].Int()), v[1].Str, v[2].Str, v[3].Str, v[4].Str, v[5].Str, v[6].Str, v[7]}
}

// body returns a step's content without the timestamps that head it, or else its error.
func (s step) body() string {
	text := s.content
	for _, label := range []string{"Created At: ", "Completed At: "} {
		if strings.HasPrefix(text, label) {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	return cmp.Or(strings.TrimSpace(text), s.problem)
}

// approved is what Antigravity puts before the request when a button accepts a plan.
const approved = "The user has approved this document."

// request returns the user's words, and whether they approve a plan. It returns nothing for a user's message
// that a hook has injected.
func (s step) request() (text string, approves bool) {
	if s.kind != userInput || s.source != "USER_EXPLICIT" ||
		strings.HasPrefix(strings.TrimPrefix(s.content, "<USER_REQUEST>\n"), briefingPreface) {
		return "", false
	}
	comments, text, wrapped := strings.Cut(s.content, "<USER_REQUEST>")
	if !wrapped {
		text, _, _ = strings.Cut(s.content, "<ADDITIONAL_METADATA>")
		return strings.TrimSpace(text), false
	}
	if end := strings.LastIndex(text, "</USER_REQUEST>"); end >= 0 {
		text = text[:end]
	}
	// What the user has remarked on an artifact follows a line with its address.
	if !strings.HasPrefix(comments, "Comments on artifact") {
		return strings.TrimSpace(text), false
	}
	_, comments, _ = strings.Cut(comments, "\n")
	text = strings.TrimSpace(strings.TrimSpace(comments) + "\n" + strings.TrimSpace(text))
	return text, strings.Contains(comments, approved)
}

var messageHead = phrase.Pattern(`\[Message\] timestamp=\S+ sender=(\S+) priority=\S+ content=`)

// message returns what a background task, a subagent or its parent has sent.
func (s step) message() (sender, text string) {
	if s.kind != systemMessage {
		return "", ""
	}
	at := messageHead().FindStringSubmatchIndex(s.content)
	if at == nil {
		return "", ""
	}
	text, _, _ = strings.Cut(s.content[at[1]:], "</SYSTEM_MESSAGE>")
	return s.content[at[2]:at[3]], strings.TrimSpace(text)
}

// parent returns the conversation that has started this one, if s is a subagent's first step.
func (s step) parent() string {
	if sender, _ := s.message(); s.index == 0 && sender != "system" && isID(sender) {
		return sender
	}
	return ""
}

// compaction returns the summary in a CHECKPOINT step, and whether the step is a real compaction. Antigravity
// also writes such a step after the first response of every conversation.
func (s step) compaction() (summary string, real bool) {
	const firstResponse = 20 // the first response ends before this step
	_, text, found := strings.Cut(s.content, "\n# Previous Session Summary:")
	if !found {
		_, text, found = strings.Cut(s.content, "\n<summary>")
	}
	if !found {
		return "", s.index > firstResponse && !strings.HasPrefix(s.content, "{{ CHECKPOINT 0 }}")
	}
	for _, next := range []string{"</summary>", "\n# Subagents\n", "\n# Conversation Logs\n"} {
		text, _, _ = strings.Cut(text, next)
	}
	return strings.TrimPrefix(strings.TrimSpace(text), "<summary>"), true
}

// truncation ends a value that transcript.jsonl has cut short.
var truncation = phrase.Pattern(`\n<truncated \d+ bytes>$`)

// callOf reads a tool call. In transcript.jsonl, and in some versions' payloads, each argument is JSON in a
// string. They are decoded only if all are, as a single one may just be a quoted command.
func callOf(raw gjson.Result) host.Call {
	c := host.Call{Name: raw.Get("name").Str, Input: raw.Get("args")}
	var members []string
	for key, value := range c.Input.ForEach {
		switch {
		case value.Type != gjson.String:
			return c
		case gjson.Valid(value.Str):
			members = append(members, key.Raw+":"+value.Str)
		case !truncation().MatchString(value.Str):
			return c
		case strings.HasPrefix(value.Str, `"`):
			start := gjson.Parse(truncation().ReplaceAllString(value.Str, "") + `"`).Str
			members = append(members, key.Raw+":"+string(gjson.AppendJSONString(nil, start+"…")))
		}
	}
	c.Input = gjson.Parse("{" + strings.Join(members, ",") + "}")
	return c
}
