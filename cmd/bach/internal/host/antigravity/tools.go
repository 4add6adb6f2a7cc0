package antigravity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/phrase"
	"bach/format"
)

// The tools that change a file. The last of each is the newer name.
var (
	writeTools   = []string{"write_to_file", "write_file"}
	replaceTools = []string{"replace_file_content", "multi_replace_file_content", "edit_file"}
)

func isEdit(c host.Call) bool {
	return slices.Contains(writeTools, c.Name) || slices.Contains(replaceTools, c.Name)
}

func pathOf(c host.Call) string {
	return cmp.Or(c.Arg("TargetFile"), c.Arg("AbsolutePath"), c.Arg("Path"))
}

// finished records a call whose step has that status. Its Output is what the model was told.
func (r *reader) finished(f *host.Feed, c host.Call, status string) {
	_, hasExit := exitOf(c.Output, c.Response)
	switch {
	case commandOf(c) != "" && hasExit:
		ran(f, c.ID, c)
	case strings.HasPrefix(status, "CANCEL") || status == "INTERRUPTED":
		f.Interrupt(subjectOf(c))
	case status == "ERROR" || strings.HasPrefix(c.Output, "Encountered error in ") ||
		strings.HasPrefix(c.Output, "permission check failed"):
		r.failed(f, c)
	case commandOf(c) != "":
		leftRunning(f, c)
	case status == "DONE":
		r.succeeded(f, c)
	}
}

// subjectOf names a call to the reader of a briefing.
func subjectOf(c host.Call) string {
	return cmp.Or(commandOf(c), strings.TrimSpace(c.Name+" "+pathOf(c)))
}

// failed records a call that was not carried out, if that was the user's doing.
func (r *reader) failed(f *host.Feed, c host.Call) {
	c.Failed = true
	defer f.WithinCall(c)()
	if isPlan(c) && slices.Contains(writeTools, c.Name) {
		f.End(heldPlan)
	}
	switch told := strings.ToLower(c.Output); {
	case strings.Contains(told, "user denied permission"):
		f.Note(format.Entry{Kind: format.RejectionEntry, About: subjectOf(c)})
	case strings.Contains(told, "canceled by user"):
		f.Interrupt(subjectOf(c))
	}
}

func (r *reader) succeeded(f *host.Feed, c host.Call) {
	defer f.WithinCall(c)()
	path := pathOf(c)
	switch {
	case isEdit(c) && isArtifact(path):
		r.artifact(f, c)
	case isEdit(c):
		f.Edited(c.ID, path)
	case c.Name == "view_file" || c.Name == "read_file":
		f.Viewed(c.ID, path)
	case c.Name == "update_steps":
		f.List(c.Input.Get("steps"), "title")
	case c.Name == "ask_question":
		answered(f, c)
	case c.Name == "invoke_subagent":
		delegated(f, c)
	case c.Name == "manage_task":
		taskManaged(f, c)
	case c.Name == "call_mcp_tool":
		arguments := gjson.Parse(c.Input.Get("Arguments").String()) // an object, or one in a string
		f.External(c.ID, c.Arg("ServerName"), c.Arg("ToolName"), arguments, c.Output)
	}
}

// answerLabel begins each answer with the number of its question.
var answerLabel = phrase.Pattern(`(?m)^A(\d+):`)

func answered(f *host.Feed, c host.Call) {
	questions, answers := c.Input.Get("questions").Array(), answerLabel().Split(c.Output, -1)[1:]
	for i, label := range answerLabel().FindAllStringSubmatch(c.Output, len(answers)) {
		if n, _ := strconv.Atoi(label[1]); n >= 1 && n <= len(questions) { // digits; an overflow is out of range
			chosen := strings.TrimPrefix(strings.TrimSpace(answers[i]), "(Recommended) ")
			f.Answer(questions[n-1].Get("question").Str, chosen)
		}
	}
}
